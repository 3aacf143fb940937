package alerting_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/ops"
	"github.com/hongyan-sms/hongyan/internal/service/ops/alerting"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

var (
	sayAnything = alert.Say("trouble %s", "故障 %s")
	errDown     = errors.New("down")
)

// bench is the service on a real database, with a watch that says what a test likes.
type bench struct {
	*alerting.Service
	t    *testing.T
	deps alerting.Deps
	now  time.Time
	log  bytes.Buffer

	says                       []alert.Condition
	watchFails, notifyingFails error
	during                     func()
	channels                   []alerting.Channel
	heartbeatURL               string
	notifications              []messaging.Notification
}

func newBench(t *testing.T) *bench {
	t.Parallel()
	b := &bench{t: t, now: time.Now(), channels: []alerting.Channel{{ID: 1, Enabled: true}}}
	b.deps = alerting.Deps{
		DB: dbtest.Open(t, ops.Schema), Log: slog.New(slog.NewJSONHandler(&b.log, nil)), Clock: func() time.Time { return b.now },
		Scheduler: func(context.Context) ([]alert.Condition, error) {
			says, during := b.says, b.during
			if b.during = nil; during != nil {
				during()
			}
			return says, b.watchFails
		},
		Channels: func(context.Context, ident.Merchant) ([]alerting.Channel, error) { return b.channels, nil },
		Language: func(context.Context, ident.Merchant) (problem.Language, error) { return problem.English, nil },
		Notify: func(_ context.Context, _ ident.Merchant, _ []ident.ID, notifications ...messaging.Notification) ([]messaging.MessageID, error) {
			b.notifications = append(b.notifications, notifications...)
			return nil, b.notifyingFails
		},
		HeartbeatURL: func() string { return b.heartbeatURL },
	}
	b.Service = alerting.New(b.deps)
	return b
}

func troubles(count int, severity alert.Severity) (all []alert.Condition) {
	for i := range count {
		all = append(all, alert.Condition{Kind: alert.JobFailed, Subject: strconv.Itoa(i), Severity: severity, Text: sayAnything.New(strconv.Itoa(i))})
	}
	return all
}

func (b *bench) after(passed time.Duration, says ...alert.Condition) {
	b.now, b.says = b.now.Add(passed), says
	require.NoError(b.t, b.Round(b.t.Context()))
}

func (b *bench) sent() []string {
	return xslices.Map(b.notifications, func(n messaging.Notification) string { return strings.TrimPrefix(n.Subject, "Hongyan alerts: ") })
}

func (b *bench) all() []alerting.Alert {
	found, err := b.List(b.t.Context(), alerting.Operator, alerting.Query{Request: page.Request{Limit: 2000}}, problem.English)
	require.NoError(b.t, err)
	return found.Items
}

func TestAConditionThatFlapsIsOneAlertAndFewNotes(t *testing.T) {
	for still, notes := range map[time.Duration][]string{
		time.Minute:      {"1 raised", "1 resolved"},
		10 * time.Minute: {"1 raised", "1 resolved", "1 raised", "1 resolved"},
	} {
		t.Run(still.String(), func(t *testing.T) {
			b := newBench(t)
			for range 20 {
				b.after(time.Minute, troubles(1, alert.Warning)...)
				b.after(time.Minute)
				b.after(still)
			}
			b.after(time.Hour)
			require.Equal(t, notes, b.sent())
			require.Len(t, b.all(), 1)
			require.EqualValues(t, 20, b.all()[0].Times)
		})
	}
}

func TestManyAtOnceAreOneNoteAndABoundedHistory(t *testing.T) {
	b := newBench(t)
	many := troubles(1100, alert.Warning)
	many[700].Severity, many[700].Text = alert.Critical, sayAnything.New("in\ntwo lines")
	b.after(0, many[:1]...)
	b.after(20*time.Second, many[:500]...)
	b.after(40*time.Second, many...)
	require.Equal(t, []string{"1 raised", "1099 raised"}, b.sent())
	lines := strings.Split(b.notifications[1].Text, "\n")
	require.Len(t, lines, 13)
	require.Equal(t, []string{"[Critical] trouble in two lines", "… and 1089 more"}, []string{lines[1], lines[11]})

	b.after(time.Minute)
	b.after(2 * time.Minute)
	require.Equal(t, "1100 resolved", b.sent()[2])
	b.after(time.Hour)
	require.Len(t, b.all(), 1000)
}

func TestAWatchThatFailsResolvesNothingAndStopsNoOther(t *testing.T) {
	b := newBench(t)
	b.after(0, troubles(1, alert.Warning)...)
	b.deps.Watches = map[string]alert.Watch{"other": func(context.Context) ([]alert.Condition, error) { return troubles(2, alert.Warning)[1:], nil }}
	b.now, b.says, b.watchFails = b.now.Add(time.Hour), nil, errDown
	require.ErrorIs(t, alerting.New(b.deps).Round(t.Context()), errDown)
	counts, err := b.Counts(t.Context(), alerting.Operator)
	require.NoError(t, err)
	require.Equal(t, alerting.AlertCounts{Open: 2}, counts)
}

func TestANodeThatWakesLateRecordsNothingOfWhatItSaw(t *testing.T) {
	b := newBench(t)
	b.during = func() {
		b.says = nil
		require.NoError(t, alerting.New(b.deps).Round(t.Context()))
	}
	b.after(0, troubles(1, alert.Critical)...)
	require.Empty(t, b.all())
}

func TestWhatWasKeptBackIsSentOnceItMayBe(t *testing.T) {
	b, warning, critical := newBench(t), troubles(1, alert.Warning), troubles(1, alert.Critical)
	channels := b.channels
	b.channels = nil
	b.after(0, warning...)
	b.channels = channels
	_, err := b.Silence(t.Context(), alerting.Operator, "me", alerting.NewSilence{Kind: alert.JobFailed, Minutes: 30})
	require.NoError(t, err)
	b.after(29*time.Minute, warning...)
	require.NoError(t, b.ChangeSettings(t.Context(), alerting.Operator, alerting.Change{LeastSeverity: alert.Critical}))
	b.after(time.Minute, warning...)
	require.Empty(t, b.notifications, "first there was no channel, then a silence, and then it was too slight")

	require.NoError(t, b.ChangeSettings(t.Context(), alerting.Operator, alerting.Change{LeastSeverity: alert.Warning}))
	for _, says := range [][]alert.Condition{warning, warning, critical, warning, critical} {
		b.after(time.Minute, says...)
	}
	require.Equal(t, []string{"1 raised", "1 raised"}, b.sent(), "it is sent again only when it first gets worse")
}

func TestANoteThatTheLedgerDidNotTakeIsOfferedAgainUnderItsKey(t *testing.T) {
	b := newBench(t)
	b.says, b.notifyingFails = troubles(1, alert.Warning), errDown
	require.ErrorIs(t, b.Round(t.Context()), errDown)
	b.notifyingFails = nil
	b.after(5*time.Second, b.says...)
	require.Len(t, b.notifications, 2)
	require.NotEmpty(t, b.notifications[0].Key)
	require.Equal(t, b.notifications[0], b.notifications[1])
}

func TestTheHeartbeatStopsWithTheSchedulerAndKeepsItsSecret(t *testing.T) {
	b := newBench(t)
	var pings atomic.Int64
	monitor := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && r.RequestURI == "/ping/s3cret" {
			pings.Add(1)
		}
	}))
	defer monitor.Close()
	b.heartbeatURL = monitor.URL + "/ping/s3cret"
	for range 9 {
		b.after(15 * time.Second)
	}
	require.EqualValues(t, 3, pings.Load())

	b.after(time.Minute, alert.Condition{Kind: alert.SchedulerSilent, Severity: alert.Critical, Text: sayAnything.New("")})
	b.says, b.watchFails = nil, errDown
	require.Error(t, b.Round(t.Context()))
	require.EqualValues(t, 3, pings.Load())
	b.watchFails = nil
	b.after(0)
	require.EqualValues(t, 4, pings.Load())

	monitor.Close()
	b.after(time.Minute)
	require.Contains(t, b.log.String(), "connection_failed")
	require.NotContains(t, b.log.String(), "s3cret")
}

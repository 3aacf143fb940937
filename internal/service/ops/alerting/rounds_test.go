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
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/ops"
	"github.com/hongyan-sms/hongyan/internal/service/ops/alerting"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

var (
	textAnything = alert.DefineText("trouble %s", "故障 %s")
	errDown      = errors.New("down")
)

// fixture is the service on a real database, with a watch whose conditions the test sets.
type fixture struct {
	*alerting.Service
	t    *testing.T
	deps alerting.Deps
	now  time.Time
	log  bytes.Buffer

	conditions                 []alert.Condition
	watchFails, notifyingFails error
	during                     func()
	channels                   []alerting.Channel
	heartbeatURL               string
	notifications              []messaging.Notification
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{t: t, now: time.Now(), channels: []alerting.Channel{{ID: 1, Enabled: true}}}
	f.deps = alerting.Deps{
		DB: dbtest.Open(t, ops.Schema), Log: slog.New(slog.NewJSONHandler(&f.log, nil)), Clock: func() time.Time { return f.now },
		Scheduler: func(context.Context) ([]alert.Condition, error) {
			conditions, during := f.conditions, f.during
			if f.during = nil; during != nil {
				during()
			}
			return conditions, f.watchFails
		},
		Channels: func(_ context.Context, merchants []ident.Merchant) (map[ident.Merchant][]alerting.Channel, error) {
			channels := map[ident.Merchant][]alerting.Channel{}
			for _, merchant := range merchants {
				channels[merchant] = f.channels
			}
			return channels, nil
		},
		Language: func(context.Context, ident.Merchant) (problem.Language, error) { return problem.English, nil },
		Notify: func(_ context.Context, _ ident.Merchant, _ []ident.ID, notifications ...messaging.Notification) ([]messaging.MessageID, error) {
			f.notifications = append(f.notifications, notifications...)
			return nil, f.notifyingFails
		},
		HeartbeatURL: func() string { return f.heartbeatURL },
	}
	f.Service = alerting.New(f.deps)
	return f
}

func newConditions(count int, severity alert.Severity) (all []alert.Condition) {
	for i := range count {
		all = append(all, alert.Condition{Kind: alert.JobFailed, Subject: strconv.Itoa(i), Severity: severity, Text: textAnything.New(strconv.Itoa(i))})
	}
	return all
}

func (f *fixture) after(passed time.Duration, conditions ...alert.Condition) {
	f.now, f.conditions = f.now.Add(passed), conditions
	require.NoError(f.t, f.Round(f.t.Context()))
}

func (f *fixture) sent() []string {
	return xslices.Map(f.notifications, func(n messaging.Notification) string { return strings.TrimPrefix(n.Subject, "Hongyan alerts: ") })
}

func (f *fixture) all() []alerting.Alert {
	found, err := f.List(f.t.Context(), alerting.Operator, alerting.Query{Request: page.Request{Limit: 2000}}, problem.English)
	require.NoError(f.t, err)
	return found.Items
}

func TestAConditionThatFlapsIsOneAlertAndFewNotifications(t *testing.T) {
	for still, notifications := range map[time.Duration][]string{
		time.Minute:      {"1 raised", "1 resolved"},
		10 * time.Minute: {"1 raised", "1 resolved", "1 raised", "1 resolved"},
	} {
		t.Run(still.String(), func(t *testing.T) {
			f := newFixture(t)
			for range 20 {
				f.after(time.Minute, newConditions(1, alert.Warning)...)
				f.after(time.Minute)
				f.after(still)
			}
			f.after(time.Hour)
			require.Equal(t, notifications, f.sent())
			require.Len(t, f.all(), 1)
			require.EqualValues(t, 20, f.all()[0].Times)
		})
	}
}

func TestManyAtOnceAreOneNotificationAndABoundedHistory(t *testing.T) {
	f := newFixture(t)
	many := newConditions(1100, alert.Warning)
	many[700].Severity, many[700].Text = alert.Critical, textAnything.New("in\ntwo lines")
	f.after(0, many[:1]...)
	f.after(20*time.Second, many[:500]...)
	f.after(40*time.Second, many...)
	require.Equal(t, []string{"1 raised", "1099 raised"}, f.sent())
	lines := strings.Split(f.notifications[1].Text, "\n")
	require.Len(t, lines, 13)
	require.Equal(t, []string{"[Critical] trouble in two lines", "… and 1089 more"}, []string{lines[1], lines[11]})

	f.after(time.Minute)
	f.after(2 * time.Minute)
	require.Equal(t, "1100 resolved", f.sent()[2])
	f.after(time.Hour)
	require.Len(t, f.all(), 1000)
}

func TestAWatchThatFailsResolvesNothingAndStopsNoOther(t *testing.T) {
	f := newFixture(t)
	f.after(0, newConditions(1, alert.Warning)...)
	f.deps.Watches = map[string]alert.Watch{"other": func(context.Context) ([]alert.Condition, error) { return newConditions(2, alert.Warning)[1:], nil }}
	f.now, f.conditions, f.watchFails = f.now.Add(time.Hour), nil, errDown
	require.ErrorIs(t, alerting.New(f.deps).Round(t.Context()), errDown)
	counts, err := f.Counts(t.Context(), alerting.Operator)
	require.NoError(t, err)
	require.Equal(t, alerting.AlertCounts{Open: 2}, counts)
}

func TestANodeThatWakesLateRecordsNothingOfWhatItSaw(t *testing.T) {
	f := newFixture(t)
	f.during = func() {
		f.conditions = nil
		require.NoError(t, alerting.New(f.deps).Round(t.Context()))
	}
	f.after(0, newConditions(1, alert.Critical)...)
	require.Empty(t, f.all())
}

func TestWhatWasKeptBackIsSentOnceItMayBe(t *testing.T) {
	f, warning, critical := newFixture(t), newConditions(1, alert.Warning), newConditions(1, alert.Critical)
	channels := f.channels
	f.channels = nil
	f.after(0, warning...)
	f.channels = channels
	_, err := f.Silence(t.Context(), alerting.Operator, "me", alerting.NewSilence{Kind: alert.JobFailed, Minutes: 30})
	require.NoError(t, err)
	f.after(29*time.Minute, warning...)
	require.NoError(t, f.ChangeSettings(t.Context(), alerting.Operator, alerting.Change{LeastSeverity: alert.Critical}))
	f.after(time.Minute, warning...)
	require.Empty(t, f.notifications, "first there was no channel, then a silence, and then it was too slight")

	require.NoError(t, f.ChangeSettings(t.Context(), alerting.Operator, alerting.Change{LeastSeverity: alert.Warning}))
	for _, conditions := range [][]alert.Condition{warning, warning, critical, warning, critical} {
		f.after(time.Minute, conditions...)
	}
	require.Equal(t, []string{"1 raised", "1 raised"}, f.sent(), "it is sent again only when it first gets worse")
}

func TestANotificationThatTheLedgerDidNotTakeIsOfferedAgainUnderItsKey(t *testing.T) {
	f := newFixture(t)
	f.conditions, f.notifyingFails = newConditions(1, alert.Warning), errDown
	require.ErrorIs(t, f.Round(t.Context()), errDown)
	f.notifyingFails = nil
	f.after(5*time.Second, f.conditions...)
	require.Len(t, f.notifications, 2)
	require.NotEmpty(t, f.notifications[0].Key)
	require.Equal(t, f.notifications[0], f.notifications[1])
}

func TestTheHeartbeatStopsWithTheSchedulerAndKeepsItsSecret(t *testing.T) {
	f := newFixture(t)
	var pings atomic.Int64
	monitor := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && r.RequestURI == "/ping/s3cret" {
			pings.Add(1)
		}
	}))
	defer monitor.Close()
	f.heartbeatURL = monitor.URL + "/ping/s3cret"
	for range 9 {
		f.after(15 * time.Second)
	}
	require.EqualValues(t, 3, pings.Load())

	f.after(time.Minute, alert.Condition{Kind: alert.SchedulerSilent, Severity: alert.Critical, Text: textAnything.New("")})
	f.conditions, f.watchFails = nil, errDown
	require.Error(t, f.Round(t.Context()))
	require.EqualValues(t, 3, pings.Load())
	f.watchFails = nil
	f.after(0)
	require.EqualValues(t, 4, pings.Load())

	monitor.Close()
	f.after(time.Minute)
	require.Contains(t, f.log.String(), "connection_failed")
	require.NotContains(t, f.log.String(), "s3cret")
}

func TestRecipientsWithNoChannelAddNoQueryToARound(t *testing.T) {
	f := newFixture(t)
	f.channels = nil
	queriesWith := func(recipients int) int {
		conditions := newConditions(recipients, alert.Critical)
		for i := range conditions {
			conditions[i].Merchant = ident.Merchant(i + 1)
		}
		f.after(time.Minute, conditions...)
		return db.CountQueries(t.Context(), func(ctx context.Context) { require.NoError(t, f.Round(ctx)) })
	}
	require.Equal(t, queriesWith(1), queriesWith(20))

	f.channels = []alerting.Channel{{ID: 1, Enabled: true}}
	require.NoError(t, f.Round(t.Context()))
	require.Len(t, f.notifications, 20)
}

package alerting

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
)

const (
	told outbox.Topic[notice] = "alerts.told.v1"

	raisedEvent   messaging.Event = "alert.raised"
	resolvedEvent messaging.Event = "alert.resolved"

	noticeLifetime = 24 * time.Hour
	mostLines      = 10
	mostInEvent    = 100
)

var (
	sayRaised     = alert.Say("Hongyan alerts: %d raised", "鸿雁告警：新增 %d 条")
	sayResolved   = alert.Say("Hongyan alerts: %d resolved", "鸿雁告警：已恢复 %d 条")
	sayMore       = alert.Say("… and %d more", "……另有 %d 条")
	sayWasWrong   = alert.Say("[No longer so] %s", "[已恢复] %s")
	sayBySeverity = map[alert.Severity]*problem.Definition{
		alert.Warning:  alert.Say("[Warning] %s", "[警告] %s"),
		alert.Critical: alert.Say("[Critical] %s", "[严重] %s"),
	}
)

// notification is the outbox event that hands one notification to the ledger.
type notice struct {
	Key       string            `json:"key"`
	Merchant  ident.Merchant    `json:"merchant,omitzero"`
	Channels  []ident.ID        `json:"channels"`
	Addresses map[string]string `json:"addresses"`
	Subject   string            `json:"subject"`
	Text      string            `json:"text"`
	Event     json.RawMessage   `json:"event"`
	ExpiresAt time.Time         `json:"expires_at"`
}

func (s *Service) send(ctx context.Context, n notice) error {
	_, err := s.deps.Notify(ctx, n.Merchant, n.Channels, messaging.Notification{
		Recipient: alert.Recipient, Key: n.Key, Subject: n.Subject, Text: n.Text, Event: n.Event, Addresses: n.Addresses, ExpiresAt: n.ExpiresAt,
	})
	return err
}

// notifications builds one notification for all raised alerts and one for all resolved alerts, for each chain of
// channels.
func (s *Service) notices(merchant ident.Merchant, to ways, n news, now time.Time) (all []notice) {
	link := s.deps.PublicURL + "/alerts"
	if merchant == Operator {
		link = s.deps.PublicURL + "/admin/alerts"
	}
	add := func(event messaging.Event, heading *problem.Definition, alerts []store.Alert) {
		if len(alerts) == 0 {
			return
		}
		shown := xslices.Map(gravestFirst(alerts), presentIn(to.language))
		subject := heading.New(len(shown)).Detail(to.language)
		text := strings.Join(slices.Concat([]string{subject}, lines(shown, to.language), []string{link}), "\n")
		body := messaging.Envelope(event, now, map[string]any{"count": len(shown), "alerts": shown[:min(len(shown), mostInEvent)]})
		for _, chain := range to.chains() {
			all = append(all, notice{
				Key: "alert " + ident.New().String(), Merchant: merchant, Channels: chain, Addresses: to.addresses,
				Subject: subject, Text: text, Event: body, ExpiresAt: now.Add(noticeLifetime),
			})
		}
	}
	add(raisedEvent, sayRaised, n.raised)
	add(resolvedEvent, sayResolved, n.resolved)
	return all
}

func gravestFirst(alerts []store.Alert) []store.Alert {
	return slices.SortedStableFunc(slices.Values(alerts), func(a, b store.Alert) int {
		return cmp.Compare(a.Severity, b.Severity) // Critical comes before warning.
	})
}

func lines(alerts []Alert, language problem.Language) (all []string) {
	for _, a := range alerts[:min(len(alerts), mostLines)] {
		wording := cmp.Or(sayBySeverity[a.Severity], sayBySeverity[alert.Warning])
		if a.State == store.Resolved {
			wording = sayWasWrong
		}
		// A line break in a name must not look like another alert.
		oneLine := strings.Join(strings.Fields(a.Text), " ")
		all = append(all, wording.New(oneLine).Detail(language))
	}
	if len(alerts) > mostLines {
		all = append(all, sayMore.New(len(alerts)-mostLines).Detail(language))
	}
	return all
}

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
	notificationTopic outbox.Topic[notification] = "alerts.told.v1"

	raisedEvent   messaging.Event = "alert.raised"
	resolvedEvent messaging.Event = "alert.resolved"

	notificationTTL  = 24 * time.Hour
	maxLines         = 10
	maxAlertsInEvent = 100
)

var (
	textRaised       = alert.DefineText("Hongyan alerts: %d raised", "鸿雁告警：新增 %d 条")
	textResolved     = alert.DefineText("Hongyan alerts: %d resolved", "鸿雁告警：已恢复 %d 条")
	textMore         = alert.DefineText("… and %d more", "……另有 %d 条")
	textResolvedLine = alert.DefineText("[No longer so] %s", "[已恢复] %s")
	textBySeverity   = map[alert.Severity]*problem.Definition{
		alert.Warning:  alert.DefineText("[Warning] %s", "[警告] %s"),
		alert.Critical: alert.DefineText("[Critical] %s", "[严重] %s"),
	}
)

// notification is the outbox event that hands one notification to the ledger.
type notification struct {
	Key       string            `json:"key"`
	Merchant  ident.Merchant    `json:"merchant,omitzero"`
	Channels  []ident.ID        `json:"channels"`
	Addresses map[string]string `json:"addresses"`
	Subject   string            `json:"subject"`
	Text      string            `json:"text"`
	Event     json.RawMessage   `json:"event"`
	ExpiresAt time.Time         `json:"expires_at"`
}

func (s *Service) send(ctx context.Context, n notification) error {
	_, err := s.deps.Notify(ctx, n.Merchant, n.Channels, messaging.Notification{
		Recipient: alert.Recipient, Key: n.Key, Subject: n.Subject, Text: n.Text, Event: n.Event, Addresses: n.Addresses, ExpiresAt: n.ExpiresAt,
	})
	return err
}

// notifications builds one notification for all raised alerts and one for all resolved alerts, for each chain of
// channels.
func (s *Service) notifications(merchant ident.Merchant, to destinations, pending changes, now time.Time) (all []notification) {
	link := s.deps.PublicURL + "/alerts"
	if merchant == Operator {
		link = s.deps.PublicURL + "/admin/alerts"
	}
	add := func(event messaging.Event, heading *problem.Definition, alerts []store.Alert) {
		if len(alerts) == 0 {
			return
		}
		shown := xslices.Map(bySeverity(alerts), presentIn(to.language))
		subject := heading.New(len(shown)).Detail(to.language)
		text := strings.Join(slices.Concat([]string{subject}, lines(shown, to.language), []string{link}), "\n")
		body := messaging.Envelope(event, now, map[string]any{"count": len(shown), "alerts": shown[:min(len(shown), maxAlertsInEvent)]})
		for _, chain := range to.chains() {
			all = append(all, notification{
				Key: "alert " + ident.New().String(), Merchant: merchant, Channels: chain, Addresses: to.addresses,
				Subject: subject, Text: text, Event: body, ExpiresAt: now.Add(notificationTTL),
			})
		}
	}
	add(raisedEvent, textRaised, pending.raised)
	add(resolvedEvent, textResolved, pending.resolved)
	return all
}

func bySeverity(alerts []store.Alert) []store.Alert {
	return slices.SortedStableFunc(slices.Values(alerts), func(a, b store.Alert) int {
		return cmp.Compare(a.Severity, b.Severity) // Critical comes before warning.
	})
}

func lines(alerts []Alert, language problem.Language) (all []string) {
	for _, a := range alerts[:min(len(alerts), maxLines)] {
		wording := cmp.Or(textBySeverity[a.Severity], textBySeverity[alert.Warning])
		if a.State == store.Resolved {
			wording = textResolvedLine
		}
		// A line break in a name must not look like another alert.
		oneLine := strings.Join(strings.Fields(a.Text), " ")
		all = append(all, wording.New(oneLine).Detail(language))
	}
	if len(alerts) > maxLines {
		all = append(all, textMore.New(len(alerts)-maxLines).Detail(language))
	}
	return all
}

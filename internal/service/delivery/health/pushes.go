package health

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	fewestMissed  = 3
	missedPercent = 20
)

var sayPushes = alert.Say("%d of the last %d notes to staff and webhooks did not get through. The message log shows why.",
	"最近 %[2]d 条员工通知和 Webhook 推送中有 %[1]d 条未送达，原因见发送记录。")

// outcomes counts how a merchant's notifications have ended.
type score struct{ taken, missed int64 }

func (s *score) add(state messaging.State, notes int64) {
	switch state {
	case messaging.Accepted:
		s.taken += notes
	case messaging.Failed, messaging.Unknown, messaging.Suppressed:
		s.missed += notes
	}
}

func (s score) missing(percent int64) bool {
	return s.missed >= fewestMissed && 100*s.missed >= percent*(s.taken+s.missed)
}

// pushes reports the merchants whose notifications failed in this hour and the last. It reads one snapshot. Otherwise a
// notification that ends meanwhile could be subtracted from a sum that does not include it.
func (w watcher) pushes(ctx context.Context) (conditions []alert.Condition, err error) {
	err = w.DB.Snapshot(ctx, func(q db.Querier) error {
		conditions, err = failingPushes(ctx, q, w.hourOf(time.Hour))
		return err
	})
	return conditions, err
}

func failingPushes(ctx context.Context, q db.Querier, since time.Time) (conditions []alert.Condition, err error) {
	tallies, err := store.HourlyCounts(ctx, q, true, since, messaging.Accepted, messaging.Failed, messaging.Unknown, messaging.Suppressed)
	if err != nil {
		return nil, err
	}
	scores := map[ident.Merchant]score{}
	for _, tally := range tallies {
		sum := scores[tally.Merchant]
		sum.add(tally.State, tally.Messages)
		scores[tally.Merchant] = sum
	}
	for merchant, sum := range scores {
		if sum.missed < fewestMissed {
			continue
		}
		if err := leaveOutOwnNotes(ctx, q, merchant, since, &sum); err != nil {
			return nil, err
		}
		if sum.missing(missedPercent) {
			conditions = append(conditions, alert.Condition{
				Merchant: merchant, Kind: alert.PushesFailing, Severity: criticalIf(sum.missing(50)), Text: sayPushes.New(sum.missed, sum.taken+sum.missed),
			})
		}
	}
	return conditions, nil
}

// excludeAlertsAndTests subtracts the notifications of alerts, so that a failed alert raises no other, and those of
// tests, whose failure the tester has seen.
func leaveOutOwnNotes(ctx context.Context, q db.Querier, merchant ident.Merchant, since time.Time, sum *score) error {
	for _, recipient := range []string{alert.Recipient, messaging.TestRecipient} {
		own, err := store.CountNotificationsTo(ctx, q, merchant, recipient, since)
		if err != nil {
			return err
		}
		for _, tally := range own {
			sum.add(tally.State, -tally.Messages)
		}
	}
	return nil
}

func criticalIf(grave bool) alert.Severity {
	if grave {
		return alert.Critical
	}
	return alert.Warning
}

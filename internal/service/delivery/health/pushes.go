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
	minFailed      = 3
	warningPercent = 20
)

var textPushes = alert.DefineText("%d of the last %d notes to staff and webhooks did not get through. The message log shows why.",
	"最近 %[2]d 条员工通知和 Webhook 推送中有 %[1]d 条未送达，原因见发送记录。")

// outcomes counts how a merchant's notifications have ended.
type outcomes struct{ accepted, failed int64 }

func (s *outcomes) add(state messaging.State, count int64) {
	switch state {
	case messaging.Accepted:
		s.accepted += count
	case messaging.Failed, messaging.Unknown, messaging.Suppressed:
		s.failed += count
	}
}

func (s outcomes) failureRateAtLeast(percent int64) bool {
	return s.failed >= minFailed && 100*s.failed >= percent*(s.accepted+s.failed)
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
	byMerchant := map[ident.Merchant]outcomes{}
	for _, tally := range tallies {
		sum := byMerchant[tally.Merchant]
		sum.add(tally.State, tally.Messages)
		byMerchant[tally.Merchant] = sum
	}
	for merchant, sum := range byMerchant {
		if sum.failed < minFailed {
			continue
		}
		if err := excludeAlertsAndTests(ctx, q, merchant, since, &sum); err != nil {
			return nil, err
		}
		if sum.failureRateAtLeast(warningPercent) {
			conditions = append(conditions, alert.Condition{
				Merchant: merchant, Kind: alert.PushesFailing, Severity: criticalIf(sum.failureRateAtLeast(50)), Text: textPushes.New(sum.failed, sum.accepted+sum.failed),
			})
		}
	}
	return conditions, nil
}

// excludeAlertsAndTests subtracts the notifications of alerts, so that a failed alert raises no other, and those of
// tests, whose failure the tester has seen.
func excludeAlertsAndTests(ctx context.Context, q db.Querier, merchant ident.Merchant, since time.Time, sum *outcomes) error {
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

func criticalIf(critical bool) alert.Severity {
	if critical {
		return alert.Critical
	}
	return alert.Warning
}

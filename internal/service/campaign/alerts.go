package campaign

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

const (
	stalledAfter = 15 * time.Minute
	// A launch may fail with nobody watching, so its alert stays open long enough to span a weekend.
	failureAlertTTL = 72 * time.Hour
)

var (
	textMissed = alert.DefineText("The campaign “%s” missed its time by over an hour, and nothing was sent. Send it now, or cancel it.",
		"活动“%s”已超过预定时间一小时以上，尚未发送。请立即发送或取消。")
	textNotStarted = alert.DefineText("The campaign “%s” is past its time and has not started. Send it now, or cancel it.",
		"活动“%s”已过预定时间但尚未开始。请立即发送或取消。")
	textPreparing = alert.DefineText("The campaign “%s” has been preparing for over %d minutes. Cancel it, or ask the administrator.",
		"活动“%s”已准备超过 %d 分钟。请取消活动，或联系管理员。")
	textFailed = alert.DefineText("The campaign “%s” could not be launched: %s.", "活动“%s”未能启动：%s。")
)

// Conditions is an alert.Watch for the campaigns that should have gone out and have not.
func (s *Service) Conditions(ctx context.Context) ([]alert.Condition, error) {
	stalled, err := store.Stalled(ctx, s.deps.DB, s.now().Add(-stalledAfter))
	if err != nil {
		return nil, err
	}
	failed, err := store.Failures(ctx, s.deps.DB, missedCode, s.now().Add(-failureAlertTTL))
	var conditions []alert.Condition
	for _, c := range append(stalled, failed...) {
		kind, text := alertOf(&c)
		conditions = append(conditions, alert.Condition{Merchant: c.Merchant, Kind: kind, Subject: c.ID.String(), Severity: alert.Critical, Text: text})
	}
	return conditions, err
}

func alertOf(c *store.Campaign) (alert.Kind, *problem.Problem) {
	switch {
	case missed(c):
		return alert.CampaignLate, textMissed.New(c.Name)
	case c.State == store.Scheduled:
		return alert.CampaignLate, textNotStarted.New(c.Name)
	case c.State == store.Preparing:
		return alert.CampaignStalled, textPreparing.New(c.Name, int(stalledAfter.Minutes()))
	default:
		return alert.CampaignStalled, textFailed.New(c.Name, c.Failure)
	}
}

package chase

import (
	"context"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// criticalQueueLength is the length at which a compensation queue becomes critical.
const criticalQueueLength = 20

var (
	queueText = alert.DefineText("Digests that no channel has taken: %d. Check the policy's channels and the staff's addresses.",
		"有 %d 条逾期提醒未能通过任何通道发出，请检查提醒策略中的通道和人员的联系方式。")
	staleText = alert.DefineText("The receivables were last brought up to %s. Nothing escalates until they are imported again.",
		"应收数据仅更新至 %s，重新导入之前暂停升级。")
)

// Conditions reports the merchants who have unsent digests or stale books.
func (s *Service) Conditions(ctx context.Context) (conditions []alert.Condition, err error) {
	backlogs, err := store.CountUnsent(ctx, s.deps.DB)
	if err != nil {
		return nil, fmt.Errorf("count unsent digests: %w", err)
	}
	for _, backlog := range backlogs {
		condition := alert.Condition{Merchant: backlog.Merchant, Kind: alert.CompensationQueue, Severity: alert.Warning, Text: queueText.New(backlog.Digests)}
		if backlog.Digests >= criticalQueueLength {
			condition.Severity = alert.Critical
		}
		conditions = append(conditions, condition)
	}
	scanning, err := store.ScanningMerchants(ctx, s.deps.DB)
	if err != nil {
		return nil, fmt.Errorf("list scanning merchants: %w", err)
	}
	for _, id := range scanning {
		merchant, err := s.deps.Merchant(ctx, id)
		if err != nil {
			return nil, fmt.Errorf("load merchant: %w", err)
		}
		policy, err := s.Policy(ctx, merchant)
		if err != nil {
			return nil, fmt.Errorf("load policy: %w", err)
		}
		asOf, err := store.OldestOpenBook(ctx, s.deps.DB, id, policy.staleBefore(merchant.Today(s.deps.Clock())))
		if err != nil {
			return nil, fmt.Errorf("find stale books: %w", err)
		}
		if asOf != date.Never {
			conditions = append(conditions, alert.Condition{Merchant: id, Kind: alert.StaleReceivables, Severity: alert.Warning, Text: staleText.New(asOf)})
		}
	}
	return conditions, nil
}

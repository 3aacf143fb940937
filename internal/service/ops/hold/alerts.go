package hold

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

var (
	textCause = map[string]*problem.Definition{
		messaging.Copied: alert.DefineText("the data folder is a copy, last used at %s", "数据目录是一份副本，上次使用于 %s"),
		messaging.Silent: alert.DefineText("the data was unused for over an hour after %s, and may be an old snapshot", "数据自 %s 起超过一小时无人使用，可能是旧的快照"),
		messaging.Overdue: alert.DefineText("the upgraded data was last used at %s and has a campaign long overdue, so it may be an old snapshot",
			"升级前的数据上次使用于 %s，其中有活动早已过了发送时间，可能是旧的快照"),
	}
	textToOperator = alert.DefineText("Drafts, and unfinished and scheduled work, wait because %s. They may have been sent since. "+
		"Enter again any opt-outs, erasures, top-ups and revocations made since. Then decide on the Nodes page, or with `hongyan release`.",
		"草稿以及未完成和已排期的发送已暂停，因为%s，这些内容可能已经发出。请先补录此后的退订、客户删除、充值和权限撤销，再在“节点”页面处理，或运行 `hongyan release`。")
	textToMerchant = alert.DefineText("Your unfinished and scheduled work waits for the administrator, because %s. Cancel any campaign that has been sent since. New messages still go out.",
		"您未完成和已排期的发送正在等待管理员确认，因为%s。请取消此后已经发出的活动。新消息不受影响。")
)

// Conditions is an alert.Watch. It reports an old copy's hold to the operator, and to each merchant whose work waits.
func (s *Service) Conditions(ctx context.Context) (conditions []alert.Condition, err error) {
	copied, work, err := s.oldCopy(ctx)
	if err != nil || len(work) == 0 && copied.Cause != messaging.Copied {
		return nil, err
	}
	why := textCause[copied.Cause].New(copied.LastUsedAt.Format("2006-01-02 15:04 MST"))
	report := func(merchant ident.Merchant, text *problem.Definition) {
		conditions = append(conditions, alert.Condition{Merchant: merchant, Kind: alert.WorkHeld, Severity: alert.Critical, Text: text.New(why)})
	}
	report(0, textToOperator)
	for _, item := range work { // The work is sorted by merchant.
		if item.Merchant != conditions[len(conditions)-1].Merchant {
			report(item.Merchant, textToMerchant)
		}
	}
	return conditions, nil
}

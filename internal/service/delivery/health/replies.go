package health

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

var textUnclear = alert.DefineText("Replies that may be refusals are waiting in the inbox: %d. Their senders get no marketing until you settle them.",
	"“客户回复”中有 %d 条可能是拒收。确认之前，不会向这些号码发送营销短信。")

var textHidden = alert.DefineText("Replies that may be refusals are waiting in the inbox, from numbers that the provider has masked: %d. Their senders still get marketing. Find them in the provider’s console, and add them to the blacklist.",
	"“客户回复”中有 %d 条可能是拒收，但服务商隐藏了号码，这些号码仍会收到营销短信。请在服务商控制台查到完整号码并加入黑名单。")

func (w watcher) replies(ctx context.Context) (conditions []alert.Condition, err error) {
	waiting, err := store.CountUnclear(ctx, w.DB)
	for _, c := range waiting {
		condition := alert.Condition{Merchant: c.Merchant, Kind: alert.RepliesUnclear, Severity: alert.Warning}
		if held := c.Replies - c.Hidden; held > 0 {
			condition.Text = textUnclear.New(held)
			conditions = append(conditions, condition)
		}
		if c.Hidden > 0 {
			condition.Subject = string(store.HiddenSender)
			condition.Text = textHidden.New(c.Hidden)
			conditions = append(conditions, condition)
		}
	}
	return conditions, err
}

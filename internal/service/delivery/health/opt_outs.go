package health

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// distrustAlertTTL is how long a distrusted code is reported after it last appeared. It outlasts a weekend.
const distrustAlertTTL = 72 * time.Hour

var textDistrusted = alert.DefineText("The channel “%s” says that too many recipients of the template “%s” have opted out (%s), so that code blacklists none of them, and the entries that it made are taken back. Its provider may object to the text or to a value: ask it.",
	"通道“%s”称模板“%s”的大量收件人已退订（%s），比例异常，这些号码因此不加入黑名单，已加入的也已撤回。服务商拦截的可能是短信内容或变量：请向服务商核实。")

func (w watcher) distrustedOptOuts(ctx context.Context) (conditions []alert.Condition, err error) {
	codes, err := store.DistrustedCodesSince(ctx, w.DB, w.Clock().Add(-distrustAlertTTL))
	for _, d := range codes {
		condition := alert.Condition{
			Merchant: d.Merchant, Kind: alert.OptOutsDistrusted, Subject: d.Channel.String() + "/" + d.Template.String(), Severity: alert.Critical,
			Text: textDistrusted.New(d.ChannelName, d.TemplateName, d.Code),
		}
		conditions = append(conditions, condition)
		if d.ChannelOwner != d.Merchant { // Only the owner can ask the provider.
			condition.Merchant = d.ChannelOwner
			conditions = append(conditions, condition)
		}
	}
	return conditions, err
}

package health

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/alert"
	"github.com/hongyan-sms/hongyan/internal/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/page"
)

// A doubt is told for so long after the last code that was disbelieved, which outlasts a weekend.
const doubtTold = 72 * time.Hour

var sayDoubted = alert.Say("The channel “%s” says that too many recipients of the template “%s” have opted out (%s), so the rest were not blacklisted. Its provider may object to the text or to a value: ask it, and check the blacklist’s entries with that code.",
	"通道“%s”称模板“%s”的大量收件人已退订（%s），比例异常，其余号码因此未加入黑名单。服务商拦截的可能是短信内容或变量：请向服务商核实，并检查黑名单中带有该代码的条目。")

func (w watcher) doubtedOptOuts(ctx context.Context) ([]alert.Trouble, error) {
	doubts, err := store.DoubtsSince(ctx, w.DB, w.Clock().Add(-doubtTold))
	return page.Convert(doubts, func(d store.Doubt) alert.Trouble {
		return alert.Trouble{
			Merchant: d.Merchant, Kind: alert.OptOutsDoubted, Subject: d.Channel.String() + "/" + d.Template.String(), Severity: alert.Critical,
			Text: sayDoubted.New(d.ChannelName, d.TemplateName, d.Code),
		}
	}), err
}

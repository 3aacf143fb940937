package health

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/alert"
	"github.com/hongyan-sms/hongyan/internal/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/page"
)

var sayUnclear = alert.Say("Replies that may be refusals are waiting in the inbox: %d. Their senders get no marketing until you settle them.",
	"“客户回复”中有 %d 条可能是拒收。确认之前，不会向这些号码发送营销短信。")

func (w watcher) replies(ctx context.Context) ([]alert.Trouble, error) {
	waiting, err := store.CountUnclear(ctx, w.DB)
	return page.Convert(waiting, func(c store.UnclearCount) alert.Trouble {
		return alert.Trouble{Merchant: c.Merchant, Kind: alert.RepliesUnclear, Severity: alert.Warning, Text: sayUnclear.New(c.Replies)}
	}), err
}

package health

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

var textLookups = alert.DefineText("The channel “%s” cannot ask its provider what became of messages (%s), so those in doubt stay unknown. Check that its key may look them up.",
	"通道“%s”无法向服务商查询发送结果（%s），状态未知的短信因此无法核实。请确认密钥具有查询发送记录的权限。")

// lookups reports each channel whose lookups have failed for a while to its owner.
func (w watcher) lookups(ctx context.Context) (conditions []alert.Condition, err error) {
	faults, err := store.LookupFaults(ctx, w.DB, w.Clock())
	for _, fault := range faults {
		c, err := store.ChannelOfCallback(ctx, w.DB, fault.Channel)
		if err != nil {
			return nil, err
		}
		if !c.Deleted && fault.LastAt.Sub(fault.Since) >= minFaultAge {
			conditions = append(conditions, alert.Condition{
				Merchant: c.Merchant, Kind: alert.LookupsFailing, Subject: c.ID.String(), Severity: alert.Warning, Text: textLookups.New(c.Name, causeOf(fault.Code)),
			})
		}
	}
	return conditions, err
}

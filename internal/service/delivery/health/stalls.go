package health

import (
	"cmp"
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// stallAfter is how long a campaign may make no progress. The alert waits as long again, since the campaign may only
// just have been resumed, or have reached its send window.
const stallAfter = 5 * time.Minute

// shortWait separates a channel's fault, which delays messages by seconds, from a planned wait for a retry.
const shortWait = time.Minute

var (
	textStalled = alert.DefineText("The campaign “%s” has made no progress for 10 minutes or more, with %d messages to go. Check its channels.",
		"活动“%s”已至少 10 分钟没有进展，还有 %d 条待发送。请检查其发送通道。")
	textNoChannel = alert.DefineText("The campaign “%s” has no channel that can send it, with %d messages to go. Turn one on, or have its template approved.",
		"活动“%s”没有可用的发送通道，还有 %d 条待发送。请启用通道，或提交模板审核。")
)

func (w watcher) stalls(ctx context.Context) (conditions []alert.Condition, err error) {
	underway, err := store.ActiveCampaigns(ctx, w.DB, w.Clock().Add(shortWait))
	if err != nil {
		return nil, err
	}
	for _, u := range underway {
		if w.Clock().Sub(u.ProgressedAt) < stallAfter {
			continue
		}
		progress, err := w.Batches.Progress(ctx, u.Merchant, []ident.ID{u.Batch})
		if err != nil {
			return nil, err
		}
		left := progress[0].Counts.Pending + progress[0].Counts.Sending
		text := textStalled
		if waitingFor := progress[0].WaitingFor; waitingFor == messaging.NoChannel {
			text = textNoChannel
		} else if waitingFor != "" || left == 0 { // Its send window, its quota or a hold stops it on purpose.
			continue
		}
		names, err := w.Campaigns(ctx, u.Merchant, []ident.ID{u.Campaign})
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, alert.Condition{
			Merchant: u.Merchant, Kind: alert.CampaignStalled, Subject: u.Campaign.String(), Severity: alert.Critical,
			Text: text.New(cmp.Or(names[u.Campaign], u.Campaign.String()), left), RaiseAfter: stallAfter,
		})
	}
	return conditions, nil
}

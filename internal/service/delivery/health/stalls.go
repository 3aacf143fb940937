package health

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// stallAfter is how long a campaign may make no progress. The alert waits as long again, since the campaign may only
// just have been resumed, or have reached its send window.
const stallAfter = 5 * time.Minute

// stallFindingTTL is how soon a campaign that still makes no progress is examined again.
const stallFindingTTL = time.Minute

// shortWait separates a channel's fault, which delays messages by seconds, from a planned wait for a retry.
const shortWait = time.Minute

var (
	textStalled = alert.DefineText("The campaign “%s” has made no progress for 10 minutes or more, with %d messages to go. Check its channels.",
		"活动“%s”已至少 10 分钟没有进展，还有 %d 条待发送。请检查其发送通道。")
	textNoChannel = alert.DefineText("The campaign “%s” has no channel that can send it, with %d messages to go. Turn one on, or have its template approved.",
		"活动“%s”没有可用的发送通道，还有 %d 条待发送。请启用通道，或提交模板审核。")
)

// stallWatch remembers what it found of each campaign that makes no progress. Finding out why takes several reads, and
// a thousand campaigns may wait all night for their window.
type stallWatch struct {
	watcher
	mutex    sync.Mutex
	findings map[store.ActiveCampaign]stallFinding
}

// stallFinding has no condition if the campaign waits on purpose.
type stallFinding struct {
	at        time.Time
	condition *alert.Condition
}

func (w *stallWatch) stalls(ctx context.Context) (conditions []alert.Condition, err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	now := w.Clock()
	underway, err := store.ActiveCampaigns(ctx, w.DB, now.Add(shortWait))
	if err != nil {
		return nil, err
	}
	findings := map[store.ActiveCampaign]stallFinding{}
	for _, u := range underway {
		if now.Sub(u.ProgressedAt) < stallAfter {
			continue
		}
		finding := w.findings[u]
		if now.Sub(finding.at) >= stallFindingTTL {
			finding.at = now
			if finding.condition, err = w.examineStall(ctx, u); err != nil {
				return nil, err
			}
		}
		findings[u] = finding
		if finding.condition != nil {
			conditions = append(conditions, *finding.condition)
		}
	}
	w.findings = findings
	return conditions, nil
}

func (w watcher) examineStall(ctx context.Context, u store.ActiveCampaign) (*alert.Condition, error) {
	progress, err := w.Batches.Progress(ctx, u.Merchant, []ident.ID{u.Batch})
	if err != nil {
		return nil, err
	}
	left := progress[0].Counts.Pending + progress[0].Counts.Sending
	text := textStalled
	if waitingFor := progress[0].WaitingFor; waitingFor == messaging.NoChannel {
		text = textNoChannel
	} else if waitingFor != "" || left == 0 { // Its send window, its quota or a hold stops it on purpose.
		return nil, nil
	}
	names, err := w.Campaigns(ctx, u.Merchant, []ident.ID{u.Campaign})
	if err != nil {
		return nil, err
	}
	return &alert.Condition{
		Merchant: u.Merchant, Kind: alert.CampaignStalled, Subject: u.Campaign.String(), Severity: alert.Critical,
		Text: text.New(cmp.Or(names[u.Campaign], u.Campaign.String()), left), RaiseAfter: stallAfter,
	}, nil
}

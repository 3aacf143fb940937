package smsapi

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

// MaxPollInterval is the most time from one pull to the next. After a pull that brought items the interval is
// minPollInterval, and doubles from there.
const MaxPollInterval, minPollInterval = 20 * time.Second, time.Second

// Feed is a source, and the way to pull from it.
type Feed struct {
	provider.Source
	// Fetch makes one pull. With longPoll, it may wait up to MaxPollInterval for an item.
	Fetch func(ctx context.Context, longPoll bool) provider.PullResult
	// ExtraWorkers is how many more pulls run side by side while there is a backlog.
	ExtraWorkers int
}

// Feeds make a sender a provider.Puller.
type Feeds []Feed

// Sources implements provider.Puller.
func (feeds Feeds) Sources() (sources []provider.Source) {
	for _, feed := range feeds {
		sources = append(sources, feed.Source)
	}
	return sources
}

// TryPulls implements provider.Puller.
func (feeds Feeds) TryPulls(ctx context.Context, inbox provider.Inbox) (failed provider.Source, code string) {
	for _, feed := range feeds {
		if pulled := feed.pull(ctx, inbox, false); pulled.Code != "" {
			return feed.Source, pulled.Code
		}
	}
	return failed, ""
}

// Run pulls each feed by itself, so that a campaign's receipts hold up no opt-out.
func (feeds Feeds) Run(ctx context.Context, inbox provider.Inbox) {
	var running sync.WaitGroup
	for _, feed := range feeds {
		running.Go(func() { feed.run(ctx, inbox) })
	}
	running.Wait()
}

func (f Feed) run(ctx context.Context, inbox provider.Inbox) {
	for pause := minPollInterval; ctx.Err() == nil; pause = min(2*pause, MaxPollInterval) {
		began := time.Now()
		pulled := f.pull(ctx, inbox, true)
		if pulled.Code == "" && pulled.Items > 0 {
			pause = minPollInterval
		}
		if hasBacklog(pulled) {
			f.drain(ctx, inbox)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause - time.Since(began)):
		}
	}
}

func (f Feed) drain(ctx context.Context, inbox provider.Inbox) {
	results := make([]provider.PullResult, 1+f.ExtraWorkers)
	for more := true; more && ctx.Err() == nil; more = slices.ContainsFunc(results, hasBacklog) {
		var pulling sync.WaitGroup
		for i := range results {
			pulling.Go(func() { results[i] = f.pull(ctx, inbox, false) })
		}
		pulling.Wait()
	}
}

func hasBacklog(pulled provider.PullResult) bool { return pulled.Full && pulled.Code == "" }

func (f Feed) pull(ctx context.Context, inbox provider.Inbox, longPoll bool) provider.PullResult {
	return inbox.Pull(ctx, f.Source, func(ctx context.Context) provider.PullResult { return f.Fetch(ctx, longPoll) })
}

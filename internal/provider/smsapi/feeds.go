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
const LongestPause, shortestPause = 20 * time.Second, time.Second

// Feed is a source, and the way to pull from it.
type Feed struct {
	provider.Source
	// Fetch makes one pull. With longPoll, it may wait up to MaxPollInterval for an item.
	Fetch func(ctx context.Context, patient bool) provider.Haul
	// ExtraWorkers is how many more pulls run side by side while there is a backlog.
	Helpers int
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
		if haul := feed.pull(ctx, inbox, false); haul.Code != "" {
			return feed.Source, haul.Code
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
	for pause := shortestPause; ctx.Err() == nil; pause = min(2*pause, LongestPause) {
		began := time.Now()
		haul := f.pull(ctx, inbox, true)
		if haul.Code == "" && haul.Items > 0 {
			pause = shortestPause
		}
		if backlog(haul) {
			f.drain(ctx, inbox)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause - time.Since(began)):
		}
	}
}

func (f Feed) drain(ctx context.Context, inbox provider.Inbox) {
	hauls := make([]provider.Haul, 1+f.Helpers)
	for more := true; more && ctx.Err() == nil; more = slices.ContainsFunc(hauls, backlog) {
		var pulling sync.WaitGroup
		for i := range hauls {
			pulling.Go(func() { hauls[i] = f.pull(ctx, inbox, false) })
		}
		pulling.Wait()
	}
}

func backlog(haul provider.Haul) bool { return haul.Full && haul.Code == "" }

func (f Feed) pull(ctx context.Context, inbox provider.Inbox, patient bool) provider.Haul {
	return inbox.Pull(ctx, f.Source, func(ctx context.Context) provider.Haul { return f.Fetch(ctx, patient) })
}

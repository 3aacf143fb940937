package segment

import (
	"context"
	"path"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

const (
	audienceFolder = "audiences"
	// A launch releases its audience within minutes, so one this old was left by a crash.
	audienceTTL   = 6 * time.Hour
	sweepInterval = 30 * time.Minute
)

func audienceKey(merchant ident.Merchant, audience ident.ID) string {
	return path.Join(audienceFolder, merchant.String(), audience.String())
}

// Release deletes a frozen audience. It is safe to repeat.
func (s *Segments) Release(ctx context.Context, merchant ident.Merchant, audience ident.ID) error {
	return s.files.Delete(ctx, audienceKey(merchant, audience))
}

// Run warms tables, and sweeps away abandoned audiences, until ctx ends.
func (s *Segments) Run(ctx context.Context) {
	var warming sync.WaitGroup
	defer warming.Wait()
	warming.Go(func() { loop.Run(ctx, s.log, "warm column copies", warmRetryInterval, s.toWarm.wake, s.warmNext) })
	loop.Run(ctx, s.log, "sweep audiences", sweepInterval, nil, func(ctx context.Context) (bool, error) {
		return false, s.Sweep(ctx, time.Now())
	})
}

// Sweep deletes the audiences that are abandoned by now.
func (s *Segments) Sweep(ctx context.Context, now time.Time) error {
	return blob.Expire(ctx, s.files, audienceFolder, now.Add(-audienceTTL))
}

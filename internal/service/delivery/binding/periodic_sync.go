package binding

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	syncPollInterval   = 10 * time.Second
	maxConcurrentSyncs = 4
	syncsPerStep       = 32
)

var syncIntervals = store.SyncIntervals{Usual: 30 * time.Minute, Failing: 5 * time.Minute, Waiting: time.Minute, WaitingPeriod: 24 * time.Hour}

// Run syncs each channel when it is due until ctx ends, and then stops the syncs that launches have left running.
func (s *Service) Run(ctx context.Context) {
	loop.Run(ctx, s.log, "sync approvals", syncPollInterval, nil, s.SyncDue)
	s.launches.stop()
}

// SyncDue syncs the channels that are due, and that no other node has claimed.
func (s *Service) SyncDue(ctx context.Context) (more bool, err error) {
	all, err := store.DueSyncs(ctx, s.ledger.DB, s.ledger.Now(), syncIntervals, syncsPerStep)
	if err != nil {
		return false, err
	}
	var group errgroup.Group
	group.SetLimit(maxConcurrentSyncs)
	for _, due := range all {
		group.Go(func() error {
			if claimed, err := store.ClaimSync(ctx, s.ledger.DB, due, s.ledger.Now()); err != nil || !claimed {
				return err
			}
			_, err := s.syncChannel(ctx, due.Owner, due.Channel, false)
			if cause := problem.From(err); cause != nil && cause.Kind == problem.NotFound { // It was deleted meanwhile.
				return nil
			}
			return err
		})
	}
	return len(all) == syncsPerStep, group.Wait()
}

package alerting

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/lease"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
)

const (
	watchTimeout = 20 * time.Second
	// roundLeaseTTL is how long the others wait for a node that dies in its round.
	roundLeaseTTL  = 45 * time.Second
	schedulerWatch = "scheduler"
)

// Report is what some watches said, by their names as witnesses.
type Report struct {
	Said map[string][]alert.Condition
	// Failed is those that gave no answer, whose last word stands.
	Failed []string
	// Lease is how long their word holds, or 0 for as long as they do not withdraw it.
	Lease time.Duration
}

// ask runs watches side by side, so that one that hangs holds up no other. It returns the answers even with an error.
func ask(ctx context.Context, watches map[string]alert.Watch, suffix string) (t Report, failures error) {
	ctx, cancel := context.WithTimeout(ctx, watchTimeout)
	defer cancel()
	var (
		asking sync.WaitGroup
		noting sync.Mutex
	)
	t.Said = map[string][]alert.Condition{}
	for name, watch := range watches {
		asking.Go(func() {
			conditions, err := watch(ctx)
			noting.Lock()
			defer noting.Unlock()
			switch {
			case err == nil:
				t.Said[name+suffix] = conditions
			case problem.OutageIn(err) != nil: // A missing service has an alert of its own.
				t.Failed = append(t.Failed, name+suffix)
			default:
				t.Failed, failures = append(t.Failed, name+suffix), errors.Join(failures, fmt.Errorf("watch %s: %w", name, err))
			}
		})
	}
	asking.Wait()
	return t, failures
}

// watchPlatform records what every node can see, and tells the recipients, if it is this node's turn.
func (s *Service) watchPlatform(ctx context.Context, early bool) error {
	token, err := s.acquireRound(ctx, early)
	if errors.Is(err, lease.ErrUnavailable) {
		return nil
	}
	if err != nil {
		return err
	}
	watches := map[string]alert.Watch{schedulerWatch: s.deps.Scheduler}
	maps.Copy(watches, s.deps.Watches)
	t, failures := ask(ctx, watches, "")
	var ping bool
	err = s.write(ctx, func(tx *db.Tx, round store.Round) error {
		if !round.Lease.HeldBy(token) {
			return lease.ErrLost
		}
		now := s.now()
		ping = s.pingIsDue(t, round, now)
		if ping {
			round.PingedAt = now
		}
		round.Lease.Release(now.Add(roundEvery))
		if err := store.SaveRound(ctx, tx, round); err != nil {
			return err
		}
		return record(ctx, tx, t, now)
	})
	if errors.Is(err, lease.ErrLost) { // This node stalled, and what it saw is out of date.
		return failures
	}
	if err != nil {
		return errors.Join(failures, err)
	}
	err = s.tellAll(ctx)
	if ping {
		s.ping(ctx)
	}
	return errors.Join(failures, err)
}

// acquireRound begins a round and returns its token. It returns lease.ErrUnavailable if no round is due, unless early is set.
func (s *Service) acquireRound(ctx context.Context, early bool) (token ident.ID, err error) {
	err = s.write(ctx, func(tx *db.Tx, round store.Round) error {
		now := s.now()
		if !early && !round.Lease.Expired(now) {
			return lease.ErrUnavailable
		}
		token = round.Lease.Acquire(now.Add(roundLeaseTTL))
		return store.SaveRound(ctx, tx, round)
	})
	return token, err
}

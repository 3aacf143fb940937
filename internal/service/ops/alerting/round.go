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
	// roundLeaseTTL is how long other nodes wait for a node that dies during its round.
	roundLeaseTTL  = 45 * time.Second
	schedulerWatch = "scheduler"
)

// Report holds the conditions that some watches returned, by the name of the watch.
type Report struct {
	Conditions map[string][]alert.Condition
	// Failed names the watches that gave no answer. Their previous conditions stay valid.
	Failed []string
	// TTL is how long the conditions stay valid. With 0 they stay until a later report withdraws them.
	TTL time.Duration
}

// runWatches runs watches concurrently, so that one that hangs delays no other. It returns the report even with an
// error.
func runWatches(ctx context.Context, watches map[string]alert.Watch, suffix string) (report Report, failures error) {
	ctx, cancel := context.WithTimeout(ctx, watchTimeout)
	defer cancel()
	var (
		group sync.WaitGroup
		mutex sync.Mutex
	)
	report.Conditions = map[string][]alert.Condition{}
	for name, watch := range watches {
		group.Go(func() {
			conditions, err := watch(ctx)
			mutex.Lock()
			defer mutex.Unlock()
			switch {
			case err == nil:
				report.Conditions[name+suffix] = conditions
			case problem.OutageIn(err) != nil: // A missing service has an alert of its own.
				report.Failed = append(report.Failed, name+suffix)
			default:
				report.Failed = append(report.Failed, name+suffix)
				failures = errors.Join(failures, fmt.Errorf("watch %s: %w", name, err))
			}
		})
	}
	group.Wait()
	return report, failures
}

// watchPlatform runs the watches that every node shares, records their report and notifies the recipients. It does
// nothing unless this node acquires the round.
func (s *Service) watchPlatform(ctx context.Context, early bool) error {
	token, err := s.acquireRound(ctx, early)
	if errors.Is(err, lease.ErrUnavailable) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("acquire the round: %w", err)
	}
	watches := map[string]alert.Watch{schedulerWatch: s.deps.Scheduler}
	maps.Copy(watches, s.deps.Watches)
	report, failures := runWatches(ctx, watches, "")
	var ping bool
	err = s.write(ctx, func(tx *db.Tx, round store.Round) error {
		if !round.Lease.HeldBy(token) {
			return lease.ErrLost
		}
		now := s.now()
		ping = s.pingIsDue(report, round, now)
		if ping {
			round.PingedAt = now
		}
		round.Lease.Release(now.Add(roundInterval))
		if err := store.SaveRound(ctx, tx, round); err != nil {
			return err
		}
		return record(ctx, tx, report, now)
	})
	// This node stalled, and its report is out of date.
	if errors.Is(err, lease.ErrLost) {
		return failures
	}
	if err != nil {
		return errors.Join(failures, err)
	}
	err = s.notifyAll(ctx)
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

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
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
)

const (
	watchTimeout = 20 * time.Second
	// roundLease is how long the others wait for a node that dies in its round.
	roundLease     = 45 * time.Second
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
	mine, err := s.claim(ctx, early)
	if err != nil || mine == 0 {
		return err
	}
	watches := map[string]alert.Watch{schedulerWatch: s.deps.Scheduler}
	maps.Copy(watches, s.deps.Watches)
	t, failures := ask(ctx, watches, "")
	var overtaken, ping bool
	err = s.write(ctx, func(tx *db.Tx, round store.Round) error {
		if overtaken = round.ID != mine; overtaken { // This node stalled, and what it saw is out of date.
			return nil
		}
		now := s.now()
		if ping = s.pingIsDue(t, round, now); ping {
			round.PingedAt = now
		}
		round.DueAt = now.Add(roundEvery)
		if err := store.SaveRound(ctx, tx, round); err != nil {
			return err
		}
		return record(ctx, tx, t, now)
	})
	if err != nil || overtaken {
		return errors.Join(failures, err)
	}
	err = s.tellAll(ctx)
	if ping {
		s.ping(ctx)
	}
	return errors.Join(failures, err)
}

// claim begins a round, or returns 0 if none is due.
func (s *Service) claim(ctx context.Context, early bool) (mine ident.ID, err error) {
	err = s.write(ctx, func(tx *db.Tx, round store.Round) error {
		now := s.now()
		if mine = 0; now.Before(round.DueAt) && !early {
			return nil
		}
		mine = ident.New()
		round.ID, round.DueAt = mine, now.Add(roundLease)
		return store.SaveRound(ctx, tx, round)
	})
	return mine, err
}

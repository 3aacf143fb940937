package campaign

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/lease"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

const (
	launchPollInterval    = 250 * time.Millisecond
	maxConcurrentLaunches = 8
	renewalsPerLease      = 5
)

// runLaunches prepares every campaign that is due. That also recovers from crashes, because a launch whose lease has
// expired is due again.
func (s *Service) runLaunches(ctx context.Context) {
	var launches sync.WaitGroup
	defer launches.Wait()
	running := make(chan struct{}, maxConcurrentLaunches)
	loop.Run(ctx, s.deps.Log, "launches", launchPollInterval, s.launchDue, func(step context.Context) (bool, error) {
		if err := s.upgrade(step); err != nil {
			return false, err
		}
		due, err := store.Due(step, s.deps.DB, s.now())
		if err != nil {
			return false, err
		}
		var errs error
		for _, candidate := range due {
			if len(running) == cap(running) {
				break
			}
			ttl := s.deps.LaunchLease()
			c, held, err := s.acquireLaunch(trace.With(step, candidate.TraceID), candidate, ttl)
			if errors.Is(err, lease.ErrUnavailable) {
				continue
			}
			if err != nil {
				errs = errors.Join(errs, err)
				continue
			}
			running <- struct{}{}
			launches.Go(func() {
				s.runLaunch(trace.With(ctx, c.TraceID), c, held, ttl)
				<-running
				s.launchDue.Notify()
			})
		}
		return false, errs
	})
}

// acquireLaunch takes the lease on a due campaign, whose token names a new batch, and discards the previous holder's batch.
func (s *Service) acquireLaunch(ctx context.Context, due store.Campaign, ttl time.Duration) (c store.Campaign, held lease.Lease, err error) {
	c, _, err = s.update(ctx, due.Merchant, due.ID, func(e *edit) (err error) {
		held, err = store.LaunchLeases.Acquire(ctx, e.tx, e.now, ttl, e.Merchant, e.ID)
		if err != nil {
			return err
		}
		e.abortLaunch()
		e.Batch, e.DueAt = held.Token, e.now.Add(ttl) // update saves the whole row, including the lease's columns.
		return nil
	})
	return c, held, err
}

// runLaunch prepares a campaign's batch under its lease, and records the outcome unless the lease is lost.
func (s *Service) runLaunch(ctx context.Context, c store.Campaign, held lease.Lease, ttl time.Duration) {
	ctx, end := trace.Start(ctx, "launch")
	prepareErr := s.keepLease(ctx, held, ttl, func(ctx context.Context) error { return s.prepare(ctx, &c) })
	defer end(prepareErr)

	cleanup := context.WithoutCancel(ctx)
	ended, _, err := s.update(cleanup, c.Merchant, c.ID, func(e *edit) error {
		if err := held.Check(cleanup, e.tx); err != nil {
			return err
		}
		switch cause := problem.From(prepareErr); {
		case prepareErr == nil:
			e.Content, e.Confirmed = c.Content, c.Confirmed
			e.commitLaunch()
		case cause != nil && cause.Kind != problem.Unavailable:
			e.fail(cause)
		case ctx.Err() != nil: // This node is stopping, so the next node need not wait for the lease to expire.
			e.DueAt = e.now
		default:
			s.deps.Log.ErrorContext(ctx, "a launch failed, and will be made again", "campaign", c.ID, "error", prepareErr)
		}
		return nil
	})
	if err == nil {
		s.deps.Log.InfoContext(ctx, "launch ended", "merchant", c.Merchant, "campaign", c.ID, "batch", c.Batch, "state", ended.State)
	}
	if errors.Is(err, lease.ErrLost) || errors.Is(err, errNotFound) { // It was taken over, or cancelled and perhaps deleted.
		err = nil
	}
	if err := errors.Join(err, s.deps.Audiences.Release(cleanup, c.Merchant, c.Batch)); err != nil {
		s.deps.Log.ErrorContext(ctx, "ending a launch failed", "campaign", c.ID, "error", err)
	}
}

// keepLease runs work while renewing the lease of a launch or a preflight.
func (s *Service) keepLease(ctx context.Context, held lease.Lease, ttl time.Duration, work func(context.Context) error) error {
	renew := func(ctx context.Context) error { return held.Renew(ctx, s.deps.DB, s.now().Add(ttl)) }
	return lease.Keep(ctx, ttl/renewalsPerLease, renew, work)
}

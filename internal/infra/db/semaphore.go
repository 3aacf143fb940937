package db

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// semaphore admits as many holders as its capacity, in the order of arrival.
type semaphore chan struct{}

// acquire returns problem.ErrBusy at the deadline.
func (s semaphore) acquire(ctx context.Context, deadline time.Time) error {
	if s.tryAcquire() { // The usual case needs no timer.
		return nil
	}
	select {
	case s <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(time.Until(deadline)):
		return problem.ErrBusy
	}
}

func (s semaphore) tryAcquire() bool {
	select {
	case s <- struct{}{}:
		return true
	default:
		return false
	}
}

func (s semaphore) release() { <-s }

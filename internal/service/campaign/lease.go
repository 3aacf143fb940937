package campaign

import (
	"context"
	"errors"
	"sync"
	"time"
)

var errOvertaken = errors.New("the work was cancelled, or another node has taken it over")

// underLease runs work while it renews a lease. Once renew reports that the lease is lost, work is stopped and the
// result is errOvertaken.
func (s *Service) underLease(ctx context.Context, work func(context.Context) error, renew func(context.Context, time.Time) bool) error {
	working, stop := context.WithCancelCause(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for {
			lease := s.deps.LaunchLease()
			select {
			case <-working.Done():
				return
			case <-time.After(lease / 5):
			}
			if !renew(working, s.now().Add(lease)) {
				stop(errOvertaken)
			}
		}
	})
	err := work(working)
	stop(nil)
	renewing.Wait()
	if errors.Is(context.Cause(working), errOvertaken) {
		return errOvertaken
	}
	return err
}

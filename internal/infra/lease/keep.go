package lease

import (
	"context"
	"errors"
	"sync"
	"time"
)

// Keep runs work, and calls renew at every interval until work returns. No renewal is in progress once Keep has returned.
//
// If renew returns ErrLost, the context of work is cancelled, and an error from work is replaced by ErrLost. Other errors
// from renew are ignored, because a lease that expires only costs time when every write checks the token. Work whose
// effects are not fenced should have renew return ErrLost for those too.
func Keep(ctx context.Context, interval time.Duration, renew, work func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	var renewing sync.WaitGroup
	defer renewing.Wait()
	defer cancel(nil)
	renewing.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(interval):
			}
			if errors.Is(renew(ctx), ErrLost) {
				cancel(ErrLost)
				return
			}
		}
	})
	err := work(ctx)
	if err != nil && errors.Is(context.Cause(ctx), ErrLost) {
		return ErrLost
	}
	return err
}

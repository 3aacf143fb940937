package session

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

// Check uses the running connection if there is one, since a provider may allow only one bind at a time.
func (s *sender) Check(ctx context.Context) provider.Result {
	if failure := s.check(ctx); failure != "" {
		return provider.Result{Outcome: provider.NotTaken, Code: failure}
	}
	return provider.Result{Outcome: provider.Accepted}
}

func (s *sender) check(ctx context.Context) (failure string) {
	ctx, cancel := context.WithTimeout(ctx, ioTimeout)
	defer cancel()
	if s.isRunning() {
		if c, _ := s.acquireConn(ctx); c != nil {
			defer c.users.Done()
			if _, callErr := c.call(ctx, PDU{Command: c.dialect.EnquireLink}); callErr != nil {
				return callErr.Code
			}
			return ""
		}
	}
	c, failure := s.connect(ctx)
	if c != nil { // What the provider delivers meanwhile is not acknowledged, and so is delivered again.
		defer c.finish()
		ctx, cancel := context.WithTimeout(ctx, unbindTimeout)
		defer cancel()
		_, _ = c.call(ctx, PDU{Command: c.dialect.Unbind})
	}
	return failure
}

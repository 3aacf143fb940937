package session

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

// Check uses the running connection if there is one, since a provider may allow only one bind at a time.
func (l *link) Check(ctx context.Context) provider.Result {
	if failure := l.check(ctx); failure != "" {
		return provider.Result{Outcome: provider.NotTaken, Code: failure}
	}
	return provider.Result{Outcome: provider.Accepted}
}

func (l *link) check(ctx context.Context) (failure string) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if l.runs() {
		if c, _ := l.borrow(ctx); c != nil {
			defer c.users.Done()
			if _, fault := c.call(ctx, Frame{Command: c.dialect.Ping}); fault != nil {
				return fault.Code
			}
			return ""
		}
	}
	c, failure := l.connect(ctx)
	if c != nil { // What the provider delivers meanwhile is not acknowledged, and so is delivered again.
		defer c.finish()
		ctx, cancel := context.WithTimeout(ctx, longestFarewell)
		defer cancel()
		_, _ = c.call(ctx, Frame{Command: c.dialect.Logout})
	}
	return failure
}

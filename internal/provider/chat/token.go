package chat

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// tokenResponse is a service's response to a request for a token.
type tokenResponse struct {
	Token   string `json:"access_token"`
	Seconds int32  `json:"expires_in"`
}

// tokenFailure says why there is no token. Whatever the cause, no message was written.
type tokenFailure struct {
	code       string
	retryAfter time.Duration
}

func (r *tokenFailure) result() provider.Result {
	return provider.Result{Outcome: provider.NotTaken, Code: r.code}
}

type accessToken struct {
	text    string
	renewAt time.Time
}

// tokenCache fetches one token for all callers, since the services block an app that asks often.
type tokenCache struct {
	fetch    func(context.Context) (tokenResponse, *tokenFailure)
	fetching *semaphore.Weighted // Unlike a mutex, it stops waiting at the caller's deadline.
	current  atomic.Pointer[accessToken]
}

func newTokenCache(fetch func(context.Context) (tokenResponse, *tokenFailure)) *tokenCache {
	return &tokenCache{fetch: fetch, fetching: semaphore.NewWeighted(1)}
}

func (c *tokenCache) get(ctx context.Context, now time.Time) (*accessToken, *tokenFailure) {
	if err := c.fetching.Acquire(ctx, 1); err != nil {
		return nil, &tokenFailure{code: egress.CodeOf(err)}
	}
	defer c.fetching.Release(1)
	if token := c.current.Load(); token != nil && now.Before(token.renewAt) {
		return token, nil
	}
	granted, failure := c.fetch(ctx)
	if failure != nil {
		return nil, failure
	}
	ttl := time.Duration(granted.Seconds) * time.Second
	token := &accessToken{text: granted.Token, renewAt: now.Add(ttl - ttl/10)}
	c.current.Store(token)
	return token, nil
}

// invalidate forgets a stale token. It keeps a newer one that another call has fetched meanwhile.
func (c *tokenCache) invalidate(stale *accessToken) { c.current.CompareAndSwap(stale, nil) }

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
type grant struct {
	Token   string `json:"access_token"`
	Seconds int32  `json:"expires_in"`
}

// tokenFailure says why there is no token. Whatever the cause, no message was written.
type refusal struct {
	code       string
	retryAfter time.Duration
}

func (r *refusal) result() provider.Result {
	return provider.Result{Outcome: provider.NotTaken, Code: r.code}
}

type accessToken struct {
	text    string
	renewAt time.Time
}

// tokenCache fetches one token for all callers, since the services block an app that asks often.
type tokenCache struct {
	fetch   func(context.Context) (grant, *refusal)
	turn    *semaphore.Weighted // Unlike a mutex, it stops waiting at the caller's deadline.
	current atomic.Pointer[accessToken]
}

func newTokenCache(fetch func(context.Context) (grant, *refusal)) *tokenCache {
	return &tokenCache{fetch: fetch, turn: semaphore.NewWeighted(1)}
}

func (c *tokenCache) get(ctx context.Context, now time.Time) (*accessToken, *refusal) {
	if err := c.turn.Acquire(ctx, 1); err != nil {
		return nil, &refusal{code: egress.CodeOf(err)}
	}
	defer c.turn.Release(1)
	if token := c.current.Load(); token != nil && now.Before(token.renewAt) {
		return token, nil
	}
	granted, refused := c.fetch(ctx)
	if refused != nil {
		return nil, refused
	}
	life := time.Duration(granted.Seconds) * time.Second
	token := &accessToken{text: granted.Token, renewAt: now.Add(life - life/10)}
	c.current.Store(token)
	return token, nil
}

// invalidate forgets a stale token. It keeps a newer one that another call has fetched meanwhile.
func (c *tokenCache) drop(stale *accessToken) { c.current.CompareAndSwap(stale, nil) }

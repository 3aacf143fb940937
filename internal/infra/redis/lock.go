package redis

import (
	"context"
	"errors"
	"time"

	"github.com/go-redsync/redsync/v4"
	pool "github.com/go-redsync/redsync/v4/redis/goredis/v9"
	goredis "github.com/redis/go-redis/v9"

	"github.com/hongyan-sms/hongyan/internal/infra/lock"
)

type locker struct{ client *Client }

// Locker returns locks that all nodes share.
func (c *Client) Locker() lock.Locker { return locker{c} }

func (l locker) Take(ctx context.Context, name, holder string, ttl time.Duration) error {
	return l.act(ctx, name, holder, ttl, func(m *redsync.Mutex, ctx context.Context) (bool, error) {
		err := m.TryLockContext(ctx)
		return err == nil, err
	})
}

func (l locker) Extend(ctx context.Context, name, holder string, ttl time.Duration) error {
	return l.act(ctx, name, holder, ttl, (*redsync.Mutex).ExtendContext)
}

func (l locker) Release(ctx context.Context, name, holder string) error {
	if err := l.act(ctx, name, holder, 0, (*redsync.Mutex).UnlockContext); !errors.Is(err, lock.ErrTaken) {
		return err
	}
	return nil
}

func (l locker) act(ctx context.Context, name, holder string, ttl time.Duration, action func(*redsync.Mutex, context.Context) (bool, error)) error {
	done, err := call(ctx, l.client, l.client.timeout, func(ctx context.Context, r *goredis.Client) (bool, error) {
		mutex := redsync.New(pool.NewPool(r)).NewMutex(l.client.prefix+"lock:"+name,
			redsync.WithExpiry(ttl), redsync.WithTimeoutFactor(1), redsync.WithSetNXOnExtend(),
			redsync.WithValue(holder), redsync.WithGenValueFunc(func() (string, error) { return holder, nil }))
		done, err := action(mutex, ctx)
		if _, broken := errors.AsType[*redsync.RedisError](err); broken {
			return false, err
		}
		return done, nil
	})
	if err == nil && !done {
		return lock.ErrTaken
	}
	return err
}

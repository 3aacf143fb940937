// Package redis keeps in Redis what nodes share and can afford to lose: cached copies, Bloom filters, rate windows and
// locks.
//
// The first call that fails opens a breaker, and every later one fails at once. Only a probe in the background closes it,
// so no request waits for a server that is known to be down.
package redis

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

const (
	probeInterval = 500 * time.Millisecond
	startTimeout  = 3 * time.Second
)

var errDown = errors.New("no Redis server answers")

// Client uses the first of its servers that takes writes.
type Client struct {
	config
	log *slog.Logger

	// live is nil while the breaker is open.
	live    atomic.Pointer[server]
	stop    context.CancelFunc
	probing sync.WaitGroup
}

// Open connects to a URL: see parse.
func Open(ctx context.Context, url string, log *slog.Logger) (*Client, error) {
	parsed, err := parse(url)
	if err != nil {
		return nil, err
	}
	c := &Client{config: parsed, log: log}
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	c.stop = stop
	first, err := c.probe(ctx, max(c.timeout, startTimeout))
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	c.live.Store(first)
	c.probing.Go(func() { c.keepProbing(background) })
	return c, nil
}

func (c *Client) keepProbing(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(probeInterval):
		}
		found, err := c.probe(ctx, c.timeout)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			c.trip(c.live.Load(), err)
			continue
		}
		if previous := c.live.Swap(found); previous != found {
			c.log.Info("Redis answers", "address", found.address)
		}
	}
}

// probe always begins with the first server, so that all nodes come to use the same one.
func (c *Client) probe(ctx context.Context, timeout time.Duration) (_ *server, failures error) {
	for _, s := range c.servers {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		err := s.client.Set(ctx, c.prefix+"probe", "", time.Minute).Err() // A replica, or a server whose memory is full, takes no write.
		cancel()
		if err == nil {
			return s, nil
		}
		failures = errors.Join(failures, fmt.Errorf("%s: %w", s.address, err))
	}
	return nil, failures
}

func (c *Client) trip(s *server, cause error) {
	if s != nil && c.live.CompareAndSwap(s, nil) {
		c.log.Warn("Redis does not answer, and the node goes on without it", "address", s.address, "error", cause)
	}
}

// call ignores the end of ctx, so that a caller who hangs up neither opens the breaker nor leaves a claim behind.
func call[T any](ctx context.Context, c *Client, timeout time.Duration, command func(context.Context, *goredis.Client) (T, error)) (zero T, _ error) {
	s := c.live.Load()
	if s == nil {
		return zero, errDown
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	answer, err := command(ctx, s.client)
	if err != nil && !errors.Is(err, goredis.Nil) {
		c.trip(s, err)
		return zero, fmt.Errorf("redis at %s: %w", s.address, err)
	}
	return answer, nil
}

// run returns the numbers that a script answers with.
func (c *Client) run(ctx context.Context, timeout time.Duration, script *goredis.Script, keys []string, args ...any) ([]int64, error) {
	return call(ctx, c, timeout, func(ctx context.Context, r *goredis.Client) ([]int64, error) {
		return script.Run(ctx, r, keys, args...).Int64Slice()
	})
}

func (c *Client) delete(ctx context.Context, keys []string) error {
	_, err := call(ctx, c, c.timeout, func(ctx context.Context, r *goredis.Client) (int64, error) { return r.Del(ctx, keys...).Result() })
	return err
}

// Ping fails while the breaker is open.
func (c *Client) Ping(context.Context) error {
	if c.live.Load() == nil {
		return errDown
	}
	return nil
}

// Close stops the probe, and closes the connections.
func (c *Client) Close() (err error) {
	c.stop()
	c.probing.Wait()
	c.live.Store(nil)
	for _, s := range c.servers {
		err = errors.Join(err, s.client.Close())
	}
	return err
}

package redis

import (
	"context"
	"crypto/rand"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

const (
	noticeTTL = 5 * time.Second
	// A large filter gets the time that it takes to send at 80 Mbit/s.
	timePerByte = 100 * time.Nanosecond
)

var fill = goredis.NewScript(`
	if redis.call('GET', KEYS[2]) == ARGV[1] then
		redis.call('DEL', KEYS[2])
		if #ARGV[2] > 0 then redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3]) end
	end
	return {}`)

func (c *Client) claimOn(key string) string { return c.prefix + "claim:" + key }

// Announce implements cache.Shared.
func (c *Client) Announce(ctx context.Context, scope string) error {
	_, err := call(ctx, c, c.timeout, func(ctx context.Context, r *goredis.Client) (string, error) {
		return r.Set(ctx, c.prefix+"notice:"+scope, rand.Text(), noticeTTL).Result()
	})
	return err
}

// Notice implements cache.Shared.
func (c *Client) Notice(ctx context.Context, scope string) (string, error) {
	notice, err := c.Get(ctx, "notice:"+scope)
	return string(notice), err
}

// Get implements cache.Shared.
func (c *Client) Get(ctx context.Context, key string) ([]byte, error) {
	return call(ctx, c, c.timeout, func(ctx context.Context, r *goredis.Client) ([]byte, error) { return r.Get(ctx, c.prefix+key).Bytes() })
}

// Claim implements cache.Shared.
func (c *Client) Claim(ctx context.Context, key string, ttl time.Duration) (string, error) {
	claim := rand.Text()
	won, err := call(ctx, c, c.timeout, func(ctx context.Context, r *goredis.Client) (bool, error) {
		return r.SetNX(ctx, c.claimOn(key), claim, ttl).Result()
	})
	if !won {
		return "", err
	}
	return claim, nil
}

// Fill implements cache.Shared.
func (c *Client) Fill(ctx context.Context, key, claim string, value []byte, ttl time.Duration) error {
	timeout := c.timeout + time.Duration(len(value))*timePerByte
	_, err := c.run(ctx, timeout, fill, []string{c.prefix + key, c.claimOn(key)}, claim, value, max(1, ttl.Milliseconds()))
	return err
}

// Drop implements cache.Shared.
func (c *Client) Drop(ctx context.Context, keys ...string) error {
	var prefixed []string
	for _, key := range keys {
		prefixed = append(prefixed, c.prefix+key, c.claimOn(key))
	}
	return c.delete(ctx, prefixed)
}

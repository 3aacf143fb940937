// Package nacos keeps the registry of nodes in Nacos 2.x or 3.x, and reads a data ID, over the HTTP API. Its errors quote
// neither the URL nor an answer, since both hold secrets.
package nacos

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"
)

const (
	serverTimeout = 5 * time.Second
	// A token that is refused sooner than this lacks a permission, which a new token would lack too.
	minTokenAge = 5 * time.Second
)

// Client talks to one server of a cluster, and moves to the next when that fails.
type Client struct {
	target
	http  *http.Client
	clock func() time.Time

	current atomic.Int64
	session atomic.Pointer[session]
}

// Open reads a URL such as http://user:password@a:8848,b:8848?namespace=prod. It makes no connection.
func Open(url string, clock func() time.Time) (*Client, error) {
	parsed, err := parse(url)
	if err != nil {
		return nil, err
	}
	return &Client{target: parsed, clock: clock, http: &http.Client{
		Transport:     &http.Transport{IdleConnTimeout: 15 * time.Second, MaxIdleConnsPerHost: 4, TLSClientConfig: parsed.tls},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// Ping reports whether a server answers, and lets the user read.
func (c *Client) Ping(ctx context.Context) error {
	_, err := c.instances(ctx, ephemeral)
	return err
}

// Close releases the connections.
func (c *Client) Close() error {
	c.http.CloseIdleConnections()
	return nil
}

// Config returns the content of the data ID, if that exists.
func (c *Client) Config(ctx context.Context) (content string, found bool, err error) {
	err = c.do(ctx, func(ctx context.Context, s *session) error {
		body, err := s.call(ctx, http.MethodGet, s.config, s.configKey(c.Location))
		if err == nil {
			content, err = s.content(body)
		}
		if refused, ok := errors.AsType[serverError](err); ok && s.absent(refused) {
			return nil
		}
		found = err == nil
		return err
	})
	return content, found, err
}

// do runs work, which must be safe to repeat, on each server in turn until one does it.
func (c *Client) do(ctx context.Context, work func(context.Context, *session) error) (failures error) {
	first := c.current.Load()
	for turn := first; turn < first+int64(len(c.servers)); turn++ {
		at := int(turn % int64(len(c.servers)))
		err := c.doOn(ctx, at, work)
		if err == nil {
			return nil
		}
		failures = errors.Join(failures, fmt.Errorf("%s: %w", c.servers[at].Host, err))
		if denied(err) { // The servers share their users.
			break
		}
		c.session.Store(nil)                   // The server may come back as another version.
		c.current.CompareAndSwap(turn, turn+1) // Even when time is up, so that a server that hangs costs only this call.
		if ctx.Err() != nil {
			break
		}
	}
	return failures
}

func (c *Client) doOn(ctx context.Context, server int, work func(context.Context, *session) error) error {
	ctx, cancel := context.WithTimeout(ctx, serverTimeout)
	defer cancel()
	if s := c.session.Load(); s != nil && s.server == c.servers[server] && !s.expiring(c.clock()) {
		if err := work(ctx, s); !denied(err) || c.clock().Sub(s.since) < minTokenAge {
			return err
		}
	}
	s, err := c.connect(ctx, c.servers[server])
	if err != nil {
		return err
	}
	c.session.Store(s)
	return work(ctx, s)
}

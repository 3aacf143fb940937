package session

import (
	"context"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

const (
	minReconnectDelay, maxReconnectDelay = time.Second, 30 * time.Second
	// A connection that lasted this long is replaced without a delay.
	stableAfter = time.Minute
	bindTimeout = 10 * time.Second
)

// sender is a channel's sender. It outlives its connections.
type sender struct {
	protocol    Protocol
	description provider.Description
	keepAlive   time.Duration
	dial        func(context.Context) (net.Conn, error)
	references  atomic.Uint32
	pacer       *pacer
	// malformed holds a token for each unreadable PDU that is still to be counted.
	malformed chan struct{}
	// runMutex makes a second Run wait until the first has unbound.
	runMutex sync.Mutex

	mutex   sync.Mutex
	running bool
	current *conn
	failure string
	// attempt is closed when the attempt to connect is over. It is nil if none is under way or about to be.
	attempt chan struct{}
}

func newSender(protocol Protocol, description provider.Description, keepAlive time.Duration, dial func(context.Context) (net.Conn, error)) *sender {
	s := &sender{
		protocol: protocol, description: description, keepAlive: keepAlive, dial: dial, pacer: newPacer(description.InFlightLimit),
		malformed: make(chan struct{}, queueSize), attempt: make(chan struct{}),
	}
	s.references.Store(rand.Uint32()) //nolint:gosec // It only keeps nodes from using the same references.
	return s
}

func (s *sender) Describe() provider.Description {
	description := s.description
	description.RateLimit = s.pacer.dispatchRate()
	return description
}

func (s *sender) Run(ctx context.Context, inbox provider.Inbox) {
	s.runMutex.Lock()
	defer s.runMutex.Unlock()
	var counting sync.WaitGroup
	defer counting.Wait()
	counting.Go(func() { s.countMalformed(ctx, inbox) })
	defer s.setState(nil, codeStopped, false)

	var pause time.Duration
	for ctx.Err() == nil {
		s.beginAttempt()
		c, failure := s.connect(ctx)
		s.setState(c, failure, true)
		if c == nil {
			pause = max(pause, minReconnectDelay)
		} else {
			since := time.Now()
			c.serve(ctx, inbox, s.keepAlive, func(why string) { s.setState(nil, why, true) })
			if time.Since(since) >= stableAfter {
				pause = 0
			}
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause + rand.N(pause/4+1)): //nolint:gosec // It is only jitter.
		}
		pause = min(max(2*pause, minReconnectDelay), maxReconnectDelay)
	}
}

func (s *sender) countMalformed(ctx context.Context, inbox provider.Inbox) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.malformed:
			inbox.CountMalformed(ctx)
		}
	}
}

// connect returns a bound connection, or a failure code.
func (s *sender) connect(ctx context.Context) (c *conn, failure string) {
	for _, bindRequest := range s.protocol.BindRequests() {
		c, failure = s.bind(ctx, bindRequest)
		if failure != BadCredentials {
			break
		}
	}
	return c, failure
}

func (s *sender) bind(ctx context.Context, bindRequest PDU) (c *conn, failure string) {
	socket, err := s.dial(ctx)
	if err != nil {
		return nil, egress.CodeOf(err)
	}
	c = newConn(socket, s.protocol, s.description.InFlightLimit, s.malformed)
	ctx, cancel := context.WithTimeout(ctx, bindTimeout)
	defer cancel()
	response, callErr := c.call(ctx, bindRequest)
	if callErr != nil {
		failure = callErr.Code
	} else {
		failure = s.protocol.ParseBindResponse(response)
		if failure == provider.Unreadable {
			c.countMalformed()
		}
	}
	if failure != "" {
		c.finish()
		return nil, failure
	}
	return c, ""
}

func (s *sender) FailureCode() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.failure
}

func (s *sender) isRunning() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.running
}

func (s *sender) beginAttempt() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.running = true
	if s.attempt == nil {
		s.attempt = make(chan struct{})
	}
}

// setState records the current connection or why there is none, and wakes the callers that wait for an attempt.
func (s *sender) setState(current *conn, failure string, running bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.attempt != nil {
		close(s.attempt)
	}
	s.attempt = nil
	s.current = current
	s.failure = failure
	s.running = running
}

// acquireConn returns the current connection, after any attempt that is under way. The connection does not unbind until
// the caller calls users.Done.
func (s *sender) acquireConn(ctx context.Context) (c *conn, failure string) {
	s.mutex.Lock()
	attempt := s.attempt
	s.mutex.Unlock()
	if attempt != nil {
		select {
		case <-attempt:
		case <-ctx.Done():
			return nil, codeStopped
		}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.current != nil {
		s.current.users.Add(1)
	}
	return s.current, s.failure
}

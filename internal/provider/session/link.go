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
	shortestPause, longestPause = time.Second, 30 * time.Second
	// A connection that lasted this long is replaced without a delay.
	steady       = time.Minute
	longestLogin = 10 * time.Second
)

// sender is a channel's sender. It outlives its connections.
type link struct {
	protocol    Protocol
	description provider.Description
	keepAlive   time.Duration
	dial        func(context.Context) (net.Conn, error)
	references  atomic.Uint32
	pace        *pace
	// malformed holds a token for each unreadable PDU that is still to be counted.
	malformed chan struct{}
	// runMutex makes a second Run wait until the first has unbound.
	turn sync.Mutex

	mutex   sync.Mutex
	running bool
	current *conn
	failure string
	// attempt is closed when the attempt to connect is over. It is nil if none is under way or about to be.
	attempt chan struct{}
}

func newLink(protocol Protocol, description provider.Description, keepAlive time.Duration, dial func(context.Context) (net.Conn, error)) *link {
	l := &link{
		protocol: protocol, description: description, keepAlive: keepAlive, dial: dial, pace: newPace(description.MostInFlight),
		malformed: make(chan struct{}, backlog), attempt: make(chan struct{}),
	}
	l.references.Store(rand.Uint32()) //nolint:gosec // It only keeps nodes from using the same references.
	return l
}

func (l *link) Describe() provider.Description {
	description := l.description
	description.MostPerSecond = l.pace.wanted()
	return description
}

func (l *link) Run(ctx context.Context, inbox provider.Inbox) {
	l.turn.Lock()
	defer l.turn.Unlock()
	var counting sync.WaitGroup
	defer counting.Wait()
	counting.Go(func() { l.countMalformed(ctx, inbox) })
	defer l.settle(nil, codeStopped, false)

	var pause time.Duration
	for ctx.Err() == nil {
		l.expect()
		c, failure := l.connect(ctx)
		l.settle(c, failure, true)
		if c == nil {
			pause = max(pause, shortestPause)
		} else {
			since := time.Now()
			c.serve(ctx, inbox, l.keepAlive, func(why string) { l.settle(nil, why, true) })
			if time.Since(since) >= steady {
				pause = 0
			}
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause + rand.N(pause/4+1)): //nolint:gosec // It is only jitter.
		}
		pause = min(max(2*pause, shortestPause), longestPause)
	}
}

func (l *link) countMalformed(ctx context.Context, inbox provider.Inbox) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-l.malformed:
			inbox.Malformed(ctx)
		}
	}
}

// connect returns a bound connection, or a failure code.
func (l *link) connect(ctx context.Context) (c *conn, failure string) {
	for _, login := range l.protocol.Logins() {
		c, failure = l.logIn(ctx, login)
		if failure != BadCredentials {
			break
		}
	}
	return c, failure
}

func (l *link) logIn(ctx context.Context, login Frame) (c *conn, failure string) {
	socket, err := l.dial(ctx)
	if err != nil {
		return nil, egress.CodeOf(err)
	}
	c = newConn(socket, l.protocol, l.description.MostInFlight, l.malformed)
	ctx, cancel := context.WithTimeout(ctx, longestLogin)
	defer cancel()
	answer, fault := c.call(ctx, login)
	if fault != nil {
		failure = fault.Code
	} else {
		failure = l.protocol.LoginFault(answer)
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

func (l *link) Fault() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.failure
}

func (l *link) runs() bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.running
}

func (l *link) expect() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.running = true
	if l.attempt == nil {
		l.attempt = make(chan struct{})
	}
}

// setState records the current connection or why there is none, and wakes the callers that wait for an attempt.
func (l *link) settle(current *conn, failure string, running bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.attempt != nil {
		close(l.attempt)
	}
	l.attempt = nil
	l.current = current
	l.failure = failure
	l.running = running
}

// acquireConn returns the current connection, after any attempt that is under way. The connection does not unbind until
// the caller calls users.Done.
func (l *link) borrow(ctx context.Context) (c *conn, failure string) {
	l.mutex.Lock()
	attempt := l.attempt
	l.mutex.Unlock()
	if attempt != nil {
		select {
		case <-attempt:
		case <-ctx.Done():
			return nil, codeStopped
		}
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.current != nil {
		l.current.users.Add(1)
	}
	return l.current, l.failure
}

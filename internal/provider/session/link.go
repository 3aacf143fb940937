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
	// A connection that lasted this long is made again without a pause.
	steady       = time.Minute
	longestLogin = 10 * time.Second
)

// link is a channel's sender. It outlives its connections.
type link struct {
	protocol    Protocol
	description provider.Description
	keepAlive   time.Duration
	dial        func(context.Context) (net.Conn, error)
	references  atomic.Uint32
	pace        *pace
	// malformed holds a token for each frame that is still to be counted.
	malformed chan struct{}
	// turn has a second Run wait for the first to log out.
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
	l.references.Store(rand.Uint32()) //nolint:gosec // It only keeps nodes out of step.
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
		case <-time.After(pause + rand.N(pause/4+1)): //nolint:gosec // It only keeps nodes out of step.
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

// connect returns a connection that has logged in, or the code of why there is none.
func (l *link) connect(ctx context.Context) (c *conn, failure string) {
	for _, login := range l.protocol.Logins() {
		if c, failure = l.logIn(ctx, login); failure != BadCredentials {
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
	} else if failure = l.protocol.LoginFault(answer); failure == provider.Unreadable {
		c.countMalformed()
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
	if l.running = true; l.attempt == nil {
		l.attempt = make(chan struct{})
	}
}

func (l *link) settle(current *conn, failure string, running bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.attempt != nil {
		close(l.attempt)
	}
	l.current, l.failure, l.running, l.attempt = current, failure, running, nil
}

// borrow waits for an attempt that is under way. A connection that it returns does not log out until users.Done.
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

package session

import (
	"bufio"
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

const (
	// ioTimeout is how long a provider has to read or respond, and the inbox to store.
	patience        = 30 * time.Second
	longestFarewell = 5 * time.Second
	// queueSize bounds each queue behind the reader. It is larger than any usual window of a provider.
	backlog = 1024
)

// conn is one connection. Its reader waits for nothing but the socket, and leaves all else to queues.
type conn struct {
	socket   net.Conn
	protocol Protocol
	dialect  Dialect
	// open ends with the connection. The text of its cause is the failure code.
	open  context.Context
	close context.CancelCauseFunc

	window, writing     chan struct{}
	malformed           chan<- struct{}
	deliveries, answers chan Frame
	// unbindRequests carries the provider's unbind, or nil if the provider reports that the session is not bound.
	dismissed chan *Frame
	// closing is closed when no more work may begin.
	leaving        chan struct{}
	heard          atomic.Bool
	users, workers sync.WaitGroup

	mutex    sync.Mutex
	sequence uint32
	calls    map[uint32]*call
}

func newConn(socket net.Conn, protocol Protocol, window int, malformed chan<- struct{}) *conn {
	c := &conn{
		socket: socket, protocol: protocol, dialect: protocol.Dialect(), malformed: malformed, calls: map[uint32]*call{},
		window: make(chan struct{}, window), writing: make(chan struct{}, 1), leaving: make(chan struct{}),
		deliveries: make(chan Frame, backlog), answers: make(chan Frame, backlog), dismissed: make(chan *Frame, 1),
	}
	c.open, c.close = context.WithCancelCause(context.Background())
	c.workers.Go(c.read)
	c.workers.Go(c.writeAnswers)
	return c
}

func (c *conn) drop(code string) {
	c.close(errors.New(code))
	_ = c.socket.Close()
}

func (c *conn) whyDropped() string { return context.Cause(c.open).Error() }

func (c *conn) finish() {
	c.drop(codeLost)
	c.workers.Wait()
}

// serve runs the connection until it ends. Before closing it calls withdraw, after which nobody may acquire the
// connection.
func (c *conn) serve(ctx context.Context, inbox provider.Inbox, keepAlive time.Duration, withdraw func(why string)) {
	defer c.finish()
	c.users.Go(func() { c.receive(context.WithoutCancel(ctx), inbox) })
	c.workers.Go(func() { c.keepAlive(keepAlive) })
	var request *Frame
	select {
	case <-ctx.Done():
		withdraw(codeStopped)
	case request = <-c.dismissed:
		withdraw(LoggedOut)
	case <-c.open.Done():
		withdraw(c.whyDropped())
	}
	close(c.leaving)
	defer time.AfterFunc(longestFarewell, func() { c.drop(codeLost) }).Stop()
	c.users.Wait()
	if request != nil {
		c.write(request.Answer(0, nil))
	} else {
		_, _ = c.call(c.open, Frame{Command: c.dialect.Logout})
	}
}

func (c *conn) read() {
	stream := bufio.NewReader(c.socket)
	for {
		frame, err := c.dialect.Read(stream)
		if errors.Is(err, ErrLength) {
			c.countMalformed()
			c.drop(provider.Unreadable)
		}
		if err != nil {
			c.drop(codeLost)
			return
		}
		c.heard.Store(true)
		switch {
		case frame.Command&Response != 0:
			c.answered(frame)
		case frame.Command == c.dialect.Deliver:
			if !offer(c.deliveries, frame) {
				c.answer(frame, Later)
			}
		case frame.Command == c.dialect.Ping:
			c.answer(frame, Done)
		case frame.Command == c.dialect.Logout:
			offer(c.dismissed, &frame)
		default:
			c.countMalformed()
			c.answer(frame, Unsupported)
		}
	}
}

func (c *conn) keepAlive(interval time.Duration) {
	for {
		select {
		case <-c.open.Done():
			return
		case <-time.After(interval):
		}
		c.heard.Store(false)
		ctx, cancel := context.WithTimeout(c.open, patience)
		_, _ = c.call(ctx, Frame{Command: c.dialect.Ping})
		cancel()
		if !c.heard.Load() {
			c.drop(codeTimeout)
		}
	}
}

func (c *conn) countMalformed() { offer(c.malformed, struct{}{}) }

func offer[T any](queue chan<- T, item T) (taken bool) {
	select {
	case queue <- item:
		return true
	default:
		return false
	}
}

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
	ioTimeout     = 30 * time.Second
	unbindTimeout = 5 * time.Second
	// queueSize bounds each queue behind the reader. It is larger than any usual window of a provider.
	queueSize = 1024
)

// conn is one connection. Its reader waits for nothing but the socket, and leaves all else to queues.
type conn struct {
	socket   net.Conn
	protocol Protocol
	dialect  Dialect
	// open ends with the connection. The text of its cause is the failure code.
	open  context.Context
	close context.CancelCauseFunc

	window, writing       chan struct{}
	malformed             chan<- struct{}
	deliveries, responses chan PDU
	// unbindRequests carries the provider's unbind, or nil if the provider reports that the session is not bound.
	unbindRequests chan *PDU
	// closing is closed when no more work may begin.
	closing        chan struct{}
	received       atomic.Bool
	users, workers sync.WaitGroup

	mutex    sync.Mutex
	sequence uint32
	pending  map[uint32]*pendingRequest
}

func newConn(socket net.Conn, protocol Protocol, window int, malformed chan<- struct{}) *conn {
	c := &conn{
		socket: socket, protocol: protocol, dialect: protocol.Dialect(), malformed: malformed, pending: map[uint32]*pendingRequest{},
		window: make(chan struct{}, window), writing: make(chan struct{}, 1), closing: make(chan struct{}),
		deliveries: make(chan PDU, queueSize), responses: make(chan PDU, queueSize), unbindRequests: make(chan *PDU, 1),
	}
	c.open, c.close = context.WithCancelCause(context.Background())
	c.workers.Go(c.read)
	c.workers.Go(c.writeResponses)
	return c
}

func (c *conn) drop(code string) {
	c.close(errors.New(code))
	_ = c.socket.Close()
}

func (c *conn) closeCode() string { return context.Cause(c.open).Error() }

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
	var request *PDU
	select {
	case <-ctx.Done():
		withdraw(codeStopped)
	case request = <-c.unbindRequests:
		withdraw(Unbound)
	case <-c.open.Done():
		withdraw(c.closeCode())
	}
	close(c.closing)
	defer time.AfterFunc(unbindTimeout, func() { c.drop(codeLost) }).Stop()
	c.users.Wait()
	if request != nil {
		c.write(request.Response(0, nil))
	} else {
		_, _ = c.call(c.open, PDU{Command: c.dialect.Unbind})
	}
}

func (c *conn) read() {
	stream := bufio.NewReader(c.socket)
	for {
		pdu, err := c.dialect.Read(stream)
		if errors.Is(err, ErrLength) {
			c.countMalformed()
			c.drop(provider.Unreadable)
		}
		if err != nil {
			c.drop(codeLost)
			return
		}
		c.received.Store(true)
		switch {
		case pdu.Command&ResponseBit != 0:
			c.handleResponse(pdu)
		case pdu.Command == c.dialect.Deliver:
			if !trySend(c.deliveries, pdu) {
				c.respond(pdu, AckRetry)
			}
		case pdu.Command == c.dialect.EnquireLink:
			c.respond(pdu, AckOK)
		case pdu.Command == c.dialect.Unbind:
			trySend(c.unbindRequests, &pdu)
		default:
			c.countMalformed()
			c.respond(pdu, AckUnsupported)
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
		c.received.Store(false)
		ctx, cancel := context.WithTimeout(c.open, ioTimeout)
		_, _ = c.call(ctx, PDU{Command: c.dialect.EnquireLink})
		cancel()
		if !c.received.Load() {
			c.drop(codeTimeout)
		}
	}
}

func (c *conn) countMalformed() { trySend(c.malformed, struct{}{}) }

func trySend[T any](queue chan<- T, item T) (taken bool) {
	select {
	case queue <- item:
		return true
	default:
		return false
	}
}

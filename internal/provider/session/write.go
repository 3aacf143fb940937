package session

import (
	"context"
	"crypto/tls"
	"errors"
	"os"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
)

// respond queues the response to a request. It drops the response if the queue is full, since a provider that has
// stopped reading would not see it anyway.
func (c *conn) respond(request PDU, ack Ack) {
	if response, due := c.protocol.Respond(request, ack); due {
		trySend(c.responses, response)
	}
}

func (c *conn) writeResponses() {
	for {
		select {
		case <-c.open.Done():
			return
		case response := <-c.responses:
			c.write(response)
		}
	}
}

// write sends responses. If it fails, the connection is closed.
func (c *conn) write(responses ...PDU) {
	_ = c.writeExclusive(c.open, func() (wire []byte) {
		for _, response := range responses {
			wire = c.dialect.Append(wire, response)
		}
		return wire
	})
}

// writeExclusive takes the write lock, and then encodes and writes PDUs. It writes nothing after ctx's deadline.
func (c *conn) writeExclusive(ctx context.Context, encode func() []byte) *egress.Failure {
	select {
	case c.writing <- struct{}{}:
		defer func() { <-c.writing }()
	case <-ctx.Done():
		return &egress.Failure{Code: codeTimeout}
	}
	wire := encode()
	limit := time.Now().Add(ioTimeout)
	deadline, bounded := ctx.Deadline()
	usesDeadline := bounded && deadline.Before(limit)
	if usesDeadline {
		limit = deadline
	}
	if c.socket.SetWriteDeadline(limit) != nil {
		c.drop(codeLost)
	}
	if c.open.Err() != nil {
		return &egress.Failure{Code: c.closeCode()}
	}
	// The clock is read here, because a process that wakes from a stall may run on before its timers fire. Round(0)
	// drops the monotonic reading, which stands still while a machine is suspended.
	if ctx.Err() != nil || bounded && !time.Now().Round(0).Before(deadline) {
		return &egress.Failure{Code: codeTimeout}
	}
	begun, err := egress.Write(c.socket, wire)
	if err == nil {
		return nil
	}
	_, secured := c.socket.(*tls.Conn)                                                // TLS does not recover from a failed write.
	if begun || secured || !usesDeadline || !errors.Is(err, os.ErrDeadlineExceeded) { // Nothing can follow half a PDU.
		c.drop(codeLost)
	}
	return &egress.Failure{Written: begun, Code: egress.CodeOf(err)}
}

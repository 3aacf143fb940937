package session

import (
	"context"
	"math"
	"sync/atomic"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
)

// windowSlot is one message's slot in the window. It is freed once the message and all its submits have released it.
type windowSlot struct {
	window  chan struct{}
	holders atomic.Int32
}

func (c *conn) acquireSlot(ctx context.Context) (slot *windowSlot, failure string) {
	select {
	case c.window <- struct{}{}:
		slot = &windowSlot{window: c.window}
		slot.holders.Add(1)
		return slot, ""
	case <-c.closing:
		return nil, codeStopped
	case <-ctx.Done():
		if len(c.window) < cap(c.window) {
			return nil, codeTimeout
		}
		return nil, codeFull
	}
}

func (slot *windowSlot) release() {
	if slot.holders.Add(-1) == 0 {
		<-slot.window
	}
}

// pendingRequest is a request that awaits its response.
type pendingRequest struct {
	command, sequence uint32
	response          chan PDU
	slot              *windowSlot
}

// call sends a request that the window does not count, and waits for the response.
func (c *conn) call(ctx context.Context, request PDU) (PDU, *egress.Failure) {
	pending, callErr := c.send(ctx, request, nil)
	if callErr != nil {
		return PDU{}, callErr
	}
	return c.await(ctx, pending)
}

// send writes a request. The slot, which may be nil, is held until the request is unregistered.
func (c *conn) send(ctx context.Context, request PDU, slot *windowSlot) (*pendingRequest, *egress.Failure) {
	pending := &pendingRequest{command: request.Command, response: make(chan PDU, 1), slot: slot}
	callErr := c.writeExclusive(ctx, func() []byte { // The number is assigned under the write lock, so that numbers rise on the wire.
		pending.sequence = c.register(pending)
		request.Sequence = pending.sequence
		return c.dialect.Append(nil, request)
	})
	if callErr != nil {
		c.unregister(pending.sequence)
	}
	return pending, callErr
}

func (c *conn) await(ctx context.Context, pending *pendingRequest) (PDU, *egress.Failure) {
	code := codeTimeout
	select {
	case response := <-pending.response:
		return response, nil
	case <-c.open.Done():
		code = c.closeCode()
	case <-ctx.Done():
		// The provider still counts the request against the window, until it responds or has surely lost it.
		time.AfterFunc(ioTimeout, func() { c.unregister(pending.sequence) })
	}
	select {
	case response := <-pending.response: // The response came just before the wait ended.
		return response, nil
	default:
		return PDU{}, &egress.Failure{Written: true, Code: code}
	}
}

func (c *conn) register(pending *pendingRequest) (sequence uint32) {
	if pending.slot != nil {
		pending.slot.holders.Add(1)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.sequence = c.sequence%math.MaxInt32 + 1
	c.pending[c.sequence] = pending
	return c.sequence
}

func (c *conn) unregister(sequence uint32) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if pending := c.pending[sequence]; pending != nil && pending.slot != nil {
		pending.slot.release()
	}
	delete(c.pending, sequence)
}

func (c *conn) handleResponse(response PDU) {
	c.mutex.Lock()
	pending := c.pending[response.Sequence]
	c.mutex.Unlock()
	switch {
	case pending == nil: // The response is late, or a repeat.
	case response.Command == pending.command|ResponseBit, response.Command == ResponseBit && c.dialect.HasStatus:
		c.unregister(response.Sequence)
		pending.response <- response
	default:
		c.countMalformed()
	}
}

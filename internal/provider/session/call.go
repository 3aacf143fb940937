package session

import (
	"context"
	"math"
	"sync/atomic"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
)

// windowSlot is one message's slot in the window. It is freed once the message and all its submits have released it.
type place struct {
	window  chan struct{}
	holders atomic.Int32
}

func (c *conn) reserve(ctx context.Context) (p *place, failure string) {
	select {
	case c.window <- struct{}{}:
		p = &place{window: c.window}
		p.holders.Add(1)
		return p, ""
	case <-c.leaving:
		return nil, codeStopped
	case <-ctx.Done():
		if len(c.window) < cap(c.window) {
			return nil, codeTimeout
		}
		return nil, codeFull
	}
}

func (p *place) leave() {
	if p.holders.Add(-1) == 0 {
		<-p.window
	}
}

// pendingRequest is a request that awaits its response.
type call struct {
	command, sequence uint32
	answer            chan Frame
	place             *place
}

// call sends a request that the window does not count, and waits for the response.
func (c *conn) call(ctx context.Context, request Frame) (Frame, *egress.Failure) {
	awaited, fault := c.ask(ctx, request, nil)
	if fault != nil {
		return Frame{}, fault
	}
	return c.await(ctx, awaited)
}

// send writes a request. The slot, which may be nil, is held until the request is unregistered.
func (c *conn) ask(ctx context.Context, request Frame, from *place) (*call, *egress.Failure) {
	awaited := &call{command: request.Command, answer: make(chan Frame, 1), place: from}
	fault := c.writeInTurn(ctx, func() []byte { // The number is assigned under the write lock, so that numbers rise on the wire.
		awaited.sequence = c.enter(awaited)
		request.Sequence = awaited.sequence
		return c.dialect.Append(nil, request)
	})
	if fault != nil {
		c.forget(awaited.sequence)
	}
	return awaited, fault
}

func (c *conn) await(ctx context.Context, awaited *call) (Frame, *egress.Failure) {
	code := codeTimeout
	select {
	case answer := <-awaited.answer:
		return answer, nil
	case <-c.open.Done():
		code = c.whyDropped()
	case <-ctx.Done():
		// The provider still counts the request against the window, until it responds or has surely lost it.
		time.AfterFunc(patience, func() { c.forget(awaited.sequence) })
	}
	select {
	case answer := <-awaited.answer: // The response came just before the wait ended.
		return answer, nil
	default:
		return Frame{}, &egress.Failure{Written: true, Code: code}
	}
}

func (c *conn) enter(awaited *call) (sequence uint32) {
	if awaited.place != nil {
		awaited.place.holders.Add(1)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.sequence = c.sequence%math.MaxInt32 + 1
	c.calls[c.sequence] = awaited
	return c.sequence
}

func (c *conn) forget(sequence uint32) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if awaited := c.calls[sequence]; awaited != nil && awaited.place != nil {
		awaited.place.leave()
	}
	delete(c.calls, sequence)
}

func (c *conn) answered(answer Frame) {
	c.mutex.Lock()
	awaited := c.calls[answer.Sequence]
	c.mutex.Unlock()
	switch {
	case awaited == nil: // The response is late, or a repeat.
	case answer.Command == awaited.command|Response, answer.Command == Response && c.dialect.HasStatus:
		c.forget(answer.Sequence)
		awaited.answer <- answer
	default:
		c.countMalformed()
	}
}

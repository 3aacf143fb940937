package session

import (
	"context"
	"math"
	"sync/atomic"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
)

// place is one message's room in the window. It is free once the message and its submits have all left it.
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

// call is a request that awaits its answer.
type call struct {
	command, sequence uint32
	answer            chan Frame
	place             *place
}

// call makes a request that the window does not count.
func (c *conn) call(ctx context.Context, request Frame) (Frame, *egress.Failure) {
	awaited, fault := c.ask(ctx, request, nil)
	if fault != nil {
		return Frame{}, fault
	}
	return c.await(ctx, awaited)
}

func (c *conn) ask(ctx context.Context, request Frame, from *place) (*call, *egress.Failure) {
	awaited := &call{command: request.Command, answer: make(chan Frame, 1), place: from}
	fault := c.writeInTurn(ctx, func() []byte { // Numbered only now, so that the numbers rise on the wire.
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
		// The provider still counts it against the window, until it answers or has surely lost it.
		time.AfterFunc(patience, func() { c.forget(awaited.sequence) })
	}
	select {
	case answer := <-awaited.answer: // It came just before the end.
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
	case awaited == nil: // It is late, or a repeat.
	case answer.Command == awaited.command|Response, answer.Command == Response && c.dialect.HasStatus:
		c.forget(answer.Sequence)
		awaited.answer <- answer
	default:
		c.countMalformed()
	}
}

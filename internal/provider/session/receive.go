package session

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

// inboundBatch is receipts and replies, and the requests to acknowledge once they are stored.
type haul struct {
	inbound  provider.Inbound
	requests []Frame
}

func (h *haul) addReply(reply provider.Reply, requests ...Frame) {
	h.inbound.Replies = append(h.inbound.Replies, reply)
	h.requests = append(h.requests, requests...)
}

// receive stores deliveries, with one commit for all that arrived during the previous commit. The provider redelivers
// what is unacknowledged when receive returns.
func (c *conn) receive(ctx context.Context, inbox provider.Inbox) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.open, cancel)()
	var long joiner
	sweep := time.NewTicker(time.Second)
	defer sweep.Stop()
	for {
		var next haul
		select {
		case <-c.leaving:
			return
		case <-sweep.C:
			long.sweep(time.Now(), &next)
		case request := <-c.deliveries:
			c.gather(request, &long, &next)
			for range len(c.deliveries) {
				c.gather(<-c.deliveries, &long, &next)
			}
		}
		c.store(ctx, inbox, next)
	}
}

func (c *conn) gather(request Frame, long *joiner, into *haul) {
	switch delivery, readable := c.protocol.Delivered(request); {
	case !readable:
		c.countMalformed()
		c.answer(request, Malformed)
	case delivery.Receipt != nil:
		into.inbound.Receipts = append(into.inbound.Receipts, *delivery.Receipt)
		into.requests = append(into.requests, request)
	case delivery.Piece != nil:
		long.add(time.Now(), delivery.Piece, request, into)
	default:
		c.answer(request, Done)
	}
}

func (c *conn) store(ctx context.Context, inbox provider.Inbox, h haul) {
	if len(h.requests) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	verdict := Done
	if inbox.Store(ctx, h.inbound) != nil {
		verdict = Later
	}
	var answers []Frame
	for _, request := range h.requests {
		if answer, due := c.protocol.Answer(request, verdict); due {
			answers = append(answers, answer)
		}
	}
	if len(answers) > 0 {
		c.write(answers...)
	}
}

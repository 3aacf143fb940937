package session

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

// inboundBatch is receipts and replies, and the requests to acknowledge once they are stored.
type inboundBatch struct {
	inbound  provider.Inbound
	requests []PDU
}

func (h *inboundBatch) addReply(reply provider.Reply, requests ...PDU) {
	h.inbound.Replies = append(h.inbound.Replies, reply)
	h.requests = append(h.requests, requests...)
}

// receive stores deliveries, with one commit for all that arrived during the previous commit. The provider redelivers
// what is unacknowledged when receive returns.
func (c *conn) receive(ctx context.Context, inbox provider.Inbox) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.open, cancel)()
	var replies reassembler
	sweep := time.NewTicker(time.Second)
	defer sweep.Stop()
	for {
		var next inboundBatch
		select {
		case <-c.closing:
			return
		case <-sweep.C:
			replies.sweep(time.Now(), &next)
		case request := <-c.deliveries:
			c.addDelivery(request, &replies, &next)
			for range len(c.deliveries) {
				c.addDelivery(<-c.deliveries, &replies, &next)
			}
		}
		c.store(ctx, inbox, next)
	}
}

func (c *conn) addDelivery(request PDU, replies *reassembler, into *inboundBatch) {
	switch delivery, readable := c.protocol.ParseDeliver(request); {
	case !readable:
		c.countMalformed()
		c.respond(request, AckMalformed)
	case delivery.Receipt != nil:
		into.inbound.Receipts = append(into.inbound.Receipts, *delivery.Receipt)
		into.requests = append(into.requests, request)
	case delivery.Segment != nil:
		replies.add(time.Now(), delivery.Segment, request, into)
	default:
		c.respond(request, AckOK)
	}
}

func (c *conn) store(ctx context.Context, inbox provider.Inbox, h inboundBatch) {
	if len(h.requests) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, ioTimeout)
	defer cancel()
	ack := AckOK
	if inbox.Store(ctx, h.inbound) != nil {
		ack = AckRetry
	}
	var responses []PDU
	for _, request := range h.requests {
		if response, due := c.protocol.Respond(request, ack); due {
			responses = append(responses, response)
		}
	}
	if len(responses) > 0 {
		c.write(responses...)
	}
}

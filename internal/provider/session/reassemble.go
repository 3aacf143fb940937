package session

import (
	"bytes"
	"maps"
	"slices"
	"time"
)

const (
	// maxAckDelay is how long a segment goes unacknowledged. It is within the time that providers wait for a response.
	maxAckDelay     = 8 * time.Second
	partialReplyTTL = 5 * time.Minute
	// These bound a connection's partial replies to 1 MiB. A segment beyond them is stored by itself.
	maxHeldSegments, maxHeldSegmentSize = 1024, 1024
)

// reassembler joins the segments of long replies. The rest of a reply may go to another node, or be held back until its
// start is acknowledged. So segments that have waited too long are stored as they are, and the whole reply is stored
// too if it is completed after all.
type reassembler struct {
	replies map[replyKey]*partialReply
	held    int
}

type replyKey struct {
	from      string
	reference uint16
	total     byte
}

type partialReply struct {
	segments map[byte]*Segment
	// unstored are the segments whose requests are not acknowledged yet. The first of them came at since.
	unstored map[byte]*Segment
	requests []PDU
	since    time.Time
	held     int
}

// add takes in a segment. It appends to the batch any reply that is ready to be stored.
func (r *reassembler) add(now time.Time, segment *Segment, request PDU, into *inboundBatch) {
	if segment.Total < 2 || segment.Index < 1 || segment.Index > segment.Total || r.held >= maxHeldSegments || len(request.Body) > maxHeldSegmentSize {
		into.addReply(replyOf(segment), request)
		return
	}
	key := replyKey{from: segment.From, reference: segment.Reference, total: segment.Total}
	reply := r.replies[key]
	if reply != nil && reply.segments[segment.Index] != nil && !bytes.Equal(reply.segments[segment.Index].Data, segment.Data) {
		reply.flush(into) // The reference now stands for another reply.
		r.forget(key)
		reply = nil
	}
	if reply == nil {
		reply = r.begin(key)
	}
	if len(reply.requests) == 0 {
		reply.since = now
	}
	reply.segments[segment.Index] = segment
	reply.unstored[segment.Index] = segment
	reply.requests = append(reply.requests, request)
	reply.held++
	r.held++
	if len(reply.segments) == int(segment.Total) {
		reply.unstored = reply.segments
		reply.flush(into)
		r.forget(key)
	}
}

func (r *reassembler) begin(key replyKey) *partialReply {
	if r.replies == nil {
		r.replies = map[replyKey]*partialReply{}
	}
	r.replies[key] = &partialReply{segments: map[byte]*Segment{}, unstored: map[byte]*Segment{}}
	return r.replies[key]
}

func (r *reassembler) forget(key replyKey) {
	r.held -= r.replies[key].held
	delete(r.replies, key)
}

// sweep flushes the segments that have waited for maxAckDelay, and forgets replies after partialReplyTTL.
func (r *reassembler) sweep(now time.Time, into *inboundBatch) {
	for key, reply := range r.replies {
		if now.Sub(reply.since) >= maxAckDelay {
			reply.flush(into)
		}
		if now.Sub(reply.since) >= partialReplyTTL {
			r.forget(key)
		}
	}
}

func (p *partialReply) flush(into *inboundBatch) {
	if len(p.requests) == 0 {
		return
	}
	var segments []*Segment
	for _, index := range slices.Sorted(maps.Keys(p.unstored)) {
		segments = append(segments, p.unstored[index])
	}
	into.addReply(replyOf(segments...), p.requests...)
	p.unstored, p.requests = map[byte]*Segment{}, nil
}

package session

import (
	"bytes"
	"maps"
	"slices"
	"time"
)

const (
	// maxAckDelay is how long a segment goes unacknowledged. It is within the time that providers wait for a response.
	longestHold   = 8 * time.Second
	longestMemory = 5 * time.Minute
	// These bound a connection's partial replies to 1 MiB. A segment beyond them is stored by itself.
	mostHeld, largestHeld = 1024, 1024
)

// reassembler joins the segments of long replies. The rest of a reply may go to another node, or be held back until its
// start is acknowledged. So segments that have waited too long are stored as they are, and the whole reply is stored
// too if it is completed after all.
type joiner struct {
	replies map[replyKey]*unfinished
	held    int
}

type replyKey struct {
	from      string
	reference uint16
	total     byte
}

type unfinished struct {
	pieces map[byte]*Piece
	// unstored are the segments whose requests are not acknowledged yet. The first of them came at since.
	unstored map[byte]*Piece
	requests []Frame
	since    time.Time
	held     int
}

func (j *joiner) add(now time.Time, piece *Piece, request Frame, into *haul) {
	if piece.Total < 2 || piece.Index < 1 || piece.Index > piece.Total || j.held >= mostHeld || len(request.Body) > largestHeld {
		into.addReply(replyOf(piece), request)
		return
	}
	key := replyKey{from: piece.From, reference: piece.Reference, total: piece.Total}
	reply := j.replies[key]
	if reply != nil && reply.pieces[piece.Index] != nil && !bytes.Equal(reply.pieces[piece.Index].Data, piece.Data) {
		reply.release(into) // The reference now stands for another reply.
		j.forget(key)
		reply = nil
	}
	if reply == nil {
		reply = j.begin(key)
	}
	if len(reply.requests) == 0 {
		reply.since = now
	}
	reply.pieces[piece.Index] = piece
	reply.unstored[piece.Index] = piece
	reply.requests = append(reply.requests, request)
	reply.held++
	j.held++
	if len(reply.pieces) == int(piece.Total) {
		reply.unstored = reply.pieces
		reply.release(into)
		j.forget(key)
	}
}

func (j *joiner) begin(key replyKey) *unfinished {
	if j.replies == nil {
		j.replies = map[replyKey]*unfinished{}
	}
	j.replies[key] = &unfinished{pieces: map[byte]*Piece{}, unstored: map[byte]*Piece{}}
	return j.replies[key]
}

func (j *joiner) forget(key replyKey) {
	j.held -= j.replies[key].held
	delete(j.replies, key)
}

func (j *joiner) sweep(now time.Time, into *haul) {
	for key, reply := range j.replies {
		if now.Sub(reply.since) >= longestHold {
			reply.release(into)
		}
		if now.Sub(reply.since) >= longestMemory {
			j.forget(key)
		}
	}
}

func (u *unfinished) release(into *haul) {
	if len(u.requests) == 0 {
		return
	}
	var pieces []*Piece
	for _, index := range slices.Sorted(maps.Keys(u.unstored)) {
		pieces = append(pieces, u.unstored[index])
	}
	into.addReply(replyOf(pieces...), u.requests...)
	u.unstored, u.requests = map[byte]*Piece{}, nil
}

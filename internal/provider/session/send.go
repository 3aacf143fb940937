package session

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

// A first part that is throttled this often goes back to the ledger, in case the cause lies with its recipient.
const firstPartTries = 3

func (l *link) Send(ctx context.Context, messages []provider.Message) provider.Answer {
	answer := provider.Answer{Results: make([]provider.Result, len(messages)), Busy: true}
	for i, message := range messages {
		answer.Results[i] = l.send(ctx, message)
		answer.Busy = answer.Busy && answer.Results[i].Code == Throttled && l.pace.working()
	}
	return answer
}

// send submits each part only once the one before is accepted. So a message of any length needs one place in the
// window, which it keeps to the end, and a refusal of its first part leaves nothing with the provider.
func (l *link) send(ctx context.Context, message provider.Message) provider.Result {
	parts := l.protocol.Submits(message, byte(l.references.Add(1)&math.MaxUint8))
	if len(parts) > math.MaxUint8 {
		return provider.Result{Outcome: provider.Rejected, Code: "too_long"}
	}
	s := &seat{link: l}
	defer s.leave()
	whole := s.sendFirst(ctx, parts)
	if whole.Outcome != provider.Accepted {
		return whole
	}
	for i := 1; i < len(parts); i++ {
		result := s.sendNext(ctx, parts[i:])
		if result.Outcome != provider.Accepted {
			l.pace.release(len(parts) - i)
			return provider.Result{Outcome: provider.Unknown, Code: "partly_sent:" + result.Code, References: whole.References}
		}
		l.pace.release(1)
		for _, reference := range result.References {
			if !slices.Contains(whole.References, reference) { // Some providers give every part the same ID.
				whole.References = append(whole.References, reference)
			}
		}
	}
	return whole
}

// seat is a message's connection, and its place in that one's window.
type seat struct {
	link  *link
	conn  *conn
	place *place
}

func (s *seat) take(ctx context.Context) (failure string) {
	if s.conn != nil {
		return ""
	}
	if s.conn, failure = s.link.borrow(ctx); s.conn == nil {
		return failure
	}
	if s.place, failure = s.conn.reserve(ctx); s.place == nil {
		s.leave()
	}
	return failure
}

func (s *seat) leave() {
	if s.place != nil {
		s.place.leave()
	}
	if s.conn != nil {
		s.conn.users.Done()
	}
	s.conn, s.place = nil, nil
}

// sendFirst leaves the other parts owed if the first is accepted. It does not wait for a provider that takes nothing.
func (s *seat) sendFirst(ctx context.Context, parts []Frame) provider.Result {
	pace, until := s.link.pace, time.Now().Add(timeLeft(ctx)/waitingShare)
	if failure := s.take(ctx); failure != "" {
		return provider.Result{Outcome: provider.NotTaken, Code: failure}
	}
	for try := 1; ; try++ {
		if failure := pace.begin(ctx, len(parts), until, s.conn.leaving); failure != "" {
			return provider.Result{Outcome: provider.NotTaken, Code: failure}
		}
		result := s.submit(ctx, parts[0])
		if result.Outcome == provider.Accepted {
			pace.release(1)
			return result
		}
		pace.release(len(parts))
		if result.Code != Throttled || try == firstPartTries || !pace.working() {
			return result
		}
	}
}

// sendNext repeats the first of the parts that a message lacks for as long as it is certainly not taken, on the next
// connection if need be. Its header stays the same, so the handset joins it to the others.
func (s *seat) sendNext(ctx context.Context, lacking []Frame) provider.Result {
	result := provider.Result{Outcome: provider.NotTaken, Code: codeTimeout}
	for hold := time.Duration(0); ; {
		if s.link.pace.resume(ctx, len(lacking), hold); ctx.Err() != nil {
			return result
		}
		if failure := s.take(ctx); failure == "" {
			result = s.submit(ctx, lacking[0])
		} else if !s.link.runs() {
			return result
		}
		if result.Outcome != provider.NotTaken && result.Outcome != provider.Retry {
			return result
		}
		if hold = longer(hold); result.Code == Throttled && s.conn != nil { // The pace does the waiting.
			hold = 0
		}
	}
}

// submit gives up the seat if its connection has failed.
func (s *seat) submit(ctx context.Context, part Frame) (result provider.Result) {
	c, sent := s.conn, time.Now()
	answer, fault := c.callFrom(ctx, part, s.place)
	if fault != nil {
		if s.leave(); fault.Written {
			return provider.Result{Outcome: provider.Unknown, Code: fault.Code}
		}
		return provider.Result{Outcome: provider.NotTaken, Code: fault.Code}
	}
	switch result = c.protocol.Submitted(answer); result.Code {
	case provider.Unreadable:
		c.countMalformed()
	case LoggedOut:
		offer(c.dismissed, nil)
		s.leave()
	}
	s.link.pace.record(sent, result)
	return result
}

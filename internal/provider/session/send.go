package session

import (
	"context"
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// A message that is throttled this often before it has begun goes back to the ledger, in case the cause lies with its recipient.
const maxFirstPartTries = 3

func (s *sender) Send(ctx context.Context, messages []provider.Message) provider.Answer {
	answer := provider.Answer{Results: make([]provider.Result, len(messages)), Busy: true}
	for i, message := range messages {
		answer.Results[i] = s.send(ctx, message)
		answer.Busy = answer.Busy && isThrottle(answer.Results[i]) && s.pacer.isAccepting()
	}
	return answer
}

// send submits one message. It retries after a throttle only while the provider is accepting other parts.
func (s *sender) send(ctx context.Context, message provider.Message) provider.Result {
	parts := s.protocol.EncodeSubmits(message, byte(s.references.Add(1)&math.MaxUint8))
	if len(parts) > math.MaxUint8 {
		return provider.Result{Outcome: provider.Rejected, Code: "too_long"}
	}
	until := time.Now().Add(timeLeft(ctx) / queueWaitDivisor)
	reserved := &reservation{sender: s}
	defer reserved.release()
	urgent := message.Kind == sms.Code && len(parts) == 1
	for try := 1; ; try++ {
		failure := reserved.acquire(ctx)
		if failure == "" {
			overtook := urgent && s.pacer.overtake(ctx)
			if !overtook {
				failure = s.pacer.begin(ctx, len(parts), until, reserved.conn.closing)
			}
		}
		if failure != "" {
			return provider.Result{Outcome: provider.NotTaken, Code: failure}
		}
		result := newTransfer(reserved, parts).run(ctx)
		if !isThrottle(result) || try == maxFirstPartTries || !s.pacer.isAccepting() {
			return result
		}
	}
}

func isThrottle(result provider.Result) bool {
	return result.Outcome == provider.NotTaken && result.Code == Throttled
}

func unanswered(callErr *egress.Failure) provider.Result {
	if callErr.Written {
		return provider.Result{Outcome: provider.Unknown, Code: callErr.Code}
	}
	return provider.Result{Outcome: provider.NotTaken, Code: callErr.Code}
}

func (c *conn) submitResult(response PDU) provider.Result {
	result := c.protocol.ParseSubmitResponse(response)
	switch result.Code {
	case provider.Unreadable:
		c.countMalformed()
	case Unbound:
		trySend(c.unbindRequests, nil)
	}
	return result
}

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
const firstPartTries = 3

func (l *link) Send(ctx context.Context, messages []provider.Message) provider.Answer {
	answer := provider.Answer{Results: make([]provider.Result, len(messages)), Busy: true}
	for i, message := range messages {
		answer.Results[i] = l.send(ctx, message)
		answer.Busy = answer.Busy && isThrottle(answer.Results[i]) && l.pace.working()
	}
	return answer
}

// send submits one message. It retries after a throttle only while the provider is accepting other parts.
func (l *link) send(ctx context.Context, message provider.Message) provider.Result {
	parts := l.protocol.Submits(message, byte(l.references.Add(1)&math.MaxUint8))
	if len(parts) > math.MaxUint8 {
		return provider.Result{Outcome: provider.Rejected, Code: "too_long"}
	}
	until := time.Now().Add(timeLeft(ctx) / waitingShare)
	reserved := &seat{link: l}
	defer reserved.leave()
	urgent := message.Kind == sms.Code && len(parts) == 1
	for try := 1; ; try++ {
		failure := reserved.take(ctx)
		if failure == "" {
			overtook := urgent && l.pace.overtake(ctx)
			if !overtook {
				failure = l.pace.begin(ctx, len(parts), until, reserved.conn.leaving)
			}
		}
		if failure != "" {
			return provider.Result{Outcome: provider.NotTaken, Code: failure}
		}
		result := newTransfer(reserved, parts).run(ctx)
		if !isThrottle(result) || try == firstPartTries || !l.pace.working() {
			return result
		}
	}
}

func isThrottle(result provider.Result) bool {
	return result.Outcome == provider.NotTaken && result.Code == Throttled
}

func unanswered(fault *egress.Failure) provider.Result {
	if fault.Written {
		return provider.Result{Outcome: provider.Unknown, Code: fault.Code}
	}
	return provider.Result{Outcome: provider.NotTaken, Code: fault.Code}
}

func (c *conn) submitted(answer Frame) provider.Result {
	result := c.protocol.Submitted(answer)
	switch result.Code {
	case provider.Unreadable:
		c.countMalformed()
	case LoggedOut:
		offer(c.dismissed, nil)
	}
	return result
}

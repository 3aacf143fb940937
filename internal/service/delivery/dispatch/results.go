package dispatch

import (
	"context"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const longestBusyDoublings = 5

// settleAll records the calls that have ended, and frees their room on their channels.
func (r *round) settleAll(ctx context.Context, careful bool) error {
	endedOf := map[*claim]int64{}
	erasedOf := map[*ledger.Batch][]int64{}
	for _, c := range r.ended {
		batch, err := r.tx.Batch(ctx, c.claim.Merchant, c.claim.Batch)
		if err != nil {
			return err
		}
		if _, known := erasedOf[batch]; !known {
			if erasedOf[batch], err = store.ErasedSeqs(ctx, r.tx.SQL, batch.Batch); err != nil {
				return err
			}
			slices.Sort(erasedOf[batch])
		}
		if careful || c.carriesAny(erasedOf[batch]) { // The call remembers the number, and would write it down again.
			err = settleAfterReading(ctx, batch, c)
		} else {
			for i := range c.Messages {
				settle(batch, c, &c.Messages[i], c.Answer.Results[i])
			}
		}
		if err != nil {
			return err
		}
		if code, unapproved := c.unapproved(); unapproved && c.Answer.RetryAfter == 0 {
			if err := store.DeclineBinding(ctx, r.tx.SQL, *c.claim.way.Binding, code, r.tx.Now); err != nil {
				return err
			}
		}
		if c.Answer.CallbackRefused {
			if err := store.MarkCallbackRefused(ctx, r.tx.SQL, c.claim.Channel); err != nil {
				return err
			}
		}
		endedOf[c.claim]++
	}
	for batch := range erasedOf {
		if err := batch.Flush(ctx); err != nil {
			return err
		}
	}
	for claim, ended := range endedOf {
		if err := store.SetOpenCalls(ctx, r.tx.SQL, claim.Claim, claim.open-ended); err != nil {
			return err
		}
		if claim.FindsReceipts {
			poll := store.Poll{Batch: claim.Batch, Channel: claim.Channel, Merchant: claim.Merchant, DueAt: r.tx.Now.Add(receiptOverdueAfter)}
			if err := store.AddPoll(ctx, r.tx.SQL, poll); err != nil {
				return err
			}
		}
	}
	return nil
}

// settle is the one place that turns a provider's answer into a state. The message is sending, in this call.
func settle(batch *ledger.Batch, c *Call, m *messaging.Message, result provider.Result) {
	if batch.Staff {
		settleNote(batch, c, m, result)
		return
	}
	batch.RecordReferences(m, result)
	batch.RecordNumberFault(m, m.Channel, result.Fault, result.Code)
	apply(batch, c, m, result, result.Outcome)
}

// apply records a result, and moves its message as an outcome demands.
func apply(batch *ledger.Batch, c *Call, m *messaging.Message, result provider.Result, outcome provider.Outcome) {
	if outcome == provider.Accepted {
		batch.Transition(m, m.To(messaging.Accepted, "", ""))
		return
	}
	batch.RecordCallAttempt(c.span(), m, result)
	switch outcome {
	case provider.Unapproved: // It waits for another channel, or for the template to be approved again.
		batch.Requeue(m, m.To(messaging.Pending, messaging.ChannelFault, result.Code), recheckAfter, 0)
	case provider.Rejected:
		batch.Transition(m, m.To(messaging.Failed, messaging.Rejected, result.Code))
	case provider.Retry:
		if m.Retries >= int64(len(c.claim.retryDelays)) {
			batch.Transition(m, m.To(messaging.Failed, messaging.RetriesUsedUp, result.Code))
			return
		}
		again := m.To(messaging.Pending, messaging.RetryAsked, result.Code)
		again.Retries++
		batch.Requeue(m, again, c.claim.retryDelays[m.Retries], 0)
	case provider.NotTaken: // The breaker does the waiting, and the message keeps its retries.
		var wait time.Duration
		if c.Answer.Busy { // No breaker opens, and a message that is throttled again and again must not hold up the rest.
			wait = time.Second<<min(m.Attempts-1, longestBusyDoublings) - time.Second
		}
		batch.Requeue(m, m.To(messaging.Pending, messaging.ChannelFault, result.Code), wait, 0)
	case provider.Refused:
		if len(c.Messages) == 1 {
			batch.Transition(m, m.To(messaging.Failed, messaging.CallRefused, result.Code))
			return
		}
		batch.Requeue(m, m.To(messaging.Pending, messaging.CallSplit, result.Code), 0, (len(c.Messages)+1)/2)
	default:
		batch.MarkUnknown(m, messaging.NoAnswer, result.Code, lookUpAt(c.claim.Claim, c.claim.sender))
	}
}

func (c *Call) span() store.CallRange {
	span := store.CallRange{First: c.Messages[0].Seq}
	for i := range c.Messages {
		span.First, span.Last = min(span.First, c.Messages[i].Seq), max(span.Last, c.Messages[i].Seq)
	}
	return span
}

// settleAfterReading records a call whose messages others may have moved. An answer that comes after its attempt was
// given up counts as evidence, but never requeues: the message may have been sent again since.
func settleAfterReading(ctx context.Context, batch *ledger.Batch, c *Call) error {
	seqs := make([]int64, len(c.Messages))
	for i, m := range c.Messages {
		seqs[i] = m.Seq
	}
	stored, err := batch.Messages(ctx, seqs)
	if err != nil {
		return err
	}
	for i := range c.Messages {
		sent, result := &c.Messages[i], c.Answer.Results[i]
		m := stored[sent.Seq]
		sameAttempt := m.Attempts == sent.Attempts
		if sameAttempt && m.State == messaging.Sending {
			settle(batch, c, &m, result)
			continue
		}
		if batch.Staff { // It has been sent again, and one piece of it is not the whole.
			continue
		}
		batch.RecordReferences(sent, result)
		batch.RecordNumberFault(&m, sent.Channel, result.Fault, result.Code)
		if isAboutTheMessage(result) {
			batch.RecordAttempt(sent, result)
		}
		if result.Outcome == provider.Accepted {
			batch.Confirm(&m, messaging.Accepted, sent.Channel, "")
		} else if result.Outcome == provider.Rejected && sameAttempt && m.State == messaging.Unknown {
			batch.Transition(&m, m.To(messaging.Failed, messaging.Rejected, result.Code))
		}
	}
	return nil
}

// lookUpAt is one time-out after the deadline, when no call can still be on its way. It is zero without a lookup.
func lookUpAt(claim store.Claim, sender provider.Sender) time.Time {
	if _, canFind := sender.(provider.Finder); !canFind {
		return time.Time{}
	}
	return claim.Deadline.Add(claim.Deadline.Sub(claim.MarkedAt))
}

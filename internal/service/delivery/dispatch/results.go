package dispatch

import (
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// maxBusyDoublings limits the wait of a message that keeps being throttled, to 31 seconds.
const maxBusyDoublings = 5

// takeLateCalls adds the calls that have ended while the round waited for its locks and first reads, if those reads cover
// them. Their room is then used again a whole round sooner.
func (r *round) takeLateCalls() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	late := r.shard.takeEnded()
	for _, c := range late {
		if _, covered := r.erased[c.claim.Batch]; covered {
			r.ended = append(r.ended, c)
		} else {
			r.shard.addEnded(c)
		}
	}
}

// recordEndedCalls stores the answers to the calls that have ended, and frees their room on their channels.
func (r *round) recordEndedCalls(ctx context.Context) error {
	endedCalls := map[*claim]int64{}
	declined := false
	for _, c := range r.ended {
		if err := r.recordCall(ctx, c); err != nil {
			return err
		}
		if err := r.recordRefusals(ctx, c); err != nil {
			return err
		}
		_, unapproved := c.unapproved()
		declined = declined || unapproved
		endedCalls[c.claim]++
	}
	stillOpen := map[ident.ID]int64{}
	for claim, ended := range endedCalls {
		stillOpen[claim.ID] = claim.openCalls - ended
		if err := r.batches[claim.Batch].Flush(ctx); err != nil {
			return err
		}
		if err := r.pollForReceipts(ctx, claim); err != nil {
			return err
		}
	}
	if err := store.SetOpenCalls(ctx, r.tx.SQL, stillOpen); err != nil {
		return fmt.Errorf("update claims: %w", err)
	}
	if declined {
		return r.rereadRoutes(ctx)
	}
	return nil
}

// recordRefusals stores that the provider has refused the call's template for good, or the channel's callback URL.
func (r *round) recordRefusals(ctx context.Context, c *Call) error {
	if code, unapproved := c.unapproved(); unapproved && c.Answer.RetryAfter == 0 {
		if err := store.DeclineBinding(ctx, r.tx.SQL, *c.claim.route.Binding, code, r.tx.Now); err != nil {
			return fmt.Errorf("decline binding: %w", err)
		}
	}
	if c.Answer.CallbackRefused {
		if err := store.MarkCallbackRefused(ctx, r.tx.SQL, c.claim.Channel); err != nil {
			return fmt.Errorf("mark callback refused: %w", err)
		}
	}
	return nil
}

// pollForReceipts schedules a poll for the receipts of a claim's messages, if the provider has one.
func (r *round) pollForReceipts(ctx context.Context, c *claim) error {
	if !c.FindsReceipts {
		return nil
	}
	poll := store.Poll{Batch: c.Batch, Channel: c.Channel, Merchant: c.Merchant, DueAt: r.tx.Now.Add(receiptOverdueAfter)}
	if err := store.AddPoll(ctx, r.tx.SQL, poll); err != nil {
		return fmt.Errorf("schedule receipt poll: %w", err)
	}
	return nil
}

// recordCall records the result for each of a call's messages.
func (r *round) recordCall(ctx context.Context, c *Call) error {
	batch := r.batches[c.claim.Batch]
	if batch == nil {
		return fmt.Errorf("read batch %s: %w", c.claim.Batch, db.ErrNoRows)
	}
	if !r.reread {
		// The call still has the number of a recipient who was erased meanwhile, which must not be stored again.
		if c.containsAny(r.erased[batch.ID]) {
			return db.ErrStale
		}
		for i := range c.Messages {
			recordResult(batch, c, &c.Messages[i], c.Answer.Results[i])
		}
		return nil
	}
	for i := range c.Messages {
		sent := &c.Messages[i]
		current, err := r.takeStored(ctx, batch, sent.Seq)
		if err != nil {
			return err
		}
		if current.State == messaging.Sending && current.Attempts == sent.Attempts {
			recordResult(batch, c, &current, c.Answer.Results[i])
		} else {
			recordLateResult(batch, sent, &current, c.Answer.Results[i])
		}
	}
	return nil
}

// takeStored returns a message as it is stored. One that the round has had in another call too is read again.
func (r *round) takeStored(ctx context.Context, batch *ledger.Batch, seq int64) (messaging.Message, error) {
	if m, read := r.stored[batch.ID][seq]; read {
		delete(r.stored[batch.ID], seq)
		return m, nil
	}
	m, _, err := batch.Message(ctx, seq)
	return m, err
}

// recordResult records the provider's result for a message that is still sending in this call.
func recordResult(batch *ledger.Batch, c *Call, m *messaging.Message, result provider.Result) {
	if batch.Traits().Notification {
		recordNotificationResult(batch, c, m, result)
		return
	}
	batch.RecordReferences(m, result)
	batch.RecordNumberFault(m, m.Channel, result.Fault, result.Code)
	applyOutcome(batch, c, m, result, result.Outcome)
}

// applyOutcome stores the attempt, and makes the transition that an outcome calls for. The outcome differs from the
// result's only for a notification.
func applyOutcome(batch *ledger.Batch, c *Call, m *messaging.Message, result provider.Result, outcome provider.Outcome) {
	if outcome == provider.Accepted { // The message's own row describes this attempt.
		batch.Transition(m, m.To(messaging.Accepted, "", ""))
		return
	}
	batch.RecordCallAttempt(c.seqRange(), m, result)
	switch outcome {
	case provider.Unapproved: // The message waits for another channel, or for the template to be approved again.
		batch.Requeue(m, m.To(messaging.Pending, messaging.ChannelFault, result.Code), recheckInterval, 0)
	case provider.Rejected:
		batch.Transition(m, m.To(messaging.Failed, messaging.Rejected, result.Code))
	case provider.Retry:
		if m.Retries >= int64(len(c.claim.retryDelays)) {
			batch.Transition(m, m.To(messaging.Failed, messaging.RetriesUsedUp, result.Code))
			return
		}
		next := m.To(messaging.Pending, messaging.RetryAsked, result.Code)
		next.Retries++
		batch.Requeue(m, next, c.claim.retryDelays[m.Retries], 0)
	case provider.NotTaken: // The breaker pauses the channel, and the message keeps its retries.
		var wait time.Duration
		if c.Answer.Busy { // No breaker opens, so a message that keeps being throttled waits, to let the others go.
			wait = time.Second<<min(m.Attempts-1, maxBusyDoublings) - time.Second
		}
		batch.Requeue(m, m.To(messaging.Pending, messaging.ChannelFault, result.Code), wait, 0)
	case provider.Refused: // Any one message may be the cause, so the call is halved until that message is alone.
		if len(c.Messages) == 1 {
			batch.Transition(m, m.To(messaging.Failed, messaging.CallRefused, result.Code))
			return
		}
		batch.Requeue(m, m.To(messaging.Pending, messaging.CallSplit, result.Code), 0, (len(c.Messages)+1)/2)
	default:
		batch.MarkUnknown(m, messaging.NoAnswer, result.Code, firstLookupAt(c.claim.Claim, c.claim.sender))
	}
}

// recordLateResult records the result of an attempt that is no longer in progress. Sent is the message as the call had
// it, and current as it is stored. The result counts as evidence, but never requeues the message, which may have been
// sent again since.
func recordLateResult(batch *ledger.Batch, sent, current *messaging.Message, result provider.Result) {
	if batch.Traits().Notification { // The notification has been requeued, and the result may be about only one of its pieces.
		return
	}
	batch.RecordReferences(sent, result)
	batch.RecordNumberFault(current, sent.Channel, result.Fault, result.Code)
	if isAboutMessage(result) {
		batch.RecordAttempt(sent, result)
	}
	stillUnknown := current.State == messaging.Unknown && current.Attempts == sent.Attempts
	if result.Outcome == provider.Accepted {
		batch.Confirm(current, messaging.Accepted, sent.Channel, "")
	} else if result.Outcome == provider.Rejected && stillUnknown {
		batch.Transition(current, current.To(messaging.Failed, messaging.Rejected, result.Code))
	}
}

package dispatch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

var errCallFailed = errors.New("the call failed")

// Call is one request to a provider.
type Call struct {
	Messages []messaging.Message
	// Whoever makes the call sets Answer, with one result for each message, and Took.
	Answer provider.Answer
	Took   time.Duration

	claim   *claim
	maxSize int
	// lastRoute is set if the call's notification has no other channel left to try.
	lastRoute bool
}

// Claim returns the claim that the call belongs to, which has its batch, channel and deadline.
func (c *Call) Claim() store.Claim { return c.claim.Claim }

// Compose returns the messages as the provider gets them.
func (c *Call) Compose() []provider.Message {
	messages := make([]provider.Message, len(c.Messages))
	for i := range c.Messages {
		if c.claim.batch.Traits().Notification {
			messages[i] = c.claim.composeNotification(&c.Messages[i])
		} else {
			messages[i] = c.claim.composeSMS(&c.Messages[i])
		}
	}
	return messages
}

func (c *claim) composeSMS(m *messaging.Message) provider.Message {
	out := provider.Message{ID: c.messageID(m), To: m.Recipient, Kind: c.batch.Version.Kind}
	// The same values and version rendered without error when the message was added to the ledger.
	out.Text, _, _ = c.wording.Render(sms.Recipient{Phone: phone.Number(m.Recipient), Values: m.Values})
	if c.route.Templated {
		binding := c.route.Binding
		out.Label = labelOf(c.batch, m)
		out.Approved = &binding.Approved
		for i, text := range c.wording.Fill(m.Values) {
			out.Values = append(out.Values, provider.Value{Name: binding.Variables[i], Text: text})
		}
	}
	return out
}

func (c *claim) messageID(m *messaging.Message) string {
	return messaging.MessageID{Batch: c.Batch, Seq: m.Seq}.String()
}

// labelOf returns the text that a templated provider repeats in its receipts. A call has one label, so all of a
// campaign's messages share theirs, and are told apart by their numbers.
func labelOf(batch *store.Batch, m *messaging.Message) string {
	if batch.Traits().Staged {
		return batch.ID.String()
	}
	return messaging.MessageID{Batch: batch.ID, Seq: m.Seq}.String()
}

// traceContext returns a context in the trace of the first message. Other single messages in the call have other
// traces.
func (c *Call) traceContext() context.Context {
	return trace.With(context.Background(), cmp.Or(c.Messages[0].TraceID, c.claim.batch.TraceID))
}

func (c *Call) containsAny(sortedSeqs []int64) bool {
	return slices.ContainsFunc(c.Messages, func(m messaging.Message) bool {
		_, found := slices.BinarySearch(sortedSeqs, m.Seq)
		return found
	})
}

func (c *Call) seqRange() store.CallRange {
	seqs := store.CallRange{First: c.Messages[0].Seq}
	for i := range c.Messages {
		seqs.First = min(seqs.First, c.Messages[i].Seq)
		seqs.Last = max(seqs.Last, c.Messages[i].Seq)
	}
	return seqs
}

// channelError returns nil if the answer shows that the channel works.
func (c *Call) channelError() error {
	if slices.ContainsFunc(c.Answer.Results, showsChannelWorks) {
		return nil
	}
	return errCallFailed
}

// unapproved reports whether the provider has refused the call's bound template, and with what code.
func (c *Call) unapproved() (code string, refused bool) {
	i := slices.IndexFunc(c.Answer.Results, func(r provider.Result) bool { return r.Outcome == provider.Unapproved })
	if i < 0 || c.claim.route.Binding == nil {
		return "", false
	}
	return c.Answer.Results[i].Code, true
}

// showsChannelWorks reports whether a result is about a message or its template, and so not a fault of the channel.
func showsChannelWorks(result provider.Result) bool {
	return isAboutMessage(result) || result.Outcome == provider.Unapproved
}

func isAboutMessage(result provider.Result) bool {
	return result.Outcome == provider.Accepted || result.Outcome == provider.Rejected || result.Outcome == provider.Retry
}

package deliverytest

import (
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/dispatch"
)

// The two ways in which a call goes unanswered, which the node cannot tell apart.
const (
	// Lost never reached the provider.
	Lost = provider.Unknown
	// TakenInSilence did, and its messages reach people.
	TakenInSilence provider.Outcome = "taken in silence"
)

// Round runs one on a node. It records the calls that the node has been handed back, and returns the new ones unmade.
func (w *World) Round(node *dispatch.Dispatcher) []*dispatch.Call {
	calls, err := node.Round(w.t.Context(), true)
	require.NoError(w.t, err)
	return calls
}

// Arrive has a call reach the provider, with one outcome for all its messages or one for each. The node hears nothing
// until its Collect. A call that is past its deadline is never written, whatever the outcomes.
func (w *World) Arrive(c *dispatch.Call, outcomes ...provider.Outcome) {
	claim := c.Claim()
	if !w.Now.Before(claim.Deadline) {
		outcomes = []provider.Outcome{provider.NotTaken}
	}
	c.Answer.Results = make([]provider.Result, len(c.Messages))
	for i, m := range c.Messages {
		outcome := outcomes[min(i, len(outcomes)-1)]
		if outcome == provider.Accepted || outcome == TakenInSilence {
			id := messaging.MessageID{Batch: claim.Batch, Seq: m.Seq}.String()
			w.Taken[id] = append(w.Taken[id], claim.Channel)
		}
		if outcome == TakenInSilence {
			outcome = provider.Unknown
		}
		c.Answer.Results[i].Outcome = outcome
	}
}

// Answer has calls Arrive, and hands them back to their node, whose next round records them.
func (w *World) Answer(node *dispatch.Dispatcher, calls []*dispatch.Call, outcome provider.Outcome) {
	for _, c := range calls {
		w.Arrive(c, outcome)
	}
	node.Collect(calls)
}

// Record gives each call's lone message a result, and runs the round that records them. It leaves Taken as it is.
func (w *World) Record(node *dispatch.Dispatcher, calls []*dispatch.Call, result provider.Result) {
	for _, c := range calls {
		c.Answer.Results = []provider.Result{result}
	}
	node.Collect(calls)
	w.Round(node)
}

// Drain accepts every call until three seconds have brought none, and returns them.
func (w *World) Drain(node *dispatch.Dispatcher) (all []*dispatch.Call) {
	for quiet := 0; quiet < 3; {
		calls := w.Round(node)
		w.Answer(node, calls, provider.Accepted)
		if all = append(all, calls...); len(calls) == 0 {
			quiet++
			w.Advance(time.Second)
		}
	}
	return all
}

// Size counts the messages in some calls.
func Size(calls []*dispatch.Call) (messages int) {
	for _, c := range calls {
		messages += len(c.Messages)
	}
	return messages
}

package deliverytest

import (
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/dispatch"
)

// The two ways in which a call goes unanswered, which the node cannot tell apart.
const (
	// Lost means that the call never reached the provider.
	Lost = provider.Unknown
	// AcceptedUnanswered means that the provider accepted the call, so its messages reach people.
	AcceptedUnanswered provider.Outcome = "accepted unanswered"
)

// Round runs one round of a node's dispatcher. It records the results that the dispatcher has collected, and returns
// the newly claimed calls without making them.
func (env *Env) Round(node *dispatch.Dispatcher) []*dispatch.Call {
	calls, err := node.Round(env.t.Context(), true)
	require.NoError(env.t, err)
	return calls
}

// Arrive has a call reach the provider, with one outcome for all its messages or one for each. The dispatcher does not
// see the result until Collect. A call that is past its deadline is not taken, whatever the outcomes.
func (env *Env) Arrive(c *dispatch.Call, outcomes ...provider.Outcome) {
	claim := c.Claim()
	if !env.Now.Before(claim.Deadline) {
		outcomes = []provider.Outcome{provider.NotTaken}
	}
	c.Answer.Results = make([]provider.Result, len(c.Messages))
	for i, m := range c.Messages {
		outcome := outcomes[min(i, len(outcomes)-1)]
		if outcome == provider.Accepted || outcome == AcceptedUnanswered {
			id := messaging.MessageID{Batch: claim.Batch, Seq: m.Seq}.String()
			env.Taken[id] = append(env.Taken[id], claim.Channel)
		}
		if outcome == AcceptedUnanswered {
			outcome = provider.Unknown
		}
		c.Answer.Results[i].Outcome = outcome
	}
}

// Answer runs Arrive for each call, and has the dispatcher collect them. Its next round records the results.
func (env *Env) Answer(node *dispatch.Dispatcher, calls []*dispatch.Call, outcome provider.Outcome) {
	for _, c := range calls {
		env.Arrive(c, outcome)
	}
	node.Collect(calls)
}

// Record sets the result of calls that hold one message each, and runs the round that records them. It does not change
// Taken.
func (env *Env) Record(node *dispatch.Dispatcher, calls []*dispatch.Call, result provider.Result) {
	for _, c := range calls {
		c.Answer.Results = []provider.Result{result}
	}
	node.Collect(calls)
	env.Round(node)
}

// Drain runs rounds and accepts every call, and returns the calls. It moves the clock a second after each round that
// claims nothing, and stops after three such rounds.
func (env *Env) Drain(node *dispatch.Dispatcher) (all []*dispatch.Call) {
	for idleRounds := 0; idleRounds < 3; {
		calls := env.Round(node)
		env.Answer(node, calls, provider.Accepted)
		all = append(all, calls...)
		if len(calls) == 0 {
			idleRounds++
			env.Advance(time.Second)
		}
	}
	return all
}

// CountMessages counts the messages in some calls.
func CountMessages(calls []*dispatch.Call) (messages int) {
	for _, c := range calls {
		messages += len(c.Messages)
	}
	return messages
}

// CountByChannel counts the messages in some calls for each channel.
func CountByChannel(calls []*dispatch.Call) map[ident.ID]int {
	counts := map[ident.ID]int{}
	for _, c := range calls {
		counts[c.Claim().Channel] += len(c.Messages)
	}
	return counts
}

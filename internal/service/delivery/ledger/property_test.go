package ledger_test

import (
	"cmp"
	"flag"
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/audit"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/dispatch"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

const audience = 8

// answered stands for a call whose messages each have an outcome of their own.
const answered provider.Outcome = "answered"

var (
	outcomesOfMessages = []provider.Outcome{provider.Accepted, provider.Accepted, provider.Rejected, provider.Retry}
	outcomesOfCalls    = []provider.Outcome{answered, answered, answered, provider.NotTaken, provider.Refused, deliverytest.Lost, deliverytest.AcceptedUnanswered}
)

// history is one random sequence of events for two campaigns to the same people, on two nodes and two channels.
type history struct {
	*deliverytest.Env
	t        *rapid.T
	merchant ident.Merchant
	lookup   bool
	cap      int
	channels []channel.Channel
	commands []*messaging.Command
	nodes    []*dispatch.Dispatcher
	calls    []*openCall
	optedOut map[string]bool
	before   map[string]messaging.Message
	// prices is what the wallet pays for a part on each channel, and receipts the first that each message was sent.
	prices   map[ident.ID]money.Amount
	receipts map[string]string
	toppedUp money.Amount
}

type openCall struct {
	*dispatch.Call
	node *dispatch.Dispatcher
}

// Run it on other histories with -rapid.seed and -rapid.checks.
func TestNoHistorySendsTwiceOrLosesAnyone(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "20270104", "rapid.checks": "40", "rapid.steps": "80"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			require.NoError(t, flag.Set(name, value))
		}
	}
	database := dbtest.Open(t, store.Schema)
	rapid.Check(t, func(t *rapid.T) {
		h := &history{
			Env: deliverytest.New(t, database), t: t, lookup: rapid.Bool().Draw(t, "lookup"), cap: rapid.IntRange(1, 2).Draw(t, "cap"),
			optedOut: map[string]bool{}, prices: map[ident.ID]money.Amount{}, receipts: map[string]string{},
		}
		for _, table := range []string{"batches", "claims", "lookups", "delivery_outbox", "channels", "totals"} { // Rows of an earlier history.
			_, err := database.Exec(h.t.Context(), "DELETE FROM "+table)
			require.NoError(t, err)
		}
		h.merchant = h.Merchant(policy.MarketingCap{Count: h.cap, Hours: 744})
		for priority := range int64(2) {
			h.addChannel(t, priority)
			h.topUp(t, 24, 30) // A campaign has 12 parts, at up to 2 each.
			expiresAt := pick(t, "expiry", []time.Time{{}, {}, h.Now.Add(20 * time.Second)})
			h.commands, h.nodes = append(h.commands, new(h.LaunchUntil(h.merchant, expiresAt, deliverytest.Recipients(0, audience)))), append(h.nodes, h.NewDispatcher())
		}
		t.Repeat(map[string]func(*rapid.T){
			"round": h.runRound, "round again": h.runRound, "arrive": h.arriveOne, "arrive again": h.arriveOne,
			"answer": h.answerOne, "answer again": h.answerOne, "crash": h.crash, "recover": h.recover, "receipt": h.receipt,
			"receipt group": h.receiptGroup,
			"wait":          func(t *rapid.T) { h.Advance(pick(t, "wait", []time.Duration{1e6, 2e8, 1e9, 35e8})) },
			"top up":        func(t *rapid.T) { h.topUp(t, 1, 3) }, "person": h.userAction, "": func(*rapid.T) { h.audit() },
		})
		h.runToCompletion(t)
		h.Advance(74 * time.Hour)
		h.RunUntilIdle(h.Wallets.ChargeUnknowns)
		h.audit()
		require.Equal(t, "0.00", h.Wallet(h.merchant)[1], "nothing stays reserved")
		for _, id := range slices.Sorted(maps.Keys(h.Taken)) {
			h.receiptFor(t, id)
		}
		h.audit()
	})
}

// addChannel makes one of the merchant's own, which the wallet does not pay for, or one of the platform's.
func (h *history) addChannel(t *rapid.T, priority int64) {
	owner, price := pick(t, "owner", []ident.Merchant{channel.Platform, channel.Platform, h.merchant}), pick(t, "price", []string{"0.045", "1", "2"})
	made := h.Channel(owner, rapid.IntRange(1, 3).Draw(t, "batch size"), h.lookup, channel.Limits{
		Priority: &priority, MaxInFlight: new(rapid.Int64Range(1, 3).Draw(t, "in flight")), TimeoutMS: new(int64(2000)), Price: &price,
	})
	if h.channels = append(h.channels, made); owner == channel.Platform {
		h.Grant(made.ID, h.merchant)
		h.prices[made.ID], _ = money.Parse(price)
	}
}

func (h *history) topUp(t *rapid.T, minAmount, maxAmount int) {
	text := strconv.Itoa(rapid.IntRange(minAmount, maxAmount).Draw(t, "top-up"))
	amount, _ := money.Parse(text)
	h.TopUp(h.merchant, text)
	h.toppedUp += amount
}

func (h *history) runRound(t *rapid.T) { h.roundOn(pick(t, "node", h.nodes)) }

func (h *history) roundOn(node *dispatch.Dispatcher) {
	for _, c := range h.Round(node) {
		h.calls = append(h.calls, &openCall{c, node})
		state := h.commands[slices.IndexFunc(h.commands, func(command *messaging.Command) bool { return command.Batch == c.Claim().Batch })].State
		require.Equal(h.t, messaging.BatchOpen, state, "marked in a batch that is not open")
		for _, m := range c.Messages {
			require.False(h.t, h.optedOut[m.Recipient] || m.Recipient == "", "marked after an opt-out or an erasure")
		}
	}
}

func (h *history) callsWhere(arrived bool) []*openCall {
	return slices.DeleteFunc(slices.Clone(h.calls), func(f *openCall) bool { return arrived == (f.Answer.Results == nil) })
}

func (h *history) arriveOne(t *rapid.T) {
	c, outcomes := pick(t, "call", h.callsWhere(false)).Call, []provider.Outcome{pick(t, "outcome", outcomesOfCalls)}
	if outcomes[0] == answered {
		outcomes = xslices.Map(c.Messages, func(messaging.Message) provider.Outcome { return pick(t, "result", outcomesOfMessages) })
	}
	h.Arrive(c, outcomes...)
}

// answerOne may come long after the deadline, as on a node that was frozen. A node that crashed never records it.
func (h *history) answerOne(t *rapid.T) {
	picked := pick(t, "call", h.callsWhere(true))
	h.calls = slices.DeleteFunc(h.calls, func(f *openCall) bool { return f == picked })
	picked.node.Collect([]*dispatch.Call{picked.Call})
}

func (h *history) crash(t *rapid.T) {
	h.nodes[rapid.IntRange(0, 1).Draw(t, "node")] = h.NewDispatcher()
}

func (h *history) recover(t *rapid.T) { h.recoverOn(pick(t, "node", h.nodes)) }

func (h *history) recoverOn(node *dispatch.Dispatcher) {
	_, err := node.RecoverClaims(h.t.Context())
	require.NoError(h.t, err)
	for _, route := range h.channels {
		_, err := node.LookUp(h.t.Context(), store.LookupQueue{Merchant: h.merchant, Channel: route.ID})
		require.NoError(h.t, err)
	}
}

func (h *history) receipt(t *rapid.T) {
	h.receiptFor(t, pick(t, "message", slices.Sorted(maps.Keys(h.Taken))))
}

func (h *history) receiptFor(t *rapid.T, id string) {
	route := h.channels[slices.IndexFunc(h.channels, func(c channel.Channel) bool { return c.ID == h.Taken[id][0] })]
	status := pick(t, "status", []string{"delivered", "undelivered"})
	h.receipts[id] = cmp.Or(h.receipts[id], status)
	h.Post(route, provider.Inbound{Receipts: []provider.Receipt{{ID: id, Delivered: status == "delivered", Code: "X"}}})
}

func (h *history) userAction(t *rapid.T) {
	someone := deliverytest.Number(rapid.IntRange(0, audience-1).Draw(t, "recipient"))
	switch action := pick(t, "action", []string{"open", "open", "open", "paused", "resend", "cancelled", "opt out", "erase"}); action {
	case "opt out":
		_, err := h.Consent.Block(h.t.Context(), h.merchant, someone, policy.BlockMarketing, "")
		require.NoError(t, err)
		h.optedOut[string(someone)] = true
	case "erase":
		require.NoError(t, h.Consent.Forget(h.t.Context(), h.merchant, someone))
		h.optedOut[string(someone)] = true
	default:
		h.applyCommand(pick(t, "campaign", h.commands), action)
	}
}

func (h *history) applyCommand(command *messaging.Command, action string) {
	if command.State == messaging.BatchCancelled {
		return
	}
	stale := *command
	if command.Revision++; action == "resend" {
		command.Resend = messaging.Resend{Revision: command.Revision, To: []messaging.ResendGroup{messaging.FailedGroup, messaging.CappedGroup}}
	} else {
		command.State = messaging.BatchState(action)
	}
	require.NoError(h.t, h.Batches.Apply(h.t.Context(), *command))
	require.NoError(h.t, h.Batches.Apply(h.t.Context(), stale), "a command may come late")
}

// runToCompletion lets everything work again, and checks that every recipient is then accounted for.
func (h *history) runToCompletion(t *rapid.T) {
	report, failure := audit.Run(h.t.Context(), h.DB)
	require.NoError(t, failure)
	require.Empty(t, append(report.CountFaults, report.WalletFaults...), "the doctor finds fault with a sound ledger")
	for _, command := range h.commands {
		h.applyCommand(command, "open")
	}
	for rounds := 0; h.audit() > 0; rounds++ {
		require.Less(t, rounds, 60, "the campaigns never end")
		for _, f := range h.callsWhere(false) {
			h.Arrive(f.Call, provider.Accepted)
		}
		for _, f := range h.calls {
			f.node.Collect([]*dispatch.Call{f.Call})
		}
		h.calls, h.Now = nil, h.Now.Add(1500*time.Millisecond)
		for _, node := range h.nodes {
			h.roundOn(node)
			h.recoverOn(node)
		}
	}
	for range 2 { // A resend may still have a page to process.
		h.Advance(time.Second)
		h.roundOn(h.nodes[0])
	}
	if h.audit() > 0 {
		h.runToCompletion(t)
		return
	}
	h.RunOutbox()
	for _, command := range h.commands {
		if report := h.Reports[command.Batch]; command.State != messaging.BatchCancelled {
			require.True(t, report.Finished && report.Revision == command.Revision, "%+v", report)
		}
	}
}

func pick[T any](t *rapid.T, label string, from []T) T {
	if len(from) == 0 {
		t.Skip("there is no " + label) // Rapid then draws another step.
	}
	return from[rapid.IntRange(0, len(from)-1).Draw(t, label)]
}

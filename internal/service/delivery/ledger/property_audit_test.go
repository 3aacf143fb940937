package ledger_test

import (
	"cmp"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// audit checks the ledger against the provider's record and against itself, and counts the unfinished messages.
func (h *history) audit() (unfinished int) {
	now, copies := map[string]messaging.Message{}, map[int64]int{}
	for _, command := range h.commands {
		batch := &store.Batch{ID: command.Batch}
		messages, err := store.Messages(h.t.Context(), h.DB, batch, []int64{1, 2, 3, 4, 5, 6, 7, 8})
		require.NoError(h.t, err)
		require.Len(h.t, messages, audience)
		for _, m := range messages {
			id := messaging.MessageID{Batch: command.Batch, Seq: m.Seq}.String()
			now[id] = m
			copies[m.Seq] += len(h.Taken[id])
			h.auditMessage(m, cmp.Or(h.before[id].State, messaging.Pending), len(h.Taken[id]))
			if m.State == messaging.Pending || m.State == messaging.Sending || m.State == messaging.Unknown && h.lookup {
				unfinished++
			}
		}
		h.auditSums(batch, messages)
		h.auditStatusIndex(batch, messages)
	}
	h.before = now
	h.auditMoney(now)
	for _, count := range copies {
		require.LessOrEqual(h.t, count, h.cap, "over the frequency cap")
	}
	for _, route := range h.channels {
		inFlight := slices.DeleteFunc(h.callsWhere(false), func(f *openCall) bool {
			return f.Claim().Channel != route.ID || !h.Now.Before(f.Claim().Deadline)
		})
		require.LessOrEqual(h.t, int64(len(inFlight)), route.MaxInFlight)
	}
	return unfinished
}

func (h *history) auditMessage(m messaging.Message, before messaging.State, copies int) {
	require.LessOrEqual(h.t, copies, 1, "sent twice")
	switch m.State {
	case messaging.Accepted, messaging.Delivered, messaging.Undelivered:
		require.Equal(h.t, 1, copies, "%s, but the provider never took it", m.State)
	case messaging.Sending, messaging.Unknown:
	default:
		require.Zero(h.t, copies, "%s, but the provider took it", m.State)
	}
	switch before {
	case messaging.Delivered, messaging.Undelivered, messaging.Cancelled:
		require.Equal(h.t, before, m.State)
	case messaging.Accepted:
		require.Contains(h.t, []messaging.State{messaging.Accepted, messaging.Delivered, messaging.Undelivered}, m.State)
	}
}

func (h *history) auditSums(batch *store.Batch, messages []messaging.Message) {
	want, owed := map[store.Bucket]store.Amount{}, map[messaging.State]int64{}
	for _, m := range messages {
		sum := want[store.BucketOf(m.Status)]
		want[store.BucketOf(m.Status)] = store.Amount{Messages: sum.Messages + 1, Parts: sum.Parts + m.Parts}
		if m.Reason == messaging.Unresolved {
			m.State = messaging.Accepted
		}
		owed[m.State] += m.Parts
	}
	totals, billed := map[store.Bucket]store.Amount{}, map[store.EntryKind]int64{}
	require.NoError(h.t, db.Each(h.t.Context(), h.DB, func(row db.Row) error {
		var (
			b store.Bucket
			a store.Amount
		)
		err := row.Scan(&b.Hour, &b.Channel, &b.State, &b.Reason, &b.Code, &a.Messages, &a.Parts)
		totals[b] = a
		return err
	}, "SELECT hour, channel_id, state, reason, code, messages, parts FROM totals WHERE batch_id = ? AND (messages <> 0 OR parts <> 0)", batch.ID))
	require.Equal(h.t, want, totals)

	require.NoError(h.t, db.Each(h.t.Context(), h.DB, func(row db.Row) error {
		var (
			kind  store.EntryKind
			parts int64
		)
		err := row.Scan(&kind, &parts)
		billed[kind] += parts
		return err
	}, "SELECT kind, parts FROM billing_entries WHERE merchant_id = ? AND batch_id = ?", h.merchant, batch.ID))
	require.Equal(h.t, owed[messaging.Pending]+owed[messaging.Sending]+owed[messaging.Unknown],
		billed[store.Reserve]-billed[store.Release]-billed[store.Charge], "reserved")
	require.Equal(h.t, owed[messaging.Accepted]+owed[messaging.Delivered], billed[store.Charge]-billed[store.Refund], "charged")
}

// auditStatusIndex checks that the log finds each message by its exact status, and that the index counts no other.
func (h *history) auditStatusIndex(batch *store.Batch, messages []messaging.Message) {
	batch.Kind = policy.CampaignBatch
	alike := map[messaging.Status][]int64{}
	for _, m := range messages {
		status := messaging.Status{State: m.State, Reason: m.Reason, Channel: m.Channel, At: m.At}
		alike[status] = append(alike[status], m.Seq)
	}
	for s, seqs := range alike {
		filter := store.LogFilter{State: s.State, Reason: s.Reason, Channel: s.Channel, From: s.At, To: s.At.Add(time.Millisecond)}
		found, err := store.LogOfBatches(h.t.Context(), h.DB, []store.Batch{*batch}, filter, store.LogStart, audience)
		require.NoError(h.t, err)
		require.Subset(h.t, xslices.Map(found, func(m store.LogEntry) int64 { return m.Seq }), seqs)
	}
	counted, err := db.Get[int](h.t.Context(), h.DB, "SELECT SUM(ABS(messages)) FROM spans WHERE batch_id = ?", batch.ID)
	require.NoError(h.t, err)
	require.Equal(h.t, audience, counted)
}

// auditMoney compares the wallet with the top-ups, with its own entries, and with what the gateways took at their prices.
func (h *history) auditMoney(messages map[string]messaging.Message) {
	account, err := store.GetAccount(h.t.Context(), h.DB, h.merchant)
	require.NoError(h.t, err)
	require.Equal(h.t, h.toppedUp, account.Balance+account.Reserved+account.Spent)
	require.GreaterOrEqual(h.t, account.Balance, money.Amount(0))
	entries, err := db.One(h.t.Context(), h.DB, func(w *store.Wallet) []any { return []any{&w.Balance, &w.Reserved, &w.Spent} },
		"SELECT SUM(balance), SUM(reserved), SUM(spent) FROM billing_entries WHERE merchant_id = ?", h.merchant)
	require.NoError(h.t, err)
	require.Equal(h.t, account.Wallet, entries)
	stated, err := db.Get[money.Amount](h.t.Context(), h.DB, "SELECT SUM(charged - refunded) FROM statement_lines WHERE merchant_id = ?", h.merchant)
	require.NoError(h.t, err)
	require.Equal(h.t, account.Spent, stated)

	var record, unknowns money.Amount
	unsettled := false
	for id, m := range messages {
		parts := 1 + (m.Seq-1)%2
		switch {
		case m.Reason == messaging.Unresolved:
			unknowns += h.prices[m.Channel].Times(parts)
		case m.State == messaging.Pending || m.State == messaging.Sending || m.State == messaging.Unknown:
			unsettled = true
		case len(h.Taken[id]) > 0 && h.receipts[id] != "undelivered":
			record += h.prices[h.Taken[id][0]].Times(parts)
		}
	}
	require.Equal(h.t, record+unknowns, account.Spent)
	require.True(h.t, unsettled || account.Reserved == 0, "money is reserved for nothing")
}

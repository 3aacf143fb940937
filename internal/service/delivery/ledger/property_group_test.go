package ledger_test

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
)

// What can go wrong with a grouped commit.
const (
	noFault    = "none"
	badItem    = "bad item"
	killBefore = "killed after some writes, before the commit"
	killAfter  = "killed after the commit, before any answer"
)

// receiptGroup has several callers post a receipt each, as one group. A caller that gets no acknowledgement posts again
// later, as a provider does.
func (h *history) receiptGroup(t *rapid.T) {
	l := h.Dispatcher.Ledger
	var calls []func() error
	for range rapid.IntRange(2, 5).Draw(t, "callers") {
		id := pick(t, "message", slices.Sorted(maps.Keys(h.Taken)))
		// A message keeps its first receipt's status, so that a group which is posted twice cannot change the order.
		status := cmp.Or(h.receipts[id], pick(t, "status", []string{"delivered", "undelivered"}))
		h.receipts[id] = status
		calls = append(calls, h.postReceipt(h.Taken[id][0], id, status == "delivered"))
	}
	good := slices.Clone(calls)
	fault, badAt := pick(t, "fault", []string{noFault, badItem, killBefore, killAfter}), -1
	undo := func() {}
	switch fault {
	case badItem:
		badAt = rapid.IntRange(0, len(calls)).Draw(t, "position")
		var bad string
		bad, undo = h.addDamagedBatch()
		calls = slices.Insert(calls, badAt, h.postReceipt(h.channels[0].ID, bad, true))
	case killBefore: // The messages are updated before that table is.
		h.exec("ALTER TABLE spans RENAME TO spans_away")
		undo = func() { h.exec("ALTER TABLE spans_away RENAME TO spans") }
	case killAfter:
		l.OnOutcome = func(context.Context, ledger.OutcomeCount) { panic("killed") }
		undo = func() { l.OnOutcome = nil }
	}
	errs := behindAWrite(t, l, h.merchant, calls...)
	undo()

	if badAt >= 0 {
		require.Error(t, errs[badAt])
		errs = slices.Delete(errs, badAt, badAt+1)
	}
	for i, err := range errs {
		if fault == noFault || fault == badItem {
			require.NoError(t, err)
		} else if err != nil {
			require.NoError(t, good[i]())
		}
	}
}

func (h *history) postReceipt(via ident.ID, id string, delivered bool) func() error {
	route := h.channels[slices.IndexFunc(h.channels, func(c channel.Channel) bool { return c.ID == via })]
	return func() error {
		return h.TryPost(route, provider.Inbound{Receipts: []provider.Receipt{{ID: id, Delivered: delivered, Code: "X"}}})
	}
}

// addDamagedBatch stores a batch that cannot be read, and returns the ID of a message in it.
func (h *history) addDamagedBatch() (message string, remove func()) {
	id := h.Begin(h.merchant, h.Now)
	h.exec("UPDATE batches SET tariff = 'damaged' WHERE id = ?", id)
	return messaging.MessageID{Batch: id, Seq: 1}.String(), func() { h.exec("DELETE FROM batches WHERE id = ?", id) }
}

func (h *history) exec(statement string, args ...any) {
	_, err := h.DB.Exec(h.t.Context(), statement, args...)
	require.NoError(h.t, err)
}

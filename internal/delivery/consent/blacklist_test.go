package consent_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/phone"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

func TestANumberThatIsDeadThreeTimesInARowGetsNoMoreMarketing(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	through := w.Channel(merchant, 1, false, channel.Limits{})
	for _, delivered := range []bool{false, false, true, false, false, false} {
		require.Empty(t, w.Blacklist(merchant))
		receipt := provider.Receipt{ID: deliverytest.MessageID(w.Launch(merchant, 1), 1).String(), Delivered: delivered}
		if w.Drain(node); !delivered {
			receipt.Fault = provider.Dead
		}
		w.Post(through, provider.News{Receipts: []provider.Receipt{receipt, receipt}})
	}
	require.Equal(t, map[phone.Number]string{deliverytest.Number(0): store.FromStrikes}, w.Blacklist(merchant))
}

func TestAnOptOutReplacesTheEntryOfADeadNumber(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	through := w.Channel(merchant, 1, false, channel.Limits{})
	for range 3 {
		w.Launch(merchant, 1)
		w.Record(node, w.Round(node), provider.Result{Outcome: provider.Rejected, Fault: provider.Dead})
	}
	require.Equal(t, map[phone.Number]string{deliverytest.Number(0): store.FromStrikes}, w.Blacklist(merchant))
	w.Post(through, provider.News{Replies: []provider.Reply{{From: "13900000000", Text: "退订"}}})
	require.Equal(t, map[phone.Number]string{deliverytest.Number(0): store.FromReply}, w.Blacklist(merchant))
}

package consent_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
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
		w.Post(through, provider.Inbound{Receipts: []provider.Receipt{receipt, receipt}})
	}
	require.Equal(t, map[phone.Number]string{deliverytest.Number(0): store.FromDeadNumber}, w.Blacklist(merchant))
}

func TestOnlyAPersonsWishOutlastsTheRestOfADeadNumber(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant, ctx := w.Merchant(), t.Context()
	through := w.Channel(merchant, 1, false, channel.Limits{})
	const dead, optsOut, isBlocked, optedOutBefore, erased, erasedUnclear = 0, 1, 2, 3, 4, 5
	reply := func(i int, text string) {
		w.Post(through, provider.Inbound{Replies: []provider.Reply{{From: string(deliverytest.Number(i)), Text: text}}})
	}
	var reports []provider.Receipt
	for range 3 {
		campaign := w.Launch(merchant, 6)
		w.Drain(node)
		for seq := range int64(6) {
			reports = append(reports, provider.Receipt{ID: deliverytest.MessageID(campaign, seq+1).String(), Fault: provider.Dead})
		}
	}
	reply(optedOutBefore, "退订")
	w.Post(through, provider.Inbound{Receipts: reports})
	reply(optsOut, "退订")
	reply(erasedUnclear, "烦不烦")
	_, err := w.Consent.Block(ctx, merchant, deliverytest.Number(isBlocked), policy.BlockMarketing, "")
	require.NoError(t, err)
	require.NoError(t, w.Consent.Forget(ctx, merchant, deliverytest.Number(erased)))
	require.NoError(t, w.Consent.Forget(ctx, merchant, deliverytest.Number(erasedUnclear)))

	sentAfter := func(wait time.Duration) (numbers []phone.Number) {
		w.Advance(wait)
		w.Finish(w.Consent.EndRests)
		w.Launch(merchant, 6)
		for _, call := range w.Drain(node) {
			numbers = append(numbers, phone.Number(call.Messages[0].Recipient))
		}
		return numbers
	}
	require.ElementsMatch(t, []phone.Number{deliverytest.Number(erased)}, sentAfter(30*24*time.Hour-time.Minute))
	require.ElementsMatch(t, []phone.Number{deliverytest.Number(dead), deliverytest.Number(erased)}, sentAfter(time.Minute))
	require.Equal(t, map[phone.Number]string{
		deliverytest.Number(optsOut): store.FromReply, deliverytest.Number(isBlocked): store.FromMerchant, deliverytest.Number(optedOutBefore): store.FromReply,
	}, w.Blacklist(merchant))
}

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
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	through := env.Channel(merchant, 1, false, channel.Limits{})
	for _, delivered := range []bool{false, false, true, false, false, false} {
		require.Empty(t, env.Blacklist(merchant))
		receipt := provider.Receipt{ID: deliverytest.MessageID(env.Launch(merchant, 1), 1).String(), Delivered: delivered}
		if env.Drain(node); !delivered {
			receipt.Fault = provider.Dead
		}
		env.Post(through, provider.Inbound{Receipts: []provider.Receipt{receipt, receipt}})
	}
	require.Equal(t, map[phone.Number]string{deliverytest.Number(0): store.FromDeadNumber}, env.Blacklist(merchant))
}

func TestOnlyAnOptOutOutlastsTheExpiryOfADeadNumber(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant, ctx := env.Merchant(), t.Context()
	through := env.Channel(merchant, 1, false, channel.Limits{})
	const dead, optsOut, isBlocked, optedOutBefore, erased, erasedUnclear = 0, 1, 2, 3, 4, 5
	reply := func(i int, text string) {
		env.Post(through, provider.Inbound{Replies: []provider.Reply{{From: string(deliverytest.Number(i)), Text: text}}})
	}
	var reports []provider.Receipt
	for range 3 {
		campaign := env.Launch(merchant, 6)
		env.Drain(node)
		for seq := range int64(6) {
			reports = append(reports, provider.Receipt{ID: deliverytest.MessageID(campaign, seq+1).String(), Fault: provider.Dead})
		}
	}
	reply(optedOutBefore, "退订")
	env.Post(through, provider.Inbound{Receipts: reports})
	reply(optsOut, "退订")
	reply(erasedUnclear, "烦不烦")
	_, err := env.Consent.Block(ctx, merchant, deliverytest.Number(isBlocked), policy.BlockMarketing, "")
	require.NoError(t, err)
	require.NoError(t, env.Consent.Forget(ctx, merchant, deliverytest.Number(erased)))
	require.NoError(t, env.Consent.Forget(ctx, merchant, deliverytest.Number(erasedUnclear)))

	sentAfter := func(wait time.Duration) (numbers []phone.Number) {
		env.Advance(wait)
		env.RunUntilIdle(env.Consent.DeleteExpired)
		env.Launch(merchant, 6)
		for _, call := range env.Drain(node) {
			numbers = append(numbers, phone.Number(call.Messages[0].Recipient))
		}
		return numbers
	}
	require.ElementsMatch(t, []phone.Number{deliverytest.Number(erased)}, sentAfter(30*24*time.Hour-time.Minute))
	require.ElementsMatch(t, []phone.Number{deliverytest.Number(dead), deliverytest.Number(erased)}, sentAfter(time.Minute))
	require.Equal(t, map[phone.Number]string{
		deliverytest.Number(optsOut): store.FromReply, deliverytest.Number(isBlocked): store.FromMerchant, deliverytest.Number(optedOutBefore): store.FromReply,
	}, env.Blacklist(merchant))
}

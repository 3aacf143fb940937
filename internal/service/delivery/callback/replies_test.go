package callback_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/callback"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

func TestOnASharedChannelRepliesAndOptOutsFindTheirMerchants(t *testing.T) {
	w, node := deliverytest.Start(t)
	longAgo, lately, last, refused := w.Merchant(), w.Merchant(), w.Merchant(), w.Merchant()
	shared := w.SharedChannel("0", channel.Limits{}, longAgo, lately, last, refused)
	for _, merchant := range []ident.Merchant{longAgo, lately, last} {
		w.Now = w.Now.AddDate(0, 0, 16)
		w.Launch(merchant, 2)
		w.Drain(node)
	}
	w.Launch(refused, 1)
	w.Record(node, w.Round(node), provider.Result{Outcome: provider.Rejected})

	optOut := provider.Reply{From: "13900000000", Text: "退订", Reference: "1"}
	w.Post(shared, provider.Inbound{Replies: []provider.Reply{optOut, optOut, {From: "13700000000", Text: "stranger"}}})
	for merchant, want := range map[ident.Merchant][]string{last: {"退订"}, channel.Platform: {"stranger"}, lately: nil, refused: nil} {
		require.ElementsMatch(t, want, w.Replies(merchant))
	}

	w.LaunchTo(refused, deliverytest.Number(1))
	w.Record(node, w.Round(node), provider.Result{Outcome: provider.Rejected, Code: "21610", Fault: provider.OptedOut})
	w.RunOutbox()
	both := map[phone.Number]string{deliverytest.Number(0): store.FromReply, deliverytest.Number(1): store.FromProvider}
	for merchant, want := range map[ident.Merchant]map[phone.Number]string{longAgo: {}, lately: both, last: both, refused: {deliverytest.Number(1): store.FromProvider}} {
		require.Equal(t, want, w.Blacklist(merchant))
	}
}

func TestAReplyThatIsPostedAgainReachesNoSecondMerchant(t *testing.T) {
	w, node := deliverytest.Start(t)
	first, second := w.Merchant(), w.Merchant()
	shared := w.SharedChannel("0", channel.Limits{}, first, second)
	inbound := provider.Inbound{Replies: []provider.Reply{{From: "13900000000", Text: "my address is", Reference: "1"}}}
	w.Launch(first, 1)
	w.Drain(node)
	w.Post(shared, inbound)
	w.Launch(second, 1)
	w.Drain(node)
	w.Post(shared, inbound)
	require.Len(t, w.Replies(first), 1)
	require.Empty(t, w.Replies(second))
}

func TestOnASharedChannelAnUnclearReplyReachesTheOthersOnceItIsAnOptOut(t *testing.T) {
	w, node := deliverytest.Start(t)
	earlier, last := w.Merchant(), w.Merchant()
	shared := w.SharedChannel("0", channel.Limits{}, earlier, last)
	for _, merchant := range []ident.Merchant{earlier, last} {
		w.Now = w.Now.AddDate(0, 0, 1)
		w.Launch(merchant, 1)
		w.Drain(node)
	}
	w.Post(shared, provider.Inbound{Replies: []provider.Reply{{From: "13900000000", Text: "烦不烦"}}})
	waiting, err := w.Callbacks.Replies(t.Context(), last, callback.ReplyFilter{Unclear: true}, page.Request{})
	require.NoError(t, err)
	require.Len(t, waiting.Items, 1)
	require.Empty(t, w.Blacklist(earlier))

	_, err = w.Callbacks.Settle(t.Context(), last, waiting.Items[0].ID, true)
	require.NoError(t, err)
	for _, merchant := range []ident.Merchant{earlier, last} {
		require.Equal(t, map[phone.Number]string{deliverytest.Number(0): store.FromReply}, w.Blacklist(merchant))
	}
}

func TestAReplyWithNoIDIsStoredOnceUnlessThereIsReasonToSayItAgain(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	through := w.Channel(merchant, 1, false, channel.Limits{})
	stored := func(text, reference string) int {
		before := len(w.Replies(merchant))
		w.Advance(time.Second)
		w.Post(through, provider.Inbound{Replies: []provider.Reply{{From: "13900000000", Text: text, Reference: reference}}})
		w.Advance(time.Second)
		return len(w.Replies(merchant)) - before
	}
	require.Equal(t, []int{1, 1, 0, 0}, []int{stored("好", ""), stored("几点", ""), stored("好", ""), stored("几点", "")})
	w.Launch(merchant, 1)
	w.Drain(node)
	require.Equal(t, []int{1, 0}, []int{stored("好", ""), stored("好", "")}, "it answers a new message")
	w.Advance(time.Hour)
	require.Equal(t, 1, stored("好", ""))

	require.Equal(t, []int{1, 0, 1}, []int{stored("STOP", ""), stored("STOP", ""), stored("STOP", "7")})
	require.NoError(t, w.Consent.Unblock(t.Context(), merchant, deliverytest.Number(0)))
	require.Zero(t, stored("STOP", "7"))
	require.Empty(t, w.Blacklist(merchant))
	require.Equal(t, 1, stored("STOP", ""))
	require.Len(t, w.Blacklist(merchant), 1)
}

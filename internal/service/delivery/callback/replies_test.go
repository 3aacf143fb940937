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
	env, node := deliverytest.Start(t)
	longAgo, lately, last, refused := env.Merchant(), env.Merchant(), env.Merchant(), env.Merchant()
	shared := env.SharedChannel("0", channel.Limits{}, longAgo, lately, last, refused)
	for _, merchant := range []ident.Merchant{longAgo, lately, last} {
		env.Now = env.Now.AddDate(0, 0, 16)
		env.Launch(merchant, 2)
		env.Drain(node)
	}
	env.Launch(refused, 1)
	env.Record(node, env.Round(node), provider.Result{Outcome: provider.Rejected})

	optOut := provider.Reply{From: "13900000000", Text: "退订", Reference: "1"}
	env.Post(shared, provider.Inbound{Replies: []provider.Reply{optOut, optOut, {From: "13700000000", Text: "stranger"}}})
	for merchant, want := range map[ident.Merchant][]string{last: {"退订"}, channel.Platform: {"stranger"}, lately: nil, refused: nil} {
		require.ElementsMatch(t, want, env.Replies(merchant))
	}

	env.LaunchTo(refused, deliverytest.Number(1))
	env.Record(node, env.Round(node), provider.Result{Outcome: provider.Rejected, Code: "21610", Fault: provider.OptedOut})
	env.RunOutbox()
	both := map[phone.Number]string{deliverytest.Number(0): store.FromReply, deliverytest.Number(1): store.FromProvider}
	for merchant, want := range map[ident.Merchant]map[phone.Number]string{longAgo: {}, lately: both, last: both, refused: {deliverytest.Number(1): store.FromProvider}} {
		require.Equal(t, want, env.Blacklist(merchant))
	}
}

func TestAReplyThatIsPostedAgainReachesNoSecondMerchant(t *testing.T) {
	env, node := deliverytest.Start(t)
	first, second := env.Merchant(), env.Merchant()
	shared := env.SharedChannel("0", channel.Limits{}, first, second)
	inbound := provider.Inbound{Replies: []provider.Reply{{From: "13900000000", Text: "my address is", Reference: "1"}}}
	env.Launch(first, 1)
	env.Drain(node)
	env.Post(shared, inbound)
	env.Launch(second, 1)
	env.Drain(node)
	env.Post(shared, inbound)
	require.Len(t, env.Replies(first), 1)
	require.Empty(t, env.Replies(second))
}

func TestOnASharedChannelAnUnclearReplyReachesTheOthersOnceItIsAnOptOut(t *testing.T) {
	env, node := deliverytest.Start(t)
	earlier, last := env.Merchant(), env.Merchant()
	shared := env.SharedChannel("0", channel.Limits{}, earlier, last)
	for _, merchant := range []ident.Merchant{earlier, last} {
		env.Now = env.Now.AddDate(0, 0, 1)
		env.Launch(merchant, 1)
		env.Drain(node)
	}
	env.Post(shared, provider.Inbound{Replies: []provider.Reply{{From: "13900000000", Text: "烦不烦"}}})
	waiting, err := env.Callbacks.Replies(t.Context(), last, callback.ReplyFilter{Unclear: true}, page.Request{})
	require.NoError(t, err)
	require.Len(t, waiting.Items, 1)
	require.Empty(t, env.Blacklist(earlier))

	_, err = env.Callbacks.Settle(t.Context(), last, waiting.Items[0].ID, true)
	require.NoError(t, err)
	for _, merchant := range []ident.Merchant{earlier, last} {
		require.Equal(t, map[phone.Number]string{deliverytest.Number(0): store.FromReply}, env.Blacklist(merchant))
	}
}

func TestAReplyWithNoIDIsStoredOnceUnlessItMayBeNew(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	through := env.Channel(merchant, 1, false, channel.Limits{})
	stored := func(text, reference string) int {
		before := len(env.Replies(merchant))
		env.Advance(time.Second)
		env.Post(through, provider.Inbound{Replies: []provider.Reply{{From: "13900000000", Text: text, Reference: reference}}})
		env.Advance(time.Second)
		return len(env.Replies(merchant)) - before
	}
	require.Equal(t, []int{1, 1, 0, 0}, []int{stored("好", ""), stored("几点", ""), stored("好", ""), stored("几点", "")})
	env.Launch(merchant, 1)
	env.Drain(node)
	require.Equal(t, []int{1, 0}, []int{stored("好", ""), stored("好", "")}, "it answers a new message")
	env.Advance(time.Hour)
	require.Equal(t, 1, stored("好", ""))

	require.Equal(t, []int{1, 0, 1}, []int{stored("STOP", ""), stored("STOP", ""), stored("STOP", "7")})
	require.NoError(t, env.Consent.Unblock(t.Context(), merchant, deliverytest.Number(0)))
	require.Zero(t, stored("STOP", "7"))
	require.Empty(t, env.Blacklist(merchant))
	require.Equal(t, 1, stored("STOP", ""))
	require.Len(t, env.Blacklist(merchant), 1)
}

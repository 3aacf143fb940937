package callback_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent/tencenttest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
)

func TestAReceiptFindsItsMessageOnItsOwnersOtherChannelOfTheAccount(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	add := func(owner ident.Merchant, gateway string, enabled bool) channel.Channel {
		return env.ChannelOfKind(owner, deliverytest.FakeKind, map[string]any{"BatchSize": 1, "Gateway": gateway}, channel.Limits{Enabled: &enabled})
	}
	add(merchant, "a", true)
	campaign := env.Launch(merchant, 1)
	env.Record(node, env.Round(node), provider.Result{Outcome: provider.Accepted, References: []string{"1"}})
	inbound := provider.Inbound{Receipts: []provider.Receipt{{Reference: "1", Delivered: true}}}
	env.Post(add(merchant, "b", false), inbound)
	env.Post(add(env.Merchant(), "a", false), inbound)
	require.EqualValues(t, 1, env.Counts(campaign).Accepted, "neither another account's nor another owner's")
	inbound.Replies = []provider.Reply{{From: "1390000****", Text: "R"}}
	env.Post(add(merchant, "a", false), inbound)
	require.EqualValues(t, 1, env.Counts(campaign).Delivered)
	require.Contains(t, env.Blacklist(merchant), deliverytest.Number(0), "so does a masked reply")
}

func TestASharedChannelReceivesRepliesForAnotherOfItsAccount(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant, tencent := env.Merchant(), tencenttest.StartPulls(t)
	sends := env.ChannelOfKind(channel.Platform, "tencent", sendOnly(tencent), channel.Limits{})
	env.Grant(sends.ID, merchant)
	env.Launch(merchant, 20)
	env.Drain(node)
	env.Advance(5 * time.Hour)
	require.NotNil(t, getChannel(t, env, merchant, sends.ID).ReplyFault)

	config := tencent.Config()
	config["region"] = "ap-beijing"
	pulls := env.ChannelOfKind(channel.Platform, "tencent", config, channel.Limits{})
	require.Nil(t, getChannel(t, env, merchant, sends.ID).ReplyFault)
	tencent.AddReply(string(deliverytest.Number(1)), "R", time.Now())
	require.Empty(t, env.Puller(pulls.ID)())
	require.Contains(t, env.Blacklist(merchant), deliverytest.Number(1))

	_, err := env.Channels.Delete(t.Context(), channel.Platform, pulls.ID)
	require.NoError(t, err)
	require.NotNil(t, getChannel(t, env, merchant, sends.ID).ReplyFault)
}

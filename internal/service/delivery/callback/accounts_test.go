package callback_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent/tencenttest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
)

func TestAReceiptFindsItsMessageOnItsOwnersOtherChannelOfTheAccount(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	add := func(owner ident.Merchant, gateway string, on bool) channel.Channel {
		return w.ChannelOfKind(owner, deliverytest.FakeKind, map[string]any{"BatchSize": 1, "Gateway": gateway}, channel.Limits{Enabled: &on})
	}
	add(merchant, "a", true)
	campaign := w.Launch(merchant, 1)
	w.Record(node, w.Round(node), provider.Result{Outcome: provider.Accepted, References: []string{"1"}})
	inbound := provider.Inbound{Receipts: []provider.Receipt{{Reference: "1", Delivered: true}}}
	w.Post(add(merchant, "b", false), inbound)
	w.Post(add(w.Merchant(), "a", false), inbound)
	require.EqualValues(t, 1, w.Counts(campaign).Accepted, "neither another account's nor another owner's")
	inbound.Replies = []provider.Reply{{From: "1390000****", Text: "R"}}
	w.Post(add(merchant, "a", false), inbound)
	require.EqualValues(t, 1, w.Counts(campaign).Delivered)
	require.Contains(t, w.Blacklist(merchant), deliverytest.Number(0), "so does a masked reply")
}

func TestOneOfThePlatformsChannelsHearsForAnother(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant, tencent := w.Merchant(), tencenttest.StartPulls(t)
	sends := w.ChannelOfKind(channel.Platform, "tencent", sendOnly(tencent), channel.Limits{})
	w.Grant(sends.ID, merchant)
	w.Launch(merchant, 20)
	w.Drain(node)
	w.Advance(5 * time.Hour)
	require.NotNil(t, shown(t, w, merchant, sends.ID).Deaf)

	config := tencent.Config()
	config["region"] = "ap-beijing"
	pulls := w.ChannelOfKind(channel.Platform, "tencent", config, channel.Limits{})
	require.Nil(t, shown(t, w, merchant, sends.ID).Deaf)
	tencent.AddReply(string(deliverytest.Number(1)), "R", time.Now())
	require.Empty(t, pullerOf(t, w, pulls.ID)())
	require.Contains(t, w.Blacklist(merchant), deliverytest.Number(1))

	_, err := w.Channels.Delete(t.Context(), channel.Platform, pulls.ID)
	require.NoError(t, err)
	require.NotNil(t, shown(t, w, merchant, sends.ID).Deaf)
}

func TestADeletedChannelPullsWhileItsMarketingMayBeAnswered(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant, tencent := w.Merchant(), tencenttest.StartPulls(t)
	deleted := func(recipients int) (pull func() string) {
		id := w.ChannelOfKind(merchant, "tencent", tencent.Config(), channel.Limits{}).ID
		if recipients > 0 {
			campaign := w.Launch(merchant, recipients)
			w.Drain(node)
			require.Equal(t, messaging.Counts{Audience: 1, Accepted: 1}, w.Counts(campaign))
		}
		_, err := w.Channels.Delete(t.Context(), merchant, id)
		require.NoError(t, err)
		return pullerOf(t, w, id)
	}
	require.Equal(t, "pulled_elsewhere", deleted(0)(), "it sent no marketing")

	first := deleted(1)
	w.Advance(6 * 24 * time.Hour)
	require.NoError(t, w.Channels.EndPullsOfDeleted(t.Context()))
	tencent.AddReply(string(deliverytest.Number(7)), "R", time.Now())
	require.Empty(t, first())
	require.Len(t, w.Blacklist(merchant), 1)

	_, err := w.Channels.Create(t.Context(), w.Merchant(), "CN", channel.NewChannel{Name: "c", Kind: "tencent", Config: tencent.Config()})
	require.Equal(t, "already_pulled", problem.From(err).Code, "it gives way only to its owner")
	second := deleted(1)
	require.Equal(t, "pulled_elsewhere", first(), "it gave way")
	require.Empty(t, second())
	w.Advance(7*24*time.Hour + time.Hour)
	require.NoError(t, w.Channels.EndPullsOfDeleted(t.Context()))
	require.Equal(t, "pulled_elsewhere", second())

	third := deleted(1)
	tencent.RefusePulls(tencenttest.PullReplies, "UnauthorizedOperation")
	require.NotEmpty(t, third())
	w.Advance(time.Minute)
	config := tencent.Config()
	config["pull_receipts"] = false
	w.ChannelOfKind(w.Merchant(), "tencent", config, channel.Limits{})
	require.Equal(t, "pulled_elsewhere", third(), "or to anybody, once it fails")
}

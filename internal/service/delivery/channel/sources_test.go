package channel_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent/tencenttest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
)

func TestAnotherMerchantMayTakeASourceWhosePullsNeverWorked(t *testing.T) {
	env, _ := deliverytest.Start(t)
	tencent := tencenttest.StartPulls(t)
	claim := func(key string) (ident.ID, error) {
		config := tencent.Config()
		config["secret_key"], config["pull_receipts"] = key, false
		made, err := env.Channels.Create(t.Context(), env.Merchant(), "CN", channel.NewChannel{Name: "c", Kind: "tencent", Config: config})
		return made.ID, err
	}
	mistaken, err := claim("wrong")
	require.NoError(t, err)
	require.Equal(t, "AuthFailure.SignatureFailure", env.Puller(mistaken)())
	_, err = claim(tencenttest.Secret)
	require.Equal(t, "already_pulled", problem.From(err).Code)
	env.Advance(time.Hour)
	owner, err := claim(tencenttest.Secret)
	require.NoError(t, err)
	require.Equal(t, "pulled_elsewhere", env.Puller(mistaken)())

	require.Empty(t, env.Puller(owner)())
	tencent.RefusePulls(tencenttest.PullReplies, "RequestLimitExceeded")
	require.NotEmpty(t, env.Puller(owner)())
	env.Advance(time.Hour)
	_, err = claim(tencenttest.Secret)
	require.Equal(t, "already_pulled", problem.From(err).Code, "one that has worked is kept through an outage")
}

func TestADeletedChannelPullsWhileItsMarketingMayBeAnswered(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant, tencent := env.Merchant(), tencenttest.StartPulls(t)
	deleted := func(recipients int) (pull func() string) {
		id := env.ChannelOfKind(merchant, "tencent", tencent.Config(), channel.Limits{}).ID
		if recipients > 0 {
			campaign := env.Launch(merchant, recipients)
			env.Drain(node)
			require.Equal(t, messaging.Counts{Audience: 1, Accepted: 1}, env.Counts(campaign))
		}
		_, err := env.Channels.Delete(t.Context(), merchant, id)
		require.NoError(t, err)
		return env.Puller(id)
	}
	require.Equal(t, "pulled_elsewhere", deleted(0)(), "it sent no marketing")

	first := deleted(1)
	env.Advance(6 * 24 * time.Hour)
	require.NoError(t, env.Channels.EndPullsOfDeleted(t.Context()))
	tencent.AddReply(string(deliverytest.Number(7)), "R", time.Now())
	require.Empty(t, first())
	require.Len(t, env.Blacklist(merchant), 1)

	_, err := env.Channels.Create(t.Context(), env.Merchant(), "CN", channel.NewChannel{Name: "c", Kind: "tencent", Config: tencent.Config()})
	require.Equal(t, "already_pulled", problem.From(err).Code, "it gives way only to its owner")
	second := deleted(1)
	require.Equal(t, "pulled_elsewhere", first(), "it gave way")
	require.Empty(t, second())
	env.Advance(7*24*time.Hour + time.Hour)
	require.NoError(t, env.Channels.EndPullsOfDeleted(t.Context()))
	require.Equal(t, "pulled_elsewhere", second())

	third := deleted(1)
	tencent.RefusePulls(tencenttest.PullReplies, "UnauthorizedOperation")
	require.NotEmpty(t, third())
	env.Advance(time.Minute)
	config := tencent.Config()
	config["pull_receipts"] = false
	env.ChannelOfKind(env.Merchant(), "tencent", config, channel.Limits{})
	require.Equal(t, "pulled_elsewhere", third(), "or to anybody, once it fails")
}

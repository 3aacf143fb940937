package callback_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/aliyun/aliyuntest"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent/tencenttest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

func TestLostRepliesAreAskedForFromAllWhoWereLatelySentMarketing(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant, tencent := env.Merchant(), tencenttest.StartPulls(t)
	config := tencent.Config()
	config["lookups_per_second"] = 20
	pull := env.Puller(env.ChannelOfKind(merchant, "tencent", config, channel.Limits{}).ID)
	env.LaunchTo(merchant, deliverytest.Number(100))
	env.Drain(node)
	env.Advance(8 * 24 * time.Hour)
	var want []string
	var older []phone.Number
	for i := range 23 { // More than a page.
		older, want = append(older, deliverytest.Number(i)), append(want, string(deliverytest.Number(i)))
	}
	env.LaunchTo(merchant, older...)
	env.LaunchTo(merchant, deliverytest.Number(50))
	notice := env.LaunchTo(merchant, deliverytest.Number(60))
	env.Drain(node)
	_, err := env.DB.Exec(t.Context(), "UPDATE template_versions SET kind = 'notice' WHERE id IN (SELECT version_id FROM batches WHERE id = ?)", notice.Batch)
	require.NoError(t, err)
	want = append([]string{string(deliverytest.Number(50))}, want...)

	tencent.AddReply(want[1], "几点开门", env.Now)
	require.Empty(t, pull())
	env.Advance(time.Minute)
	env.RunUntilIdle(env.Callbacks.Recheck)
	require.Empty(t, tencent.AskedByNumber(), "a pull that was stored needs no recheck")

	for _, from := range want[22:] {
		tencent.AddReply(from, "R", env.Now)
		tencent.LoseNextResponse(tencenttest.PullReplies)
		require.Equal(t, "http_504", pull())
	}
	env.Advance(time.Minute)
	for len(tencent.AskedByNumber()) < 21 {
		more, err := env.Callbacks.Recheck(t.Context())
		require.True(t, more, err)
	}
	tencent.RefusePulls(tencenttest.PullByNumber, "RequestLimitExceeded")
	env.RunUntilIdle(env.Callbacks.Recheck)
	require.Empty(t, env.Blacklist(merchant))
	tencent.RefusePulls(tencenttest.PullByNumber, "")
	env.Advance(time.Minute)
	env.RunUntilIdle(env.Callbacks.Recheck)
	require.Len(t, env.Blacklist(merchant), 2)
	require.Len(t, env.Replies(merchant), 3)

	env.Advance(time.Hour)
	env.RunUntilIdle(env.Callbacks.Recheck)
	require.Equal(t, append(want[:22:22], want[21:]...), tencent.AskedByNumber(), "one walk, which went on where it failed")
}

func TestAPulledPageIsStoredThoughTheNodeStopsAndIsDeletedOnlyIfAllOfItIs(t *testing.T) {
	env, _ := deliverytest.Start(t)
	merchant := env.Merchant()
	made := env.ChannelOfKind(merchant, "aliyun", aliyuntest.StartQueues(t).Config(), channel.Limits{})
	c, err := store.ChannelOfCallback(t.Context(), env.DB, made.ID)
	require.NoError(t, err)
	sender, _ := env.Channels.Sender(c)
	pull := func(page provider.Inbound) (code string) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		return inboxOf(t, env, made).Pull(ctx, sender.(provider.Puller).Sources()[0], func(context.Context) provider.PullResult {
			stop()
			return provider.PullResult{Inbound: page, Delete: func(context.Context) string { return "deleted" }}
		}).Code
	}
	require.Equal(t, "deleted", pull(stops(0, 2)))

	refuseReusedReferences(t, env)
	page := stops(2, 5)
	page.Replies[0].Reference = "0"
	require.Equal(t, "not_stored", pull(page))
	require.Len(t, env.Blacklist(merchant), 4)
}

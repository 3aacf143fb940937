package callback_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/aliyun/aliyuntest"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent/tencenttest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// pullerOf returns a way to pull once from each of a channel's sources, as the channel now stands.
func pullerOf(t *testing.T, w *deliverytest.World, id ident.ID) func() (code string) {
	c, err := store.ChannelOfCallback(t.Context(), w.DB, id)
	require.NoError(t, err)
	sender, err := w.Channels.Sender(c)
	require.NoError(t, err)
	return func() string {
		_, code := sender.(provider.Puller).TryPulls(t.Context(), w.Callbacks.Inbox(c, slog.New(slog.DiscardHandler)))
		return code
	}
}

func TestLostRepliesAreAskedForFromAllWhoWereLatelySentMarketing(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant, tencent := w.Merchant(), tencenttest.StartPulls(t)
	config := tencent.Config()
	config["lookups_per_second"] = 20
	pull := pullerOf(t, w, w.ChannelOfKind(merchant, "tencent", config, channel.Limits{}).ID)
	w.LaunchTo(merchant, deliverytest.Number(100))
	w.Drain(node)
	w.Advance(8 * 24 * time.Hour)
	var want []string
	var older []phone.Number
	for i := range 23 { // More than a page.
		older, want = append(older, deliverytest.Number(i)), append(want, string(deliverytest.Number(i)))
	}
	w.LaunchTo(merchant, older...)
	w.LaunchTo(merchant, deliverytest.Number(50))
	notice := w.LaunchTo(merchant, deliverytest.Number(60))
	w.Drain(node)
	_, err := w.DB.Exec(t.Context(), "UPDATE template_versions SET kind = 'notice' WHERE id IN (SELECT version_id FROM batches WHERE id = ?)", notice.Batch)
	require.NoError(t, err)
	want = append([]string{string(deliverytest.Number(50))}, want...)

	tencent.AddReply(want[1], "几点开门", w.Now)
	require.Empty(t, pull())
	w.Advance(time.Minute)
	w.Finish(w.Callbacks.Recheck)
	require.Empty(t, tencent.AskedByNumber(), "a pull that was stored leaves no doubt")

	for _, from := range want[22:] {
		tencent.AddReply(from, "R", w.Now)
		tencent.LoseNextHaul(tencenttest.PullReplies)
		require.Equal(t, "http_504", pull())
	}
	w.Advance(time.Minute)
	for len(tencent.AskedByNumber()) < 21 {
		more, err := w.Callbacks.Recheck(t.Context())
		require.True(t, more, err)
	}
	tencent.RefusePulls(tencenttest.PullByNumber, "RequestLimitExceeded")
	w.Finish(w.Callbacks.Recheck)
	require.Empty(t, w.Blacklist(merchant))
	tencent.RefusePulls(tencenttest.PullByNumber, "")
	w.Advance(time.Minute)
	w.Finish(w.Callbacks.Recheck)
	require.Len(t, w.Blacklist(merchant), 2)
	require.Len(t, w.Replies(merchant), 3)

	w.Advance(time.Hour)
	w.Finish(w.Callbacks.Recheck)
	require.Equal(t, append(want[:22:22], want[21:]...), tencent.AskedByNumber(), "one walk, which went on where it failed")
}

func TestWhatCannotBeStoredStaysInTheQueue(t *testing.T) {
	w, _ := deliverytest.Start(t)
	made := w.ChannelOfKind(w.Merchant(), "aliyun", aliyuntest.StartQueues(t).Config(), channel.Limits{})
	c, err := store.ChannelOfCallback(t.Context(), w.DB, made.ID)
	require.NoError(t, err)
	sender, _ := w.Channels.Sender(c)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	haul := w.Callbacks.Inbox(c, slog.New(slog.DiscardHandler)).Pull(ctx, sender.(provider.Puller).Sources()[0], func(context.Context) provider.Haul {
		cancel()
		return provider.Haul{Inbound: provider.Inbound{Replies: []provider.Reply{{From: "+8613800138000", Text: "R"}}}, Delete: func(context.Context) string {
			return "deleted"
		}}
	})
	require.Equal(t, "not_stored", haul.Code)
}

func TestAClaimThatNeverWorkedGivesWayToAnotherMerchant(t *testing.T) {
	w, _ := deliverytest.Start(t)
	tencent := tencenttest.StartPulls(t)
	claim := func(key string) (ident.ID, error) {
		config := tencent.Config()
		config["secret_key"], config["pull_receipts"] = key, false
		made, err := w.Channels.Create(t.Context(), w.Merchant(), "CN", channel.NewChannel{Name: "c", Kind: "tencent", Config: config})
		return made.ID, err
	}
	mistaken, err := claim("wrong")
	require.NoError(t, err)
	require.Equal(t, "AuthFailure.SignatureFailure", pullerOf(t, w, mistaken)())
	_, err = claim(tencenttest.Secret)
	require.Equal(t, "already_pulled", problem.From(err).Code)
	w.Advance(time.Hour)
	owner, err := claim(tencenttest.Secret)
	require.NoError(t, err)
	require.Equal(t, "pulled_elsewhere", pullerOf(t, w, mistaken)())

	require.Empty(t, pullerOf(t, w, owner)())
	tencent.RefusePulls(tencenttest.PullReplies, "RequestLimitExceeded")
	require.NotEmpty(t, pullerOf(t, w, owner)())
	w.Advance(time.Hour)
	_, err = claim(tencenttest.Secret)
	require.Equal(t, "already_pulled", problem.From(err).Code, "one that has worked is kept through an outage")
}

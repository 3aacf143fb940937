package callback_test

import (
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent/tencenttest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// loseReply queues a reply from the first number, and pulls it in a response that is lost.
func loseReply(t *testing.T, tencent *tencenttest.Pulls, pull func() string, text string, at time.Time) {
	tencent.AddReply(string(deliverytest.Number(0)), text, at)
	tencent.LoseNextResponse(tencenttest.PullReplies)
	require.NotEmpty(t, pull())
}

func recheck(env *deliverytest.Env) {
	env.Advance(time.Minute)
	env.RunUntilIdle(env.Callbacks.Recheck)
}

func TestARecheckTakesOnlyWhatTheLostPullCouldHaveHeld(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant, tencent := env.Merchant(), tencenttest.StartPulls(t)
	pull := env.Puller(env.ChannelOfKind(merchant, "tencent", tencent.Config(), channel.Limits{}).ID)
	env.Launch(merchant, 1)
	env.Drain(node)
	tencent.AddReply(string(deliverytest.Number(0)), "几点开门", env.Now)
	require.Empty(t, pull())
	_, err := env.DB.Exec(t.Context(), "DELETE FROM replies")
	require.NoError(t, err)
	env.Advance(2 * time.Hour)
	require.Empty(t, pull())

	late := env.Now.Add(-30 * time.Minute)
	env.Advance(3 * time.Hour)
	loseReply(t, tencent, pull, "谢谢", late)
	require.Empty(t, pull(), "a later pull does not move what is asked for")
	recheck(env)
	require.Equal(t, []string{"谢谢"}, env.Replies(merchant))
}

func TestARecoveredReplyGoesToAMerchantWhoHadWrittenByThen(t *testing.T) {
	env, node := deliverytest.Start(t)
	first, second, tencent := env.Merchant(), env.Merchant(), tencenttest.StartPulls(t)
	id := env.ChannelOfKind(channel.Platform, "tencent", tencent.Config(), channel.Limits{}).ID
	env.Grant(id, first, second)
	pull, began := env.Puller(id), env.Now
	for _, merchant := range []ident.Merchant{first, second} {
		env.Advance(time.Minute)
		env.Launch(merchant, 1)
		require.Len(t, env.Drain(node), 1)
	}
	loseReply(t, tencent, pull, "几点开门", began)
	loseReply(t, tencent, pull, "谢谢", began.Add(time.Minute))
	recheck(env)
	require.Equal(t, []string{"谢谢"}, env.Replies(first))
	require.Empty(t, env.Replies(second))

	loseReply(t, tencent, pull, "R", began)
	recheck(env)
	require.Len(t, env.Blacklist(first), 1, "a refusal counts whatever the clocks say")
}

func TestAnErasedReplyComesBackToNoMerchant(t *testing.T) {
	env, node := deliverytest.Start(t)
	other, eraser, tencent := env.Merchant(), env.Merchant(), tencenttest.StartPulls(t)
	id := env.ChannelOfKind(channel.Platform, "tencent", tencent.Config(), channel.Limits{}).ID
	env.Grant(id, other, eraser)
	pull := env.Puller(id)
	for _, merchant := range []ident.Merchant{other, eraser} {
		env.Advance(time.Minute)
		env.Launch(merchant, 1)
		require.Len(t, env.Drain(node), 1)
	}
	tencent.AddReply(string(deliverytest.Number(0)), "我住在幸福路", env.Now)
	require.Empty(t, pull())
	require.Equal(t, []string{"我住在幸福路"}, env.Replies(eraser))
	require.NoError(t, env.Consent.Forget(t.Context(), eraser, deliverytest.Number(0)))
	env.Advance(time.Minute)
	env.RunUntilIdle(env.Callbacks.CleanUp)

	loseReply(t, tencent, pull, "谢谢", env.Now)
	recheck(env)
	require.Equal(t, []string{"谢谢"}, env.Replies(other))
	require.Empty(t, env.Replies(eraser))

	env.Advance(15 * 24 * time.Hour)
	env.RunUntilIdle(env.Callbacks.CleanUp)
	digests, err := db.One(t.Context(), env.DB, db.Column[int], "SELECT COUNT(*) FROM erased_replies")
	require.NoError(t, err)
	require.Zero(t, digests)
}

func TestAnErasedReplyIsARepeatOnlyOnItsOwnAccount(t *testing.T) {
	env, _ := deliverytest.Start(t)
	merchant := env.Merchant()
	for i, app := range []string{"1", "1", "2"} {
		pushReply(t, env, merchant, app)
		require.Len(t, env.Replies(merchant), []int{1, 0, 1}[i])
		require.NoError(t, env.Consent.Forget(t.Context(), merchant, deliverytest.Number(0)))
	}
}

// pushReply has the same reply arrive on a new channel of a Tencent application.
func pushReply(t *testing.T, env *deliverytest.Env, merchant ident.Merchant, app string) {
	config := tencenttest.Start(t).Config()
	config["sdk_app_id"] = app
	c, err := store.ChannelOfCallback(t.Context(), env.DB, env.ChannelOfKind(merchant, "tencent", config, channel.Limits{}).ID)
	require.NoError(t, err)
	inbound := provider.Inbound{Replies: []provider.Reply{{From: string(deliverytest.Number(0)), Text: "R", Reference: "7"}}}
	require.NoError(t, env.Callbacks.Inbox(c, slog.New(slog.DiscardHandler)).Store(t.Context(), inbound))
}

func TestAReplyIsKnownAgainOnAnotherChannelOfItsAccount(t *testing.T) {
	env, _ := deliverytest.Start(t)
	merchant := env.Merchant()
	for i, app := range []string{"1", "1", "2"} {
		pushReply(t, env, merchant, app)
		require.Len(t, env.Replies(merchant), max(i, 1))
	}
}

func TestARecheckUsesALiveChannelAndIsReportedOnIt(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant, tencent := env.Merchant(), tencenttest.StartPulls(t)
	old := env.ChannelOfKind(merchant, "tencent", tencent.Config(), channel.Limits{}).ID
	env.Launch(merchant, 1)
	env.Drain(node)
	loseReply(t, tencent, env.Puller(old), "R", env.Now)
	_, err := env.Channels.Change(t.Context(), merchant, old, channel.ChannelChange{Config: map[string]any{"secret_key": "revoked"}})
	require.NoError(t, err)
	_, err = env.Channels.Delete(t.Context(), merchant, old)
	require.NoError(t, err)
	id := env.ChannelOfKind(merchant, "tencent", tencent.Config(), channel.Limits{}).ID

	env.RunUntilIdle(env.Callbacks.Recheck) // The recheck is not due yet.
	live, err := store.ChannelOfCallback(t.Context(), env.DB, id)
	require.NoError(t, err)
	warnings, err := env.Channels.WithoutReplies(t.Context(), []store.Channel{live})
	require.NoError(t, err)
	require.Len(t, warnings, 1)
	require.Equal(t, "recheck", warnings[0].Cause)
	recheck(env)
	require.Len(t, env.Blacklist(merchant), 1)
}

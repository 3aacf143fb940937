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

// lose has a pull lose a reply that the first number sent at a time.
func lose(t *testing.T, tencent *tencenttest.Pulls, pull func() string, text string, at time.Time) {
	tencent.AddReply(string(deliverytest.Number(0)), text, at)
	tencent.LoseNextHaul(tencenttest.PullReplies)
	require.NotEmpty(t, pull())
}

func recheck(w *deliverytest.World) {
	w.Advance(time.Minute)
	w.Finish(w.Callbacks.Recheck)
}

func TestARecheckTakesOnlyWhatTheLostPullCouldHaveHeld(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant, tencent := w.Merchant(), tencenttest.StartPulls(t)
	pull := pullerOf(t, w, w.ChannelOfKind(merchant, "tencent", tencent.Config(), channel.Limits{}).ID)
	w.Launch(merchant, 1)
	w.Drain(node)
	tencent.AddReply(string(deliverytest.Number(0)), "几点开门", w.Now)
	require.Empty(t, pull())
	_, err := w.DB.Exec(t.Context(), "DELETE FROM replies")
	require.NoError(t, err)
	w.Advance(2 * time.Hour)
	require.Empty(t, pull())

	late := w.Now.Add(-30 * time.Minute)
	w.Advance(3 * time.Hour)
	lose(t, tencent, pull, "谢谢", late)
	require.Empty(t, pull(), "a later pull does not move what is asked for")
	recheck(w)
	require.Equal(t, []string{"谢谢"}, w.Replies(merchant))
}

func TestAFoundReplyGoesToAMerchantWhoHadWrittenByThen(t *testing.T) {
	w, node := deliverytest.Start(t)
	first, second, tencent := w.Merchant(), w.Merchant(), tencenttest.StartPulls(t)
	id := w.ChannelOfKind(channel.Platform, "tencent", tencent.Config(), channel.Limits{}).ID
	w.Grant(id, first, second)
	pull, began := pullerOf(t, w, id), w.Now
	for _, merchant := range []ident.Merchant{first, second} {
		w.Advance(time.Minute)
		w.Launch(merchant, 1)
		require.Len(t, w.Drain(node), 1)
	}
	lose(t, tencent, pull, "几点开门", began)
	lose(t, tencent, pull, "谢谢", began.Add(time.Minute))
	recheck(w)
	require.Equal(t, []string{"谢谢"}, w.Replies(first))
	require.Empty(t, w.Replies(second))

	lose(t, tencent, pull, "R", began)
	recheck(w)
	require.Len(t, w.Blacklist(first), 1, "a refusal counts whatever the clocks say")
}

func TestAnErasedReplyComesBackToNoMerchant(t *testing.T) {
	w, node := deliverytest.Start(t)
	other, eraser, tencent := w.Merchant(), w.Merchant(), tencenttest.StartPulls(t)
	id := w.ChannelOfKind(channel.Platform, "tencent", tencent.Config(), channel.Limits{}).ID
	w.Grant(id, other, eraser)
	pull := pullerOf(t, w, id)
	for _, merchant := range []ident.Merchant{other, eraser} {
		w.Advance(time.Minute)
		w.Launch(merchant, 1)
		require.Len(t, w.Drain(node), 1)
	}
	tencent.AddReply(string(deliverytest.Number(0)), "我住在幸福路", w.Now)
	require.Empty(t, pull())
	require.Equal(t, []string{"我住在幸福路"}, w.Replies(eraser))
	require.NoError(t, w.Consent.Forget(t.Context(), eraser, deliverytest.Number(0)))
	w.Advance(time.Minute)
	w.Finish(w.Callbacks.Tidy)

	lose(t, tencent, pull, "谢谢", w.Now)
	recheck(w)
	require.Equal(t, []string{"谢谢"}, w.Replies(other))
	require.Empty(t, w.Replies(eraser))

	w.Advance(15 * 24 * time.Hour)
	w.Finish(w.Callbacks.Tidy)
	digests, err := db.One(t.Context(), w.DB, db.Column[int], "SELECT COUNT(*) FROM erased_replies")
	require.NoError(t, err)
	require.Zero(t, digests)
}

func TestAnErasedReplyIsARepeatOnlyOnItsOwnAccount(t *testing.T) {
	w, _ := deliverytest.Start(t)
	merchant := w.Merchant()
	for i, app := range []string{"1", "1", "2"} {
		pushReply(t, w, merchant, app)
		require.Len(t, w.Replies(merchant), []int{1, 0, 1}[i])
		require.NoError(t, w.Consent.Forget(t.Context(), merchant, deliverytest.Number(0)))
	}
}

// pushReply has the same reply arrive on a new channel of a Tencent application.
func pushReply(t *testing.T, w *deliverytest.World, merchant ident.Merchant, app string) {
	config := tencenttest.Start(t).Config()
	config["sdk_app_id"] = app
	c, err := store.ChannelOfCallback(t.Context(), w.DB, w.ChannelOfKind(merchant, "tencent", config, channel.Limits{}).ID)
	require.NoError(t, err)
	inbound := provider.Inbound{Replies: []provider.Reply{{From: string(deliverytest.Number(0)), Text: "R", Reference: "7"}}}
	require.NoError(t, w.Callbacks.Inbox(c, slog.New(slog.DiscardHandler)).Store(t.Context(), inbound))
}

func TestAReplyIsKnownAgainOnAnotherChannelOfItsAccount(t *testing.T) {
	w, _ := deliverytest.Start(t)
	merchant := w.Merchant()
	for i, app := range []string{"1", "1", "2"} {
		pushReply(t, w, merchant, app)
		require.Len(t, w.Replies(merchant), max(i, 1))
	}
}

func TestARecheckAsksWithALiveChannelAndTheStatementSaysSo(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant, tencent := w.Merchant(), tencenttest.StartPulls(t)
	old := w.ChannelOfKind(merchant, "tencent", tencent.Config(), channel.Limits{}).ID
	w.Launch(merchant, 1)
	w.Drain(node)
	lose(t, tencent, pullerOf(t, w, old), "R", w.Now)
	_, err := w.Channels.Change(t.Context(), merchant, old, channel.ChannelChange{Config: map[string]any{"secret_key": "revoked"}})
	require.NoError(t, err)
	_, err = w.Channels.Delete(t.Context(), merchant, old)
	require.NoError(t, err)
	id := w.ChannelOfKind(merchant, "tencent", tencent.Config(), channel.Limits{}).ID

	w.Finish(w.Callbacks.Recheck) // The doubt is not due yet.
	live, err := store.ChannelOfCallback(t.Context(), w.DB, id)
	require.NoError(t, err)
	unheard, err := w.Channels.Unheard(t.Context(), []store.Channel{live})
	require.NoError(t, err)
	require.Len(t, unheard, 1)
	require.Equal(t, "recheck", unheard[0].Cause)
	recheck(w)
	require.Len(t, w.Blacklist(merchant), 1)
}

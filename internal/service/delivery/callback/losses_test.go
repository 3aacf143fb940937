package callback_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent/tencenttest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

func waitingFor(t *testing.T, w *deliverytest.World, campaign messaging.Command) messaging.Reason {
	progress, err := w.Batches.Progress(t.Context(), campaign.Merchant, []ident.ID{campaign.Batch})
	require.NoError(t, err)
	return progress[0].WaitingFor
}

func shown(t *testing.T, w *deliverytest.World, owner ident.Merchant, id ident.ID) channel.Channel {
	c, err := w.Channels.Get(t.Context(), owner, id)
	require.NoError(t, err)
	return c
}

// sendOnly is the configuration of a channel on the same application, which pulls nothing.
func sendOnly(tencent *tencenttest.Pulls) map[string]any {
	config := tencent.Config()
	config["pull_replies"], config["pull_receipts"] = false, false
	return config
}

func TestMarketingOnTheAccountWaitsUntilALostOptOutIsFound(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant, other, tencent := w.Merchant(), w.Merchant(), tencenttest.StartPulls(t)
	pull := pullerOf(t, w, w.ChannelOfKind(merchant, "tencent", tencent.Config(), channel.Limits{Enabled: new(false)}).ID)
	sends := w.ChannelOfKind(merchant, "tencent", sendOnly(tencent), channel.Limits{})
	w.Channel(merchant, 1, false, channel.Limits{Priority: new(int64(1))})
	w.Channel(other, 1, false, channel.Limits{})
	w.LaunchTo(merchant, deliverytest.Number(1))
	w.Drain(node)

	tencent.AddReply(string(deliverytest.Number(1)), "R", w.Now)
	tencent.LoseNextHaul(tencenttest.PullReplies)
	require.NotEmpty(t, pull())
	w.Finish(w.Callbacks.Recheck) // The doubt is not due yet.
	campaign := w.LaunchTo(merchant, deliverytest.Number(1), deliverytest.Number(2))
	require.Empty(t, w.Drain(node), "nor does it go by the spare channel")
	require.Equal(t, messaging.Rechecking, waitingFor(t, w, campaign))
	require.True(t, shown(t, w, merchant, sends.ID).Recheck.HoldsMarketing)
	w.SendCode(merchant)
	w.Launch(other, 1)
	require.Len(t, w.Drain(node), 2, "a code, and another merchant's campaign")

	w.Advance(time.Minute)
	w.Finish(w.Callbacks.Recheck)
	w.Drain(node)
	require.Equal(t, messaging.Counts{Audience: 2, Accepted: 1, Suppressed: 1}, w.Counts(campaign))
	require.Nil(t, shown(t, w, merchant, sends.ID).Recheck)
}

func TestLossAfterLossHoldsMarketingFor15MinutesInAll(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant, tencent := w.Merchant(), tencenttest.StartPulls(t)
	id := w.ChannelOfKind(merchant, "tencent", tencent.Config(), channel.Limits{}).ID
	crash := func() {
		require.NoError(t, store.AddOpenPull(t.Context(), w.DB, ident.New(), store.Pull{Channel: id}, w.Now.Add(time.Minute)))
		require.NoError(t, w.Callbacks.SuspectOpenPulls(t.Context()))
	}
	campaign := w.Launch(merchant, 1)
	crash()
	for range 3 {
		require.Empty(t, w.Round(node))
		w.Advance(5 * time.Minute)
		crash()
		w.Finish(w.Callbacks.Recheck)
	}
	require.Empty(t, waitingFor(t, w, campaign))
	require.Len(t, w.Drain(node), 1)
	require.False(t, shown(t, w, merchant, id).Recheck.HoldsMarketing)
}

func TestNeitherAnOpenPullNorARecheckThatKeepsFailingHoldsMarketing(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant, tencent := w.Merchant(), tencenttest.StartPulls(t)
	id := w.ChannelOfKind(merchant, "tencent", tencent.Config(), channel.Limits{}).ID
	require.NoError(t, store.AddOpenPull(t.Context(), w.DB, ident.New(), store.Pull{Channel: id}, w.Now.Add(time.Minute)))
	w.Finish(w.Callbacks.Recheck)
	w.LaunchTo(merchant, deliverytest.Number(1))
	require.Len(t, w.Drain(node), 1)

	tencent.RefusePulls(tencenttest.PullByNumber, "UnauthorizedOperation")
	w.Advance(time.Minute)
	w.Finish(w.Callbacks.Recheck)
	w.LaunchTo(merchant, deliverytest.Number(2))
	require.Empty(t, w.Round(node), "the fault may pass")
	w.Advance(time.Minute)
	w.Finish(w.Callbacks.Recheck)
	require.Len(t, w.Drain(node), 1)
	require.Equal(t, "UnauthorizedOperation", shown(t, w, merchant, id).Recheck.FailureCode)
}

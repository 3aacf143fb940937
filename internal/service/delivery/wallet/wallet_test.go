package wallet_test

import (
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
)

func TestMoneyForOneCampaignIsNotSpentByTwo(t *testing.T) {
	w, _ := deliverytest.Start(t)
	merchant := w.Merchant()
	w.SharedChannel("1", channel.Limits{}, merchant)
	w.TopUp(merchant, "15") // Ten recipients have 15 parts.
	refusals := make([]error, 2)
	var launches sync.WaitGroup
	for i := range refusals {
		id := w.Begin(merchant, time.Time{})
		launches.Go(func() { refusals[i] = w.Batches.Stage(t.Context(), merchant, id, 0, deliverytest.Recipients(0, 10)) })
	}
	launches.Wait()
	require.Contains(t, refusals, nil)
	require.ErrorIs(t, errors.Join(refusals...), ledger.ErrFunds)
	require.Equal(t, [3]string{"0.00", "15.00", "0.00"}, w.Wallet(merchant))
}

func TestMoneyFollowsEachOutcomeOnce(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	cheap := w.SharedChannel("0.045", channel.Limits{}, merchant)
	w.SharedChannel("0.10", channel.Limits{Priority: new(int64(1))}, merchant)
	w.TopUp(merchant, "1")
	campaign := w.Launch(merchant, 4)
	require.Equal(t, [3]string{"0.40", "0.60", "0.00"}, w.Wallet(merchant), "six parts at the dearest price")

	_, err := w.Channels.Change(t.Context(), channel.Platform, cheap.ID, channel.ChannelChange{Limits: channel.Limits{Price: new("9")}})
	require.NoError(t, err)
	calls := w.Round(node)
	for i, outcome := range []provider.Outcome{provider.Accepted, provider.Accepted, provider.Rejected, provider.Unknown} {
		w.Arrive(calls[i], outcome)
	}
	node.Collect(calls)
	w.Round(node)
	require.Equal(t, [3]string{"0.665", "0.20", "0.135"}, w.Wallet(merchant), "at the price of the launch")

	for range 2 {
		w.Post(cheap, provider.Inbound{Receipts: []provider.Receipt{{ID: deliverytest.MessageID(campaign, 2).String()}}})
		require.Equal(t, [3]string{"0.755", "0.20", "0.045"}, w.Wallet(merchant), "refunded once")
	}
	for wait, want := range [][3]string{{"0.755", "0.20", "0.045"}, {"0.865", "0.00", "0.135"}} {
		w.Now = calls[0].Claim().MarkedAt.Add(71*time.Hour + time.Duration(wait)*2*time.Hour)
		w.Finish(w.Wallets.ChargeUnknowns)
		require.Equal(t, want, w.Wallet(merchant))
	}
	w.Post(cheap, provider.Inbound{Receipts: []provider.Receipt{{ID: deliverytest.MessageID(campaign, 4).String()}}})
	require.Equal(t, [3]string{"0.955", "0.00", "0.045"}, w.Wallet(merchant), "a late receipt corrects the charge of an unknown")
}

func TestAMerchantsOwnGatewayCannotRefundThePlatformsMessage(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	w.SharedChannel("1", channel.Limits{}, merchant)
	own := w.Channel(merchant, 1, false, channel.Limits{Priority: new(int64(1))})
	w.TopUp(merchant, "1")
	campaign := w.Launch(merchant, 1)
	calls := w.Round(node)
	for range 2 { // While it is sending, and once it is accepted.
		w.Post(own, provider.Inbound{Receipts: []provider.Receipt{{ID: deliverytest.MessageID(campaign, 1).String()}}})
		w.Answer(node, calls, provider.Accepted)
		w.Round(node)
		calls = nil
	}
	require.Equal(t, [3]string{"0.00", "0.00", "1.00"}, w.Wallet(merchant))
}

func TestAResendGoesOnlyAsFarAsTheMoney(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	w.SharedChannel("1", channel.Limits{}, merchant)
	w.TopUp(merchant, "6")
	campaign := w.Launch(merchant, 4)
	w.Answer(node, w.Round(node), provider.Rejected)
	w.Round(node)
	w.TopUp(merchant, "-3")
	campaign.Revision, campaign.Resend = 2, messaging.Resend{Revision: 2, To: []messaging.Group{messaging.FailedGroup}}
	require.NoError(t, w.Batches.Apply(t.Context(), campaign))
	w.Drain(node)
	require.Equal(t, messaging.Counts{Audience: 4, Accepted: 2, Failed: 2}, w.Counts(campaign))
	require.Equal(t, [3]string{"0.00", "0.00", "3.00"}, w.Wallet(merchant))
}

func TestTheQuotaHoldsCampaignsUntilTomorrowButNoCode(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	w.Channel(merchant, 2, false, channel.Limits{})
	_, err := w.Wallets.SetQuota(t.Context(), deliverytest.Holder(merchant), 5)
	require.NoError(t, err)
	campaign := w.Launch(merchant, 8)
	w.Answer(node, w.Round(node), provider.NotTaken)
	w.Drain(node)
	require.Equal(t, messaging.Counts{Audience: 8, Accepted: 5, Pending: 3}, w.Counts(campaign), "what was not taken did not count")
	w.SendCode(merchant)
	require.Len(t, w.Drain(node), 1)
	w.Advance(22 * time.Hour)
	require.Equal(t, 3, deliverytest.Size(w.Drain(node)))
}

func TestAnUnknownThatIsResentIsPaidForEvenIfTheCopyIsCancelled(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	w.SharedChannel("1", channel.Limits{}, merchant)
	w.TopUp(merchant, "1")
	campaign := w.Launch(merchant, 1)
	w.Answer(node, w.Round(node), deliverytest.TakenInSilence)
	w.Round(node)
	id := deliverytest.MessageID(campaign, 1)
	_, err := w.Messages.Resend(t.Context(), merchant, id, true)
	require.ErrorIs(t, err, ledger.ErrFunds)
	w.TopUp(merchant, "1")
	_, err = w.Messages.Resend(t.Context(), merchant, id, true)
	require.NoError(t, err)
	require.Equal(t, [3]string{"0.00", "1.00", "1.00"}, w.Wallet(merchant))
	campaign.Revision, campaign.State = 2, messaging.BatchCancelled
	require.NoError(t, w.Batches.Apply(t.Context(), campaign))
	require.Empty(t, w.Drain(node))
	require.Equal(t, [3]string{"1.00", "0.00", "1.00"}, w.Wallet(merchant))
}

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
	env, _ := deliverytest.Start(t)
	merchant := env.Merchant()
	env.SharedChannel("1", channel.Limits{}, merchant)
	env.TopUp(merchant, "15") // Ten recipients have 15 parts.
	refusals := make([]error, 2)
	var launches sync.WaitGroup
	for i := range refusals {
		id := env.Begin(merchant, time.Time{})
		launches.Go(func() { refusals[i] = env.Batches.Stage(t.Context(), merchant, id, 0, deliverytest.Recipients(0, 10)) })
	}
	launches.Wait()
	require.Contains(t, refusals, nil)
	require.ErrorIs(t, errors.Join(refusals...), ledger.ErrFunds)
	require.Equal(t, [3]string{"0.00", "15.00", "0.00"}, env.Wallet(merchant))
}

func TestMoneyFollowsEachOutcomeOnce(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	cheap := env.SharedChannel("0.045", channel.Limits{}, merchant)
	env.SharedChannel("0.10", channel.Limits{Priority: new(int64(1))}, merchant)
	env.TopUp(merchant, "1")
	campaign := env.Launch(merchant, 4)
	require.Equal(t, [3]string{"0.40", "0.60", "0.00"}, env.Wallet(merchant), "six parts at the dearest price")

	_, err := env.Channels.Change(t.Context(), channel.Platform, cheap.ID, channel.ChannelChange{Limits: channel.Limits{Price: new("9")}})
	require.NoError(t, err)
	calls := env.Round(node)
	for i, outcome := range []provider.Outcome{provider.Accepted, provider.Accepted, provider.Rejected, provider.Unknown} {
		env.Arrive(calls[i], outcome)
	}
	node.Collect(calls)
	env.Round(node)
	require.Equal(t, [3]string{"0.665", "0.20", "0.135"}, env.Wallet(merchant), "at the price of the launch")

	for range 2 {
		env.Post(cheap, provider.Inbound{Receipts: []provider.Receipt{{ID: deliverytest.MessageID(campaign, 2).String()}}})
		require.Equal(t, [3]string{"0.755", "0.20", "0.045"}, env.Wallet(merchant), "refunded once")
	}
	for wait, want := range [][3]string{{"0.755", "0.20", "0.045"}, {"0.865", "0.00", "0.135"}} {
		env.Now = calls[0].Claim().MarkedAt.Add(71*time.Hour + time.Duration(wait)*2*time.Hour)
		env.RunUntilIdle(env.Wallets.ChargeUnknowns)
		require.Equal(t, want, env.Wallet(merchant))
	}
	env.Post(cheap, provider.Inbound{Receipts: []provider.Receipt{{ID: deliverytest.MessageID(campaign, 4).String()}}})
	require.Equal(t, [3]string{"0.955", "0.00", "0.045"}, env.Wallet(merchant), "a late receipt corrects the charge of an unknown")
}

func TestAMerchantsOwnGatewayCannotRefundThePlatformsMessage(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	env.SharedChannel("1", channel.Limits{}, merchant)
	own := env.Channel(merchant, 1, false, channel.Limits{Priority: new(int64(1))})
	env.TopUp(merchant, "1")
	campaign := env.Launch(merchant, 1)
	calls := env.Round(node)
	for range 2 { // While it is sending, and once it is accepted.
		env.Post(own, provider.Inbound{Receipts: []provider.Receipt{{ID: deliverytest.MessageID(campaign, 1).String()}}})
		env.Answer(node, calls, provider.Accepted)
		env.Round(node)
		calls = nil
	}
	require.Equal(t, [3]string{"0.00", "0.00", "1.00"}, env.Wallet(merchant))
}

func TestAResendGoesOnlyAsFarAsTheMoney(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	env.SharedChannel("1", channel.Limits{}, merchant)
	env.TopUp(merchant, "6")
	campaign := env.Launch(merchant, 4)
	env.Answer(node, env.Round(node), provider.Rejected)
	env.Round(node)
	env.TopUp(merchant, "-3")
	campaign.Revision, campaign.Resend = 2, messaging.Resend{Revision: 2, To: []messaging.ResendGroup{messaging.FailedGroup}}
	require.NoError(t, env.Batches.Apply(t.Context(), campaign))
	env.Drain(node)
	require.Equal(t, messaging.Counts{Audience: 4, Accepted: 2, Failed: 2}, env.Counts(campaign))
	require.Equal(t, [3]string{"0.00", "0.00", "3.00"}, env.Wallet(merchant))
}

func TestTheQuotaHoldsCampaignsUntilTomorrowButNoCode(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	env.Channel(merchant, 2, false, channel.Limits{})
	_, err := env.Wallets.SetQuota(t.Context(), deliverytest.Holder(merchant), 5)
	require.NoError(t, err)
	campaign := env.Launch(merchant, 8)
	env.Answer(node, env.Round(node), provider.NotTaken)
	env.Drain(node)
	require.Equal(t, messaging.Counts{Audience: 8, Accepted: 5, Pending: 3}, env.Counts(campaign), "what was not taken did not count")
	env.SendCode(merchant)
	require.Len(t, env.Drain(node), 1)
	env.Advance(22 * time.Hour)
	require.Equal(t, 3, deliverytest.CountMessages(env.Drain(node)))
}

func TestAnUnknownThatIsResentIsPaidForEvenIfTheCopyIsCancelled(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	env.SharedChannel("1", channel.Limits{}, merchant)
	env.TopUp(merchant, "1")
	campaign := env.Launch(merchant, 1)
	env.Answer(node, env.Round(node), deliverytest.AcceptedUnanswered)
	env.Round(node)
	id := deliverytest.MessageID(campaign, 1)
	_, err := env.Messages.Resend(t.Context(), merchant, id, true)
	require.ErrorIs(t, err, ledger.ErrFunds)
	env.TopUp(merchant, "1")
	_, err = env.Messages.Resend(t.Context(), merchant, id, true)
	require.NoError(t, err)
	require.Equal(t, [3]string{"0.00", "1.00", "1.00"}, env.Wallet(merchant))
	campaign.Revision, campaign.State = 2, messaging.BatchCancelled
	require.NoError(t, env.Batches.Apply(t.Context(), campaign))
	require.Empty(t, env.Drain(node))
	require.Equal(t, [3]string{"1.00", "0.00", "1.00"}, env.Wallet(merchant))
}

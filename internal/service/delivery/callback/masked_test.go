package callback_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/callback"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const alone, twin, otherTwin phone.Number = "+8613811110001", "+8613922220001", "+8613922220002"

func TestAMaskedReceiptFindsTheOnlyMessageThatItFits(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	through := env.Channel(merchant, 10, false, channel.Limits{})
	campaign := env.LaunchTo(merchant, alone, twin, otherTwin)
	env.Drain(node)
	report := func(to string, fault provider.NumberFault) {
		env.Post(through, provider.Inbound{Receipts: []provider.Receipt{{ID: campaign.Batch.String(), To: to, Delivered: fault == "", Fault: fault}}})
	}
	report("+861381111****", provider.OptedOut)
	report("+86139****0002", "")
	report("+861392222****", provider.OptedOut) // This mask also fits the message that already has a receipt.
	report("+861370000****", provider.OptedOut)
	require.Equal(t, messaging.Counts{Audience: 3, Accepted: 1, Delivered: 1, Undelivered: 1}, env.Counts(campaign))
	require.Equal(t, map[phone.Number]string{alone: store.FromProvider}, env.Blacklist(merchant))

	require.NoError(t, env.Consent.Forget(t.Context(), merchant, otherTwin))
	report("+861392222****", provider.OptedOut)
	require.EqualValues(t, 1, env.Counts(campaign).Accepted, "it may be about the erased one")
}

func TestAMaskedOptOutReachesItsNumberOrWaitsForAPerson(t *testing.T) {
	env, node := deliverytest.Start(t)
	owner, guest := env.Merchant(), env.Merchant()
	own, shared := env.Channel(owner, 10, false, channel.Limits{}), env.SharedChannel("0", channel.Limits{}, guest)
	env.LaunchTo(owner, alone, twin, otherTwin)
	env.LaunchTo(guest, alone, twin, otherTwin)
	env.Drain(node)
	inbound := provider.Inbound{Replies: []provider.Reply{{From: "1381111****", Text: "R"}, {From: "+861392222xxxx", Text: "R"}, {From: "139*******2", Text: "R"}}}
	env.Post(own, inbound)
	env.Post(shared, inbound)
	require.Equal(t, map[phone.Number]string{alone: store.FromReply}, env.Blacklist(owner))
	require.Equal(t, map[phone.Number]string{alone: store.FromReply}, env.Blacklist(guest))
	require.Len(t, env.Replies(channel.Platform), 1)
	require.Equal(t, []string{"139*******2 hidden", string(otherTwin) + " possible", string(twin) + " possible"}, unclearSenders(t, env, owner))
	require.Len(t, unclearSenders(t, env, guest), 2)

	again := env.LaunchTo(owner, twin, otherTwin)
	env.Drain(node)
	require.Equal(t, messaging.Counts{Audience: 2, Suppressed: 2}, env.Counts(again))
	alerts := env.ConditionTexts("replies")
	require.Len(t, alerts, 3)
	require.Contains(t, strings.Join(alerts, " "), "masked: 1. Their senders still get marketing")

	listed, err := env.Callbacks.Replies(t.Context(), owner, callback.ReplyFilter{Unclear: true}, page.Request{})
	require.NoError(t, err)
	_, err = env.Callbacks.Settle(t.Context(), owner, listed.Items[0].ID, true)
	require.ErrorContains(t, err, "hid digits")
	for i, reply := range listed.Items {
		_, err = env.Callbacks.Settle(t.Context(), owner, reply.ID, i == 2)
		require.NoError(t, err)
	}
	require.Equal(t, map[phone.Number]string{alone: store.FromReply, twin: store.FromReply}, env.Blacklist(owner))
}

func TestAnErasedRecipientMayFitAnyMask(t *testing.T) {
	env, node := deliverytest.Start(t)
	owner, guest := env.Merchant(), env.Merchant()
	own, shared := env.Channel(owner, 10, false, channel.Limits{}), env.SharedChannel("0", channel.Limits{}, guest)
	for merchant, through := range map[ident.Merchant]channel.Channel{owner: own, guest: shared} {
		campaign := env.LaunchTo(merchant, alone, twin, otherTwin)
		env.Drain(node)
		require.NoError(t, env.Consent.Forget(t.Context(), merchant, otherTwin))
		env.Post(through, provider.Inbound{
			Receipts: []provider.Receipt{{ID: campaign.Batch.String(), To: "+861381111****", Delivered: true}},
			Replies:  []provider.Reply{{From: "1381111****", Text: "R"}, {From: "1392222****", Text: "R"}},
		})
		require.Equal(t, messaging.Counts{Audience: 3, Accepted: 3}, env.Counts(campaign), "the receipt is left to the lookup")
		require.Empty(t, env.Blacklist(merchant))
		require.ElementsMatch(t, []string{string(alone) + " possible", string(twin) + " possible"}, unclearSenders(t, env, merchant))
	}
}

func TestAnErasedReplyDoesNotComeBackUnderItsMask(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	through := env.Channel(merchant, 10, false, channel.Limits{})
	env.LaunchTo(merchant, alone, twin)
	env.Drain(node)
	inbound := provider.Inbound{Replies: []provider.Reply{{From: "1381111****", Text: "幸福路8号", Reference: "7"}, {From: "1381111****", Text: "R", Reference: "8"}}}
	env.Post(through, inbound)
	require.Len(t, env.Replies(merchant), 2)
	require.NoError(t, env.Consent.Forget(t.Context(), merchant, alone))
	env.Post(through, inbound)
	require.Empty(t, env.Replies(merchant))

	env.Post(through, provider.Inbound{Replies: []provider.Reply{{From: "1392222****", Text: "R", Reference: "8"}}})
	require.Equal(t, []string{string(twin) + " possible"}, unclearSenders(t, env, merchant), "another sender's refusal is no repeat")
}

func TestAMaskedReplyIsARepeatOnceItsSenderIsNoLongerCertain(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	through := env.Channel(merchant, 10, false, channel.Limits{})
	env.LaunchTo(merchant, alone, twin)
	env.Drain(node)
	inbound := provider.Inbound{Replies: []provider.Reply{{From: "1381111****", Text: "幸福路8号", Reference: "7"}}}
	env.Post(through, inbound)
	require.NoError(t, env.Consent.Forget(t.Context(), merchant, twin))
	env.Post(through, inbound)
	require.Equal(t, []string{"幸福路8号"}, env.Replies(merchant))
}

func unclearSenders(t *testing.T, env *deliverytest.Env, merchant ident.Merchant) []string {
	listed, err := env.Callbacks.Replies(t.Context(), merchant, callback.ReplyFilter{Unclear: true}, page.Request{})
	require.NoError(t, err)
	return xslices.Map(listed.Items, func(r callback.Reply) string { return r.Phone + " " + string(r.Sender) })
}

func TestAMaskedOptOutThatFitsManyHoldsNone(t *testing.T) {
	env, node := deliverytest.Start(t)
	merchant := env.Merchant()
	through := env.Channel(merchant, 100, true, channel.Limits{})
	env.Launch(merchant, 11)
	env.Drain(node)
	env.Post(through, provider.Inbound{Replies: []provider.Reply{{From: "1390000****", Text: "R"}, {From: "139000000*0", Text: "谢谢"}}})
	require.Equal(t, []string{"1390000**** hidden"}, unclearSenders(t, env, merchant))
	require.Len(t, env.Replies(merchant), 2)
}

func TestAReplyWithTwoReadingsIsFromTheNumberThatWasWrittenTo(t *testing.T) {
	const chicago, china phone.Number = "+13125550123", "+8613125550123"
	env, node := deliverytest.Start(t)
	one, both := env.Merchant(), env.Merchant()
	for merchant, numbers := range map[ident.Merchant][]phone.Number{one: {chicago}, both: {chicago, china}} {
		through := env.Channel(merchant, 10, false, channel.Limits{})
		env.LaunchTo(merchant, numbers...)
		env.Drain(node)
		env.Post(through, provider.Inbound{Replies: []provider.Reply{{From: string(china), OrFrom: string(chicago), Text: "STOP"}}})
	}
	require.Equal(t, map[phone.Number]string{chicago: store.FromReply}, env.Blacklist(one))
	require.Empty(t, env.Blacklist(both))
	require.Equal(t, []string{"+8613125550123 possible", "+13125550123 possible"}, unclearSenders(t, env, both))
}

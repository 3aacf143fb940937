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
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	through := w.Channel(merchant, 10, false, channel.Limits{})
	campaign := w.LaunchTo(merchant, alone, twin, otherTwin)
	w.Drain(node)
	report := func(to string, fault provider.NumberFault) {
		w.Post(through, provider.Inbound{Receipts: []provider.Receipt{{ID: campaign.Batch.String(), To: to, Delivered: fault == "", Fault: fault}}})
	}
	report("+861381111****", provider.OptedOut)
	report("+86139****0002", "")
	report("+861392222****", provider.OptedOut) // It may be about the one that has its receipt.
	report("+861370000****", provider.OptedOut)
	require.Equal(t, messaging.Counts{Audience: 3, Accepted: 1, Delivered: 1, Undelivered: 1}, w.Counts(campaign))
	require.Equal(t, map[phone.Number]string{alone: store.FromProvider}, w.Blacklist(merchant))

	require.NoError(t, w.Consent.Forget(t.Context(), merchant, otherTwin))
	report("+861392222****", provider.OptedOut)
	require.EqualValues(t, 1, w.Counts(campaign).Accepted, "it may be about the erased one")
}

func TestAMaskedOptOutReachesItsNumberOrWaitsForAPerson(t *testing.T) {
	w, node := deliverytest.Start(t)
	owner, guest := w.Merchant(), w.Merchant()
	own, shared := w.Channel(owner, 10, false, channel.Limits{}), w.SharedChannel("0", channel.Limits{}, guest)
	w.LaunchTo(owner, alone, twin, otherTwin)
	w.LaunchTo(guest, alone, twin, otherTwin)
	w.Drain(node)
	inbound := provider.Inbound{Replies: []provider.Reply{{From: "1381111****", Text: "R"}, {From: "+861392222xxxx", Text: "R"}, {From: "139*******2", Text: "R"}}}
	w.Post(own, inbound)
	w.Post(shared, inbound)
	require.Equal(t, map[phone.Number]string{alone: store.FromReply}, w.Blacklist(owner))
	require.Equal(t, map[phone.Number]string{alone: store.FromReply}, w.Blacklist(guest))
	require.Len(t, w.Replies(channel.Platform), 1)
	require.Equal(t, []string{"139*******2 hidden", string(otherTwin) + " possible", string(twin) + " possible"}, waiting(t, w, owner))
	require.Len(t, waiting(t, w, guest), 2)

	again := w.LaunchTo(owner, twin, otherTwin)
	w.Drain(node)
	require.Equal(t, messaging.Counts{Audience: 2, Suppressed: 2}, w.Counts(again))
	alerts := (&scene{World: w, t: t}).alerts("replies")
	require.Len(t, alerts, 3)
	require.Contains(t, strings.Join(alerts, " "), "masked: 1. Their senders still get marketing")

	listed, err := w.Callbacks.Replies(t.Context(), owner, callback.ReplyFilter{Unclear: true}, page.Request{})
	require.NoError(t, err)
	_, err = w.Callbacks.Settle(t.Context(), owner, listed.Items[0].ID, true)
	require.ErrorContains(t, err, "hid digits")
	for i, reply := range listed.Items {
		_, err = w.Callbacks.Settle(t.Context(), owner, reply.ID, i == 2)
		require.NoError(t, err)
	}
	require.Equal(t, map[phone.Number]string{alone: store.FromReply, twin: store.FromReply}, w.Blacklist(owner))
}

func TestAnErasedRecipientMayFitAnyMask(t *testing.T) {
	w, node := deliverytest.Start(t)
	owner, guest := w.Merchant(), w.Merchant()
	own, shared := w.Channel(owner, 10, false, channel.Limits{}), w.SharedChannel("0", channel.Limits{}, guest)
	for merchant, through := range map[ident.Merchant]channel.Channel{owner: own, guest: shared} {
		campaign := w.LaunchTo(merchant, alone, twin, otherTwin)
		w.Drain(node)
		require.NoError(t, w.Consent.Forget(t.Context(), merchant, otherTwin))
		w.Post(through, provider.Inbound{
			Receipts: []provider.Receipt{{ID: campaign.Batch.String(), To: "+861381111****", Delivered: true}},
			Replies:  []provider.Reply{{From: "1381111****", Text: "R"}, {From: "1392222****", Text: "R"}},
		})
		require.Equal(t, messaging.Counts{Audience: 3, Accepted: 3}, w.Counts(campaign), "the receipt is left to the lookup")
		require.Empty(t, w.Blacklist(merchant))
		require.ElementsMatch(t, []string{string(alone) + " possible", string(twin) + " possible"}, waiting(t, w, merchant))
	}
}

func TestAnErasedReplyDoesNotComeBackUnderItsMask(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	through := w.Channel(merchant, 10, false, channel.Limits{})
	w.LaunchTo(merchant, alone, twin)
	w.Drain(node)
	inbound := provider.Inbound{Replies: []provider.Reply{{From: "1381111****", Text: "幸福路8号", Reference: "7"}, {From: "1381111****", Text: "R", Reference: "8"}}}
	w.Post(through, inbound)
	require.Len(t, w.Replies(merchant), 2)
	require.NoError(t, w.Consent.Forget(t.Context(), merchant, alone))
	w.Post(through, inbound)
	require.Empty(t, w.Replies(merchant))

	w.Post(through, provider.Inbound{Replies: []provider.Reply{{From: "1392222****", Text: "R", Reference: "8"}}})
	require.Equal(t, []string{string(twin) + " possible"}, waiting(t, w, merchant), "another sender's refusal is no repeat")
}

func TestAMaskedReplyIsARepeatOnceItsSenderIsNoLongerCertain(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	through := w.Channel(merchant, 10, false, channel.Limits{})
	w.LaunchTo(merchant, alone, twin)
	w.Drain(node)
	news := provider.Inbound{Replies: []provider.Reply{{From: "1381111****", Text: "幸福路8号", Reference: "7"}}}
	w.Post(through, news)
	require.NoError(t, w.Consent.Forget(t.Context(), merchant, twin))
	w.Post(through, news)
	require.Equal(t, []string{"幸福路8号"}, w.Replies(merchant))
}

func waiting(t *testing.T, w *deliverytest.World, merchant ident.Merchant) []string {
	listed, err := w.Callbacks.Replies(t.Context(), merchant, callback.ReplyFilter{Unclear: true}, page.Request{})
	require.NoError(t, err)
	return xslices.Map(listed.Items, func(r callback.Reply) string { return r.Phone + " " + string(r.Sender) })
}

func TestAMaskedOptOutThatFitsManyHoldsNone(t *testing.T) {
	s := newScene(t, 11)
	s.answer(all(provider.Accepted))
	s.Post(s.through, provider.Inbound{Replies: []provider.Reply{{From: "1390000****", Text: "R"}, {From: "139000000*0", Text: "谢谢"}}})
	require.Equal(t, []string{"1390000**** hidden"}, waiting(t, s.World, s.merchant))
	require.Len(t, s.Replies(s.merchant), 2)
}

func TestAReplyWithTwoReadingsIsFromTheNumberThatWasWrittenTo(t *testing.T) {
	const chicago, china phone.Number = "+13125550123", "+8613125550123"
	w, node := deliverytest.Start(t)
	one, both := w.Merchant(), w.Merchant()
	for merchant, numbers := range map[ident.Merchant][]phone.Number{one: {chicago}, both: {chicago, china}} {
		through := w.Channel(merchant, 10, false, channel.Limits{})
		w.LaunchTo(merchant, numbers...)
		w.Drain(node)
		w.Post(through, provider.Inbound{Replies: []provider.Reply{{From: string(china), OrFrom: string(chicago), Text: "STOP"}}})
	}
	require.Equal(t, map[phone.Number]string{chicago: store.FromReply}, w.Blacklist(one))
	require.Empty(t, w.Blacklist(both))
	require.Equal(t, []string{"+8613125550123 possible", "+13125550123 possible"}, waiting(t, w, both))
}

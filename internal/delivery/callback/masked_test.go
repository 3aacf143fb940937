package callback_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/delivery/callback"
	"github.com/hongyan-sms/hongyan/internal/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/delivery/deliverytest"
	"github.com/hongyan-sms/hongyan/internal/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/ledger"
	"github.com/hongyan-sms/hongyan/internal/page"
	"github.com/hongyan-sms/hongyan/internal/phone"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

const alone, twin, otherTwin phone.Number = "+8613811110001", "+8613922220001", "+8613922220002"

func TestAMaskedReceiptFindsTheOnlyMessageThatItFits(t *testing.T) {
	w, node := deliverytest.Start(t)
	merchant := w.Merchant()
	through := w.Channel(merchant, 10, false, channel.Limits{})
	campaign := w.LaunchTo(merchant, alone, twin, otherTwin)
	w.Drain(node)
	report := func(to string, fault provider.NumberFault) {
		w.Post(through, provider.News{Receipts: []provider.Receipt{{ID: campaign.Batch.String(), To: to, Delivered: fault == "", Fault: fault}}})
	}
	report("+861381111****", provider.OptedOut)
	report("+86139****0002", "")
	report("+861392222****", provider.OptedOut) // It may be about the one that has its receipt.
	report("+861370000****", provider.OptedOut)
	require.Equal(t, ledger.Counts{Audience: 3, Accepted: 1, Delivered: 1, Undelivered: 1}, w.Counts(campaign))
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
	news := provider.News{Replies: []provider.Reply{{From: "1381111****", Text: "R"}, {From: "+861392222xxxx", Text: "R"}, {From: "139*******2", Text: "R"}}}
	w.Post(own, news)
	w.Post(shared, news)
	require.Equal(t, map[phone.Number]string{alone: store.FromReply}, w.Blacklist(owner))
	require.Equal(t, map[phone.Number]string{alone: store.FromReply}, w.Blacklist(guest))
	require.Len(t, w.Replies(channel.Platform), 2)

	waiting, err := w.Callbacks.Replies(t.Context(), owner, callback.ReplyFilter{Unclear: true}, page.Request{})
	require.NoError(t, err)
	require.Len(t, waiting.Items, 2)
	_, err = w.Callbacks.Settle(t.Context(), owner, waiting.Items[0].ID, true)
	require.ErrorContains(t, err, "hid digits")
	_, err = w.Callbacks.Settle(t.Context(), owner, waiting.Items[0].ID, false)
	require.NoError(t, err)
}

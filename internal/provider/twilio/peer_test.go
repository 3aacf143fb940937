//go:build peers

package twilio_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi/smsapitest"
	"github.com/hongyan-sms/hongyan/internal/provider/twilio/twiliotest"
)

func TestPeerSDKMakesTheSameRequests(t *testing.T) {
	for parameter, from := range map[string]string{"from": twiliotest.From, "messagingServiceSid": service} {
		ours, sender := start(t, object{"from": from})
		providertest.Send(t, sender, message)
		sender.Check(t.Context())

		var read []object
		theirs := twiliotest.Start(t)
		theirs.Refuse("+13105550199", "21610")
		smsapitest.RunSDK(t, "twilio.js", object{"config": theirs.Config(), "calls": [][2]any{
			{"create", object{"to": recipient, parameter: from, "body": awkward, "statusCallback": taken.StatusCallback + retries}},
			{"page", object{"pageSize": 1}},
			{"create", object{"to": "+13105550199", parameter: from, "body": "a"}},
		}}, &read)
		require.Len(t, theirs.Calls(), 3, read)
		require.Equal(t, theirs.Calls()[:2], ours.Calls())
		require.Equal(t, theirs.Taken()[0].SID, read[0]["sid"])
		require.NotContains(t, read[1], "refused")
		require.Equal(t, object{"refused": "21610"}, read[2])
	}
}

func TestPeerSDKSignsCallbacksThatAreAccepted(t *testing.T) {
	server, sender := start(t, nil)
	status := url.Values{"MessageSid": {"SM1"}, "MessageStatus": {"delivered"}, "To": {recipient}, "ToCity": {""}, "Twice": {"b", "a", "b"}}
	reply := url.Values{"MessageSid": {"SM2"}, "From": {recipient}, "Body": {awkward}, "OptOutType": {"STOP"}}
	var read []struct{ Signature, TwiML string }
	smsapitest.RunSDK(t, "twilio.js", object{"config": server.Config(), "calls": [][2]any{
		{"sign", object{"url": taken.StatusCallback, "form": status}}, {"sign", object{"url": providertest.CallbackURL, "form": reply}}, {"acknowledge"},
	}}, &read)
	post := func(address string, form url.Values, signature string) provider.Inbound {
		inbound, err := sender.ReadCallback(provider.CallbackRequest{URL: address, Body: []byte(form.Encode()), Header: http.Header{"X-Twilio-Signature": {signature}}})
		require.NoError(t, err)
		return inbound
	}
	require.Equal(t, []provider.Receipt{{ID: "b.1", Delivered: true, Code: "delivered"}}, post(taken.StatusCallback, status, read[0].Signature).Receipts)
	require.Equal(t, []provider.Reply{{From: recipient, Text: awkward, Reference: "SM2", OptOut: true}},
		post(providertest.CallbackURL, reply, read[1].Signature).Replies)
	_, acknowledgement := sender.Acknowledgement()
	require.Equal(t, read[2].TwiML, acknowledgement)
}

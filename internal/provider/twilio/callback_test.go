package twilio_test

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi/smsapitest"
	"github.com/hongyan-sms/hongyan/internal/provider/twilio/twiliotest"
)

func TestOnlyAFinalStatusIsAReceipt(t *testing.T) {
	server, sender := start(t, nil)
	providertest.Send(t, sender, message)
	for report, want := range map[[2]string][]provider.Receipt{
		{"queued", ""}:           nil,
		{"sent", ""}:             nil,
		{"delivered", ""}:        {{ID: "b.1", Delivered: true, Code: "delivered"}},
		{"canceled", ""}:         {{ID: "b.1", Code: "canceled"}},
		{"undelivered", "30003"}: {{ID: "b.1", Code: "30003"}},
		{"undelivered", "30005"}: {{ID: "b.1", Code: "30005", Fault: provider.Dead}},
		{"failed", "21610"}:      {{ID: "b.1", To: message.To, Code: "21610", Fault: provider.OptedOut}},
	} {
		inbound, err := sender.ReadCallback(server.Taken()[0].Report(report[0], report[1]))
		require.NoError(t, err)
		require.Equal(t, provider.Inbound{Receipts: want}, inbound, report)
	}
}

func TestAReplyCarriesTwiliosOptOutFlag(t *testing.T) {
	_, sender := start(t, nil)
	for optOutType, want := range map[string]bool{"": false, "START": false, "HELP": false, "STOP": true} {
		inbound, err := sender.ReadCallback(twiliotest.Reply(providertest.CallbackURL, "SM2", recipient, "baja", optOutType))
		require.NoError(t, err)
		require.Equal(t, provider.Inbound{Replies: []provider.Reply{{From: recipient, Text: "baja", Reference: "SM2", OptOut: want}}}, inbound)
	}
	contentType, body := sender.Acknowledgement()
	require.Equal(t, "text/xml", contentType)
	require.Equal(t, `<?xml version="1.0" encoding="UTF-8"?><Response/>`, body)
}

func TestTheSignatureCoversTheURLButForItsPort(t *testing.T) {
	_, sender := start(t, nil)
	for _, c := range []struct {
		signed, public string
		want           error
	}{
		{"https://h.example:443/c?id=1", "https://h.example/c?id=1", nil},
		{"https://h.example/c?id=1", "https://h.example:8443/c?id=1", nil},
		{"http://h.example:8686/c?id=1", "http://h.example:8686/c?id=1", nil},
		{"https://h.example/c?id=1", "https://h.example/c?id=2", provider.ErrBadSignature},
		{"https://other.example/c?id=1", "https://h.example/c?id=1", provider.ErrBadSignature},
	} {
		request := twiliotest.Message{StatusCallback: c.signed}.Report("delivered", "")
		request.URL = c.public
		_, err := sender.ReadCallback(request)
		require.ErrorIs(t, err, c.want, c.signed)
		request.Header = nil
		_, err = sender.ReadCallback(request)
		require.ErrorIs(t, err, provider.ErrBadSignature)
	}
}

func TestACallbackThatIsSignedWithItsFragmentIsAccepted(t *testing.T) {
	_, sender := start(t, nil)
	mac := hmac.New(sha1.New, []byte(twiliotest.Secret))
	mac.Write([]byte(providertest.CallbackURL + retries + "BodySTOPFrom" + recipient))
	inbound, err := sender.ReadCallback(provider.CallbackRequest{
		URL: providertest.CallbackURL, Body: []byte(url.Values{"Body": {"STOP"}, "From": {recipient}}.Encode()),
		Header: http.Header{"X-Twilio-Signature": {base64.StdEncoding.EncodeToString(mac.Sum(nil))}},
	})
	require.NoError(t, err)
	require.Len(t, inbound.Replies, 1)
}

// FuzzReadCallback reads each body twice: unsigned, and signed so that it gets past the check.
func FuzzReadCallback(f *testing.F) {
	f.Add(taken.Report("undelivered", "30005").Body)
	f.Add(twiliotest.Reply(providertest.CallbackURL, "SM2", recipient, awkward, "STOP").Body)
	f.Add([]byte("Body=%zz;"))
	_, sender := start(f, nil)
	f.Fuzz(func(t *testing.T, body []byte) {
		inbound, err := sender.ReadCallback(provider.CallbackRequest{URL: taken.StatusCallback, Body: body})
		require.Error(t, err)
		require.Empty(t, inbound)
		form, _ := url.ParseQuery(string(body))
		for name := range form {
			form.Set(name, form.Get(name))
		}
		inbound, err = sender.ReadCallback(twiliotest.Signed(taken.StatusCallback, form))
		smsapitest.CheckInbound(t, inbound, err)
	})
}

// Package twiliotest is a fake of Twilio's Messages API on loopback. It shares no code with the adapter.
package twiliotest

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha1" //nolint:gosec // Twilio signs with it.
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi/smsapitest"
)

// The only credentials that the fake accepts, and the number that Config sends from.
const (
	Account = "AC" + "00000000000000000000000000000001"
	Secret  = "test-auth-token" //nolint:gosec // Only this fake takes it.
	From    = "+14155550100"
)

// Message is a message that the fake accepted.
type Message struct{ SID, To, From, Text, StatusCallback string }

type object = map[string]any

// Server is a fake Twilio.
type Server struct{ *smsapitest.Server[Message] }

// Start serves until the test ends.
func Start(t testing.TB) *Server { return &Server{smsapitest.Start(t, serve)} }

// Config returns the configuration of a channel to this server.
func (s *Server) Config() map[string]any {
	return object{"account_sid": Account, "auth_token": Secret, "from": From, "endpoint": s.URL}
}

// Report is the callback that gives a message a status, with an error's code or "".
func (m Message) Report(status, code string) provider.CallbackRequest {
	form := url.Values{"MessageSid": {m.SID}, "AccountSid": {Account}, "To": {m.To}, "From": {m.From}, "MessageStatus": {status}, "SmsStatus": {status}}
	if code != "" {
		form.Set("ErrorCode", code)
	}
	return Signed(m.StatusCallback, form)
}

// Reply is the callback of an incoming message. Its optOutType may be "".
func Reply(callbackURL, sid, from, text, optOutType string) provider.CallbackRequest {
	form := url.Values{"MessageSid": {sid}, "AccountSid": {Account}, "To": {From}, "From": {from}, "Body": {text}, "SmsStatus": {"received"}}
	if optOutType != "" {
		form.Set("OptOutType", optOutType)
	}
	return Signed(callbackURL, form)
}

// Signed is a form as Twilio posts it. Each name has one value. A fragment is for Twilio itself.
func Signed(callbackURL string, form url.Values) provider.CallbackRequest {
	callbackURL, _, _ = strings.Cut(callbackURL, "#")
	text := callbackURL
	for _, name := range slices.Sorted(maps.Keys(form)) {
		text += name + form.Get(name)
	}
	mac := hmac.New(sha1.New, []byte(Secret))
	mac.Write([]byte(text))
	return provider.CallbackRequest{URL: callbackURL, Body: []byte(form.Encode()), Header: http.Header{
		"Content-Type": {"application/x-www-form-urlencoded"}, "X-Twilio-Signature": {base64.StdEncoding.EncodeToString(mac.Sum(nil))},
	}}
}

// refusal quotes the secret, to show that an adapter passes no such sentence on. A code such as 20429 names its status.
func refusal(code string) (int, any) {
	number, _ := strconv.Atoi(code)
	status := http.StatusBadRequest
	if number == 20003 {
		status = http.StatusUnauthorized
	} else if number >= 20400 && number < 20600 {
		status = number - 20000
	}
	return status, object{"code": number, "message": "refused for " + Secret, "status": status}
}

func serve(state *smsapitest.State[Message], r *http.Request, body []byte) (int, any) {
	if account, token, _ := r.BasicAuth(); account != Account || token != Secret {
		return refusal("20003")
	}
	if r.URL.Path != "/2010-04-01/Accounts/"+Account+"/Messages.json" {
		return refusal("20404")
	}
	form, _ := url.ParseQuery(string(body))
	state.Calls = append(state.Calls, smsapitest.Call{
		Action: r.Method, Query: r.URL.Query(), Body: form, Headers: smsapitest.Headers(r, "Content-Type", "Accept"),
	})
	if r.Method == http.MethodGet {
		return http.StatusOK, object{"messages": []object{}, "page": 0, "next_page_uri": nil}
	}
	m := Message{
		SID: fmt.Sprintf("SM%032x", len(state.Taken)), To: form.Get("To"), From: cmp.Or(form.Get("From"), form.Get("MessagingServiceSid")),
		Text: form.Get("Body"), StatusCallback: form.Get("StatusCallback"),
	}
	if code := cmp.Or(state.ErrorCodes[""], state.ErrorCodes[m.To], state.ErrorCodes[m.StatusCallback]); code != "" {
		return refusal(code)
	}
	state.Taken = append(state.Taken, m)
	return http.StatusCreated, object{"sid": m.SID, "status": "queued", "to": m.To, "body": m.Text, "error_code": nil, "num_segments": "1"}
}

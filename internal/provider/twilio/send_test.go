package twilio_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
	"github.com/hongyan-sms/hongyan/internal/provider/twilio"
	"github.com/hongyan-sms/hongyan/internal/provider/twilio/twiliotest"
)

const (
	recipient = "+13105550123"
	awkward   = "[Shop] 张 a+b*~'\"\\<&>%=😀\nSTOP"
	retries   = "#rc=3&rp=all"
	service   = "MG" + "00000000000000000000000000000002"
)

var (
	message = provider.Message{ID: "b.1", To: recipient, Text: awkward}
	taken   = twiliotest.Message{SID: "SM1", To: recipient, StatusCallback: providertest.CallbackURL + "?id=b.1"}
)

type object = map[string]any

type adapter interface {
	provider.Sender
	provider.Checker
	provider.CallbackReader
}

func start(t testing.TB, settings object) (*twiliotest.Server, adapter) {
	server := twiliotest.Start(t)
	config := server.Config()
	maps.Copy(config, settings)
	sender, _ := providertest.Open(t, twilio.Kind, config)
	return server, sender.(adapter)
}

func TestConformance(t *testing.T) {
	providertest.Run(t, providertest.Subject{
		Kind: twilio.Kind, Message: message, Secrets: []string{twiliotest.Secret, "url-secret"},
		Callback: taken.Report("delivered", ""),
		OptOut: func(to string) provider.CallbackRequest {
			return twiliotest.Message{To: to, StatusCallback: taken.StatusCallback}.Report("failed", "21610")
		},
		Reply: func(from, text string) provider.CallbackRequest {
			return twiliotest.Reply(providertest.CallbackURL+retries, "SM2", from, text, "")
		},
		Forge: func(request provider.CallbackRequest) provider.CallbackRequest {
			request.Body = taken.Report("failed", "21610").Body
			return request
		},
		Start: func(t *testing.T, scenario providertest.Scenario) providertest.Fake {
			server := twiliotest.Start(t)
			server.Refuse("", map[providertest.Scenario]string{
				providertest.Rejects: "21211", providertest.Throttles: "20429", providertest.OptedOut: "21610", providertest.Suspended: "10001",
			}[scenario])
			fake := providertest.Fake{Config: server.Config()}
			if scenario == providertest.BadCredentials {
				fake.Config["auth_token"] = twiliotest.Secret + "-old"
			}
			fake.Config["endpoint"], fake.Offers = providertest.ServeHTTP(t, scenario, nil, server.ServeHTTP)
			return fake
		},
	})
}

func TestErrorsAreClassed(t *testing.T) {
	server, sender := start(t, nil)
	for _, want := range []provider.Result{
		{Outcome: provider.Rejected, Code: "21610", Fault: provider.OptedOut},
		{Outcome: provider.Rejected, Code: "21211", Fault: provider.Dead},
		{Outcome: provider.Rejected, Code: "21408"},
		{Outcome: provider.NotTaken, Code: "21606"},
		{Outcome: provider.Refused, Code: "21999"},
		{Outcome: provider.Unknown, Code: "20500"},
		{Outcome: provider.Unknown, Code: "20503"},
	} {
		server.Refuse(recipient, want.Code)
		require.Equal(t, want, providertest.Send(t, sender, message).Results[0])
	}
}

func TestACodeBesideAServerErrorProvesNothing(t *testing.T) {
	url, _ := providertest.ServeHTTP(t, providertest.Rejects, nil, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"code": 20429}`, http.StatusBadGateway)
	})
	_, sender := start(t, object{"endpoint": url})
	require.Equal(t, provider.Unknown, providertest.Send(t, sender, message).Results[0].Outcome)
}

func TestAMessageGoesWithoutTheCallbackThatTwilioRefused(t *testing.T) {
	server, sender := start(t, object{"receipts": true}) // A retired key, which stored channels hold.
	server.Refuse(taken.StatusCallback+retries, "21609")
	require.Equal(t, provider.Result{Outcome: provider.NotTaken, Code: "21609"}, providertest.Send(t, sender, message).Results[0])
	require.Equal(t, provider.Accepted, providertest.Send(t, sender, message).Results[0].Outcome)
	got := server.Taken()
	require.Equal(t, []twiliotest.Message{{SID: got[0].SID, To: recipient, From: twiliotest.From, Text: awkward}}, got)
}

func TestCheckNamesWrongCredentials(t *testing.T) {
	_, sender := start(t, object{"auth_token": "wrong"})
	require.Equal(t, provider.Result{Outcome: provider.NotTaken, Code: "20003"}, sender.Check(t.Context()))
}

func TestAMistypedAccountOrSenderIsRefused(t *testing.T) {
	for name, c := range map[string]struct{ value, want string }{"account_sid": {service, "Account SID"}, "from": {"(415) 555-0100", "+1415"}} {
		config := twiliotest.Start(t).Config()
		config[name] = c.value
		raw, err := json.Marshal(config)
		require.NoError(t, err)
		_, err = twilio.Kind(egress.New(egress.Anywhere)).Open(provider.Setup{Config: raw})
		require.ErrorContains(t, err, c.want)
	}
}

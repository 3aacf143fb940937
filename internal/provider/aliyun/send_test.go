package aliyun_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/aliyun"
	"github.com/hongyan-sms/hongyan/internal/provider/aliyun/aliyuntest"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
)

const (
	first, second = "+8613800138000", "+8613900139000"
	awkward       = `张 三+*~'"\<&>%=😀`
)

type adapter interface {
	provider.Sender
	provider.Checker
	provider.Finder
	provider.CallbackReader
	provider.Templater
}

func start(t testing.TB) (*aliyuntest.Server, adapter) {
	server := aliyuntest.Start(t)
	sender, _ := providertest.Open(t, aliyun.Kind, server.Config())
	return server, sender.(adapter)
}

func message(to, name string) provider.Message {
	return provider.Message{
		ID: "m", To: to, Label: "label", Approved: &provider.Approved{Signature: "鸿雁", Code: "SMS_1"},
		Values: []provider.Value{{Name: "name", Text: name}},
	}
}

func TestConformance(t *testing.T) {
	providertest.Run(t, providertest.Subject{
		Kind: aliyun.Kind, Message: message(first, awkward), Secrets: []string{aliyuntest.Secret},
		Callback: provider.CallbackRequest{Body: []byte(report)},
		OptOut: func(to string) provider.CallbackRequest {
			return provider.CallbackRequest{Body: fmt.Appendf(nil, `[{"phone_number": %q, "success": false, "err_code": "isv.CUSTOMER_REFUSED", "out_id": "label"}]`, to[3:])}
		},
		Reply: func(from, text string) provider.CallbackRequest {
			return provider.CallbackRequest{Body: aliyuntest.Reply(from, text, 1)}
		},
		Start: func(t *testing.T, scenario providertest.Scenario) providertest.Fake {
			server := aliyuntest.Start(t)
			server.Refuse("", map[providertest.Scenario]string{
				providertest.Rejects: "isv.MOBILE_NUMBER_ILLEGAL", providertest.Throttles: "Throttling.User",
				providertest.OptedOut: "isv.BLACK_KEY_CONTROL_LIMIT", providertest.Suspended: "isv.SECURITY_FROZEN_ACCOUNT",
			}[scenario])
			fake := providertest.Fake{Config: server.Config()}
			if scenario == providertest.BadCredentials {
				fake.Config["access_key_secret"] = aliyuntest.Secret + "-old"
			}
			isSend := func(r *http.Request) bool { return strings.HasPrefix(r.Header.Get("X-Acs-Action"), "Send") }
			fake.Config["endpoint"], fake.Offers = providertest.ServeHTTP(t, scenario, isSend, server.ServeHTTP)
			return fake
		},
	})
}

func TestEachOfAFullBatchKeepsItsOwnValues(t *testing.T) {
	server, sender := start(t)
	var messages []provider.Message
	for i := range sender.Describe().BatchSize {
		messages = append(messages, message(fmt.Sprint("+86", 13800138000+i), fmt.Sprint(awkward, i)))
	}
	require.Equal(t, provider.All(messages, provider.Accepted, ""), providertest.Send(t, sender, messages...))
	require.Len(t, server.Calls(), 1)
	require.Len(t, server.Taken(), 100)
	for i, taken := range server.Taken() {
		require.Equal(t, aliyuntest.Message{
			Number: messages[i].To[3:], Signature: "鸿雁", Template: "SMS_1", OutID: "label", At: taken.At,
			Values: map[string]string{"name": fmt.Sprint(awkward, i)},
		}, taken)
	}
}

func TestErrorsAreClassedByWhoMayBeAtFault(t *testing.T) {
	server, sender := start(t)
	for code, want := range map[string]struct {
		alone, together provider.Outcome
		fault           provider.NumberFault
	}{
		"isv.MOBILE_NUMBER_ILLEGAL":       {provider.Rejected, provider.Refused, provider.Dead},
		"isv.CUSTOMER_REFUSED":            {provider.Rejected, provider.Refused, provider.OptedOut},
		"isv.Customer_refused":            {provider.Rejected, provider.Refused, provider.OptedOut},
		"isv.BLACK_KEY_CONTROL_LIMIT":     {provider.Rejected, provider.Refused, provider.OptedOut},
		"BLACK_KEY_CONTROL_LIMIT":         {provider.Rejected, provider.Refused, provider.OptedOut},
		"isv.MOBILE_IN_BLACK":             {provider.Rejected, provider.Refused, provider.OptedOut},
		"isv.SECURITY_FROZEN_ACCOUNT":     {provider.NotTaken, provider.NotTaken, ""},
		"Forbidden.RAM":                   {provider.NotTaken, provider.NotTaken, ""},
		"isv.PARAM_LENGTH_LIMIT":          {provider.Rejected, provider.Refused, ""},
		"isv.BUSINESS_LIMIT_CONTROL":      {provider.Retry, provider.Refused, ""},
		"isv.SMS_SIGNATURE_ILLEGAL":       {provider.Unapproved, provider.Unapproved, ""},
		"isv.TEMPLATE_MISSING_PARAMETERS": {provider.Unapproved, provider.Unapproved, ""},
		"isv.AMOUNT_NOT_ENOUGH":           {provider.NotTaken, provider.NotTaken, ""},
		"isv.SOMETHING_NEW":               {provider.Refused, provider.Refused, ""},
		"isp.RAM_PERMISSION_DENY":         {provider.NotTaken, provider.NotTaken, ""},
		"isp.SYSTEM_ERROR":                {provider.Unknown, provider.Unknown, ""},
		"SomethingNew":                    {provider.Unknown, provider.Unknown, ""},
	} {
		server.Refuse(second, code)
		pair := []provider.Message{message(first, "a"), message(second, "b")}
		require.Equal(t, provider.All(pair, want.together, code), providertest.Send(t, sender, pair...))
		require.Equal(t, provider.Result{Outcome: want.alone, Code: code, Fault: want.fault}, providertest.Send(t, sender, pair[1]).Results[0])
	}
}

func TestAnEmptyValueDoesNotMarkItsTemplateUnapproved(t *testing.T) {
	server, sender := start(t)
	server.Refuse(second, "isv.TEMPLATE_MISSING_PARAMETERS")
	require.Equal(t, provider.Refused, providertest.Send(t, sender, message(first, "a"), message(second, "")).Results[0].Outcome)
	require.Equal(t, provider.Rejected, providertest.Send(t, sender, message(second, "")).Results[0].Outcome)
}

func TestABadRequestThatMayHaveBeenTakenIsUnknown(t *testing.T) {
	for _, code := range []string{"SignatureNonceUsed", "OK"} {
		config := aliyuntest.Start(t).Config()
		config["endpoint"], _ = providertest.ServeHTTP(t, providertest.Rejects, nil, func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, `{"Code": "`+code+`"}`, http.StatusBadRequest)
		})
		sender, _ := providertest.Open(t, aliyun.Kind, config)
		require.Equal(t, provider.Unknown, providertest.Send(t, sender, message(first, "a")).Results[0].Outcome, code)
	}
}

func TestCheckNamesWrongCredentials(t *testing.T) {
	config := aliyuntest.Start(t).Config()
	config["access_key_secret"] = "wrong"
	sender, _ := providertest.Open(t, aliyun.Kind, config)
	require.Equal(t, provider.Result{Outcome: provider.NotTaken, Code: "SignatureDoesNotMatch"}, sender.(adapter).Check(t.Context()))
}

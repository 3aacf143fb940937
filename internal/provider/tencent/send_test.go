package tencent_test

import (
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/providertest"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent"
	"github.com/hongyan-sms/hongyan/internal/provider/tencent/tencenttest"
)

const (
	first, second = "+8613800138000", "+8613900139000"
	awkward       = `张 三+*~'"\<&>%=😀`
)

type object = map[string]any

type adapter interface {
	provider.Sender
	provider.Checker
	provider.Finder
	provider.CallbackReader
	provider.Templater
}

func start(t testing.TB, settings object) (*tencenttest.Server, adapter) {
	server := tencenttest.Start(t)
	config := server.Config()
	maps.Copy(config, settings)
	sender, _ := providertest.Open(t, tencent.Kind, config)
	return server, sender.(adapter)
}

func message(to string) provider.Message {
	return provider.Message{
		ID: "m", To: to, Label: "label", Approved: &provider.Approved{Signature: "鸿雁", Code: "1001"},
		Values: []provider.Value{{Name: "2", Text: "5"}, {Name: "1", Text: awkward}},
	}
}

func TestConformance(t *testing.T) {
	providertest.Run(t, providertest.Subject{
		Kind: tencent.Kind, Message: message(first), Secrets: []string{tencenttest.Secret},
		Callback: provider.CallbackRequest{Body: []byte(report)},
		OptOut: func(to string) provider.CallbackRequest {
			return provider.CallbackRequest{Body: fmt.Appendf(nil,
				`[{"nationcode": "86", "mobile": %q, "sid": "1", "report_status": "FAIL", "errmsg": "FailedOperation.PhoneNumberInBlacklist"}]`, to[3:])}
		},
		Reply: func(from, text string) provider.CallbackRequest {
			return provider.CallbackRequest{Body: fmt.Appendf(nil, `{"nationcode": "86", "mobile": %q, "text": %q, "time": 1}`, from[3:], text)}
		},
		Start: func(t *testing.T, scenario providertest.Scenario) providertest.Fake {
			server := tencenttest.Start(t)
			fake := providertest.Fake{Config: server.Config()}
			switch scenario {
			case providertest.Rejects:
				server.Refuse(first, "InvalidParameterValue.IncorrectPhoneNumber")
			case providertest.OptedOut:
				server.Refuse(first, "FailedOperation.PhoneNumberOnBlacklist")
			case providertest.Suspended:
				server.Refuse("", "UnauthorizedOperation.SerivceSuspendDueToArrears")
			case providertest.Throttles:
				server.Refuse("", "RequestLimitExceeded")
			case providertest.BadCredentials:
				fake.Config["secret_key"] = tencenttest.Secret + "-old"
			}
			fake.Config["endpoint"], fake.Offers = providertest.ServeHTTP(t, scenario, nil, func(w http.ResponseWriter, r *http.Request) {
				assert.Contains(t, r.Header.Get("Authorization"), "/sms/tc3_request")
				server.ServeHTTP(w, r)
			})
			return fake
		},
	})
}

func TestEachNumberOfAFullCallGetsItsOwnResult(t *testing.T) {
	server, sender := start(t, nil)
	refusals := []provider.Result{
		{Outcome: provider.Rejected, Code: "InvalidParameterValue.IncorrectPhoneNumber", Fault: provider.Dead},
		{Outcome: provider.Rejected, Code: "FailedOperation.PhoneNumberInBlacklist", Fault: provider.OptedOut},
		{Outcome: provider.Rejected, Code: "InvalidParameterValue.SomethingNew"},
		{Outcome: provider.Retry, Code: "LimitExceeded.PhoneNumberDailyLimit"},
		{Outcome: provider.NotTaken, Code: "LimitExceeded.AppDailyLimit"},
		{Outcome: provider.Unapproved, Code: "FailedOperation.SignatureIncorrectOrUnapproved"},
		{Outcome: provider.Unknown, Code: "InternalError.Timeout"},
	}
	var messages []provider.Message
	for i := range sender.Describe().BatchSize {
		messages = append(messages, message(fmt.Sprint("+86", 13800138000+i)))
	}
	for i, refusal := range refusals {
		server.Refuse(messages[i].To, refusal.Code)
	}
	results := providertest.Send(t, sender, messages...).Results
	require.Equal(t, refusals, results[:len(refusals)])
	require.Len(t, server.Taken(), 200-len(refusals))
	for i, taken := range server.Taken() {
		require.Equal(t, provider.Result{Outcome: provider.Accepted, References: []string{taken.Serial}}, results[len(refusals)+i])
	}
}

func TestAnErrorOfTheWholeCallIsClassedByWhoMayBeAtFault(t *testing.T) {
	server, sender := start(t, nil)
	for code, want := range map[string][2]provider.Outcome{
		"InvalidParameterValue.TemplateParameterLengthLimit": {provider.Rejected, provider.Refused},
		"LimitExceeded.PhoneNumberOneHourLimit":              {provider.Retry, provider.Refused},
		"FailedOperation.TemplateUnapprovedOrNotExist":       {provider.Unapproved, provider.Unapproved},
		"FailedOperation.InsufficientBalanceInSmsPackage":    {provider.NotTaken, provider.NotTaken},
		"InternalError.SendAndRecvFail":                      {provider.Unknown, provider.Unknown},
		"FailedOperation.SomethingNew":                       {provider.Unknown, provider.Unknown},
	} {
		server.Refuse("", code)
		pair := []provider.Message{message(first), message(second)}
		require.Equal(t, provider.All(pair[:1], want[0], code), providertest.Send(t, sender, pair[0]))
		require.Equal(t, provider.All(pair, want[1], code), providertest.Send(t, sender, pair...))
	}
}

func TestAMissingOrContradictedResultIsUnknown(t *testing.T) {
	url, _ := providertest.ServeHTTP(t, providertest.Accepts, nil, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"Response": {"SendStatusSet": [{"PhoneNumber": %q, "Code": "Ok"}, {"PhoneNumber": %[1]q, "Code": "LimitExceeded"}]}}`, first)
	})
	_, sender := start(t, object{"endpoint": url})
	require.Equal(t, []provider.Result{{Outcome: provider.Unknown, Code: provider.Unreadable}, {Outcome: provider.Unknown, Code: "no_result"}},
		providertest.Send(t, sender, message(first), message(second)).Results)
}

func TestValuesGoInTheOrderOfTheirNumbers(t *testing.T) {
	server, sender := start(t, nil)
	m := message(first)
	m.Values = nil
	for i := 11; i > 0; i-- {
		m.Values = append(m.Values, provider.Value{Name: strconv.Itoa(i), Text: string(rune('a' + i - 1))})
	}
	providertest.Send(t, sender, m)
	require.Equal(t, []string{"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k"}, server.Taken()[0].Values)
	require.Equal(t, provider.Refused, providertest.Send(t, sender, m, message(second)).Results[0].Outcome, "their values differ")
	require.Len(t, server.Taken(), 1)
}

func TestCheckNamesAWrongApplication(t *testing.T) {
	_, sender := start(t, object{"sdk_app_id": "1400000000"})
	require.Equal(t, provider.Result{Outcome: provider.NotTaken, Code: "InvalidParameterValue.SdkAppIdNotExist"}, sender.Check(t.Context()))
}

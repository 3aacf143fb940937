// Package smsapi is what the adapters of the SMS providers' HTTP APIs have in common.
package smsapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

var errEndpoint = problem.Define(problem.Invalid, "invalid_config",
	"give only a scheme and a host, as in https://sms.example.com", "只需协议和主机，如 https://sms.example.com")

// EndpointField is the address of a provider's API.
func EndpointField(defaultValue string) provider.Field {
	return provider.Field{Name: "endpoint", Type: provider.Text, Advanced: true, Default: defaultValue, Label: provider.Bilingual("Endpoint", "接入地址")}
}

// Endpoint checks an EndpointField. A path or query would spoil signatures, and a password would be shown.
func Endpoint(client *egress.Client, endpoint string, header http.Header) (*egress.Target, error) {
	return EndpointAt(client, "endpoint", endpoint, header)
}

// EndpointAt is Endpoint for a field of another name.
func EndpointAt(client *egress.Client, field, endpoint string, header http.Header) (*egress.Target, error) {
	parsed, err := url.Parse(endpoint)
	if err != nil || !strings.EqualFold(strings.TrimSuffix(endpoint, "/"), parsed.Scheme+"://"+parsed.Host) {
		return nil, errEndpoint.New().At("config." + field)
	}
	target, err := client.Target(endpoint, header)
	if err != nil {
		return nil, problem.In("config."+field, err)
	}
	return target, nil
}

// APIError is the code with which a provider failed a call. The provider's message is dropped, since it may quote the
// request.
type APIError string

func (r APIError) Error() string { return "the provider answered " + string(r) }

// StatusError is the error of a response that holds no code.
func StatusError(response egress.Response) APIError {
	return APIError(ByStatus(make([]provider.Message, 1), response, "").Results[0].Code)
}

// CheckResult turns the error of a call that sends no message into a Checker's result.
func CheckResult(err error) provider.Result {
	if err == nil {
		return provider.Result{Outcome: provider.Accepted}
	}
	if refusal, ok := errors.AsType[APIError](err); ok {
		return provider.Result{Outcome: provider.NotTaken, Code: string(refusal)}
	}
	return provider.Result{Outcome: provider.NotTaken, Code: egress.CodeOf(err)}
}

var notACode = regexp.MustCompile(`[^\w.:#-]|\d{7}`)

// SafeCode lets a provider's code through only if it is not a sentence, and could hold no phone number.
func SafeCode(text string) string {
	if notACode.MatchString(text) {
		return "unreadable_code"
	}
	return provider.Truncate(text, provider.MaxCodeLength)
}

// JSON encodes texts and numbers, and leaves <, > and & as they are.
func JSON(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Texts and numbers always encode.
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// Scalar is a JSON string, number or boolean, as text. The providers' own documents disagree on which a field is.
type Scalar string

// UnmarshalJSON implements json.Unmarshaler.
func (s *Scalar) UnmarshalJSON(raw []byte) error {
	if strings.ContainsRune(`"n[{`, rune(raw[0])) {
		return json.Unmarshal(raw, (*string)(s))
	}
	*s = Scalar(raw)
	return nil
}

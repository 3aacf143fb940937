package smsapi

import (
	"strings"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// Class is what some of a provider's codes mean for one message.
type Class struct {
	Outcome provider.Outcome
	Fault   provider.NumberFault
	// Codes are separated by white space, and match in any case. One that ends in * stands for all that begin so.
	Codes string
}

// CodeTable classifies a provider's codes. The first class that matches applies.
type CodeTable []Class

// Classify returns a code's result. It is Unknown for a code that is not listed, since that proves nothing.
func (c CodeTable) Classify(code string) (result provider.Result, listed bool) {
	for _, class := range c {
		for pattern := range strings.FieldsSeq(class.Codes) {
			if matches(pattern, code) {
				return provider.Result{Outcome: class.Outcome, Code: SafeCode(code), Fault: class.Fault}, true
			}
		}
	}
	return provider.Result{Outcome: provider.Unknown, Code: SafeCode(code)}, false
}

func matches(pattern, code string) bool {
	prefix, wildcard := strings.CutSuffix(pattern, "*")
	if len(code) < len(prefix) || !wildcard && len(code) > len(prefix) {
		return false
	}
	return strings.EqualFold(code[:len(prefix)], prefix)
}

// ClassifyCall returns the answer to a call that failed as a whole.
func (c CodeTable) ClassifyCall(messages []provider.Message, response egress.Response, code string) provider.Answer {
	answer := ByStatus(messages, response, code)
	if result, listed := c.Classify(code); listed {
		answer.Results = ApplyResult(messages, result).Results
	}
	return answer
}

// ApplyResult gives a call's single result to its messages. If any one of several messages may be at fault, the outcome
// is Refused, so that the dispatcher splits the call.
func ApplyResult(messages []provider.Message, result provider.Result) provider.Answer {
	switch {
	case len(messages) == 1:
		return provider.Answer{Results: []provider.Result{result}}
	case concernsOneMessage(result):
		return provider.All(messages, provider.Refused, result.Code)
	}
	return provider.All(messages, result.Outcome, result.Code)
}

// ConcernsOneNumber reports whether a call failed because of its own number, so that the next call may work.
func (c CodeTable) ConcernsOneNumber(refusal APIError) bool {
	result, _ := c.Classify(string(refusal))
	return concernsOneMessage(result)
}

func concernsOneMessage(result provider.Result) bool {
	return result.Outcome == provider.Rejected || result.Outcome == provider.Retry
}

// ByStatus goes by the HTTP status, but shows the provider's code if there is one.
func ByStatus(messages []provider.Message, response egress.Response, code string) provider.Answer {
	answer := provider.ByStatus(messages, response)
	if code == "" && response.Status/100 == 2 {
		code = provider.Unreadable
	}
	if code != "" {
		for i := range answer.Results {
			answer.Results[i].Code = SafeCode(code)
		}
	}
	return answer
}

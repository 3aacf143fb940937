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

// Classes is a provider's table of codes. The first that fits counts.
type Classes []Class

// Of gives Unknown for a code that is not listed, since that proves nothing.
func (c Classes) Of(code string) (result provider.Result, listed bool) {
	for _, class := range c {
		for pattern := range strings.FieldsSeq(class.Codes) {
			if prefix, open := strings.CutSuffix(pattern, "*"); strings.EqualFold(code[:min(len(code), len(prefix))], prefix) && (open || len(code) == len(prefix)) {
				return provider.Result{Outcome: class.Outcome, Code: Code(code), Fault: class.Fault}, true
			}
		}
	}
	return provider.Result{Outcome: provider.Unknown, Code: Code(code)}, false
}

// OfCall is the answer to a call that failed as a whole.
func (c Classes) OfCall(messages []provider.Message, response egress.Response, code string) provider.Answer {
	answer := ByStatus(messages, response, code)
	if result, listed := c.Of(code); listed {
		answer.Results = Blame(messages, result).Results
	}
	return answer
}

// Blame gives a call's one result to its messages. If any one of several may be at fault, it has the call split.
func Blame(messages []provider.Message, result provider.Result) provider.Answer {
	switch {
	case len(messages) == 1:
		return provider.Answer{Results: []provider.Result{result}}
	case ofOneMessage(result):
		return provider.All(messages, provider.Refused, result.Code)
	}
	return provider.All(messages, result.Outcome, result.Code)
}

// OfOneNumber reports whether a call failed for its own number, so that the next call may work.
func (c Classes) OfOneNumber(refusal Refusal) bool {
	result, _ := c.Of(string(refusal))
	return ofOneMessage(result)
}

func ofOneMessage(result provider.Result) bool {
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
			answer.Results[i].Code = Code(code)
		}
	}
	return answer
}

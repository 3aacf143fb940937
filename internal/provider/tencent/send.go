package tencent

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

type sendStatus struct{ PhoneNumber, SerialNo, Code string }

func (s *sender) Send(ctx context.Context, messages []provider.Message) provider.Answer {
	answer := s.send(ctx, messages)
	if slices.ContainsFunc(answer.Results, func(r provider.Result) bool { return strings.HasSuffix(r.Code, "MarketingSendTimeConstraint") }) {
		answer.RetryAfter = time.Minute // The template is good again in the morning.
	}
	return answer
}

func (s *sender) send(ctx context.Context, messages []provider.Message) provider.Answer {
	first := messages[0]
	if first.Approved == nil {
		return provider.All(messages, provider.Unapproved, "no_template")
	}
	values := inOrder(first.Values)
	// A call has room for one set of values, and nobody may get another's.
	if slices.ContainsFunc(messages[1:], func(m provider.Message) bool { return !slices.Equal(inOrder(m.Values), values) }) {
		return provider.All(messages, provider.Refused, "values_differ")
	}
	parameters := object{
		"SmsSdkAppId": s.config.AppID, "TemplateId": first.Approved.Code, "TemplateParamSet": values, "SessionContext": first.Label,
		"PhoneNumberSet": xslices.Map(messages, func(m provider.Message) string { return m.To }),
	}
	if first.Approved.Signature != "" {
		parameters["SignName"] = first.Approved.Signature
	}
	if s.config.SenderID != "" && !phone.Number(first.To).Mainland() {
		parameters["SenderId"] = s.config.SenderID
	}
	var parsed struct{ SendStatusSet []sendStatus }
	switch response, code, ok, err := s.call(ctx, "SendSms", parameters, &parsed); {
	case err != nil:
		return provider.Unanswered(messages, err)
	case !ok:
		return codeTable.ClassifyCall(messages, response, code)
	}
	return provider.Answer{Results: xslices.Map(messages, func(m provider.Message) provider.Result { return resultOf(m.To, parsed.SendStatusSet) })}
}

// inOrder sorts values by the numbers that name them, 10 after 9. One that stands in two places is given once.
func inOrder(values []provider.Value) []string {
	sorted := slices.SortedFunc(slices.Values(values), func(a, b provider.Value) int {
		return cmp.Or(cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	return xslices.Map(slices.Compact(sorted), func(value provider.Value) string { return value.Text })
}

func resultOf(number string, statuses []sendStatus) provider.Result {
	var own sendStatus
	for _, status := range statuses {
		if status.PhoneNumber != number {
			continue
		}
		if own.Code != "" && own != status {
			return provider.Result{Outcome: provider.Unknown, Code: provider.Unreadable}
		}
		own = status
	}
	switch {
	case own.Code == "":
		return provider.Result{Outcome: provider.Unknown, Code: "no_result"}
	case own.Code == "Ok" && own.SerialNo == "":
		return provider.Result{Outcome: provider.Accepted}
	case own.Code == "Ok":
		return provider.Result{Outcome: provider.Accepted, References: []string{own.SerialNo}}
	}
	result, _ := codeTable.Classify(own.Code)
	if result.Outcome == provider.Refused { // Here the fault is known to be this number's.
		result.Outcome = provider.Rejected
	}
	return result
}

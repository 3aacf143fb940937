package aliyun

import (
	"context"
	"net/url"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

func (s *sender) Send(ctx context.Context, messages []provider.Message) provider.Answer {
	if messages[0].Approved == nil {
		return provider.All(messages, provider.Unapproved, "no_template")
	}
	action, query, form := sendCall(messages)
	switch response, code, err := s.call(ctx, action, query, form); {
	case err != nil:
		return provider.Unanswered(messages, err)
	case code == success:
		return provider.All(messages, provider.Accepted, "")
	case code == missingValue && slices.ContainsFunc(messages, hasEmptyValue): // The empty value is at fault, and the template may be valid.
		return smsapi.ApplyResult(messages, provider.Result{Outcome: provider.Rejected, Code: code})
	default:
		return codeTable.ClassifyCall(messages, response, code)
	}
}

func sendCall(messages []provider.Message) (action string, query, form url.Values) {
	first := messages[0]
	query = url.Values{"TemplateCode": {first.Approved.Code}, "OutId": {outID(first.Label, first.To)}}
	if len(messages) == 1 {
		query.Set("PhoneNumbers", fromE164(first.To))
		query.Set("SignName", first.Approved.Signature)
		if len(first.Values) > 0 {
			query.Set("TemplateParam", string(smsapi.JSON(byName(first.Values))))
		}
		return "SendSms", query, nil
	}
	var numbers, signatures []string
	var values []map[string]string
	for _, m := range messages {
		numbers = append(numbers, fromE164(m.To))
		signatures = append(signatures, first.Approved.Signature)
		values = append(values, byName(m.Values))
	}
	form = url.Values{"PhoneNumberJson": {string(smsapi.JSON(numbers))}, "SignNameJson": {string(smsapi.JSON(signatures))}}
	if len(first.Values) > 0 {
		form.Set("TemplateParamJson", string(smsapi.JSON(values)))
	}
	return "SendBatchSms", query, form
}

func byName(values []provider.Value) map[string]string {
	named := make(map[string]string, len(values))
	for _, value := range values {
		named[value.Name] = value.Text
	}
	return named
}

func hasEmptyValue(m provider.Message) bool {
	return slices.ContainsFunc(m.Values, func(value provider.Value) bool { return value.Text == "" })
}

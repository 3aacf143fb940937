package twilio

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

// codeTable classifies the errors of calls, and gives the number faults in receipts.
var codeTable = smsapi.CodeTable{
	{Outcome: provider.Rejected, Fault: provider.OptedOut, Codes: `21610`},
	{Outcome: provider.Rejected, Fault: provider.Dead, Codes: `21211 21614 30005 30006`},
	// 21408 and 21608 are settings of the account, but bar only some numbers.
	{Outcome: provider.Rejected, Codes: `21214 21217 21265 21266 21268 21408 21602 21604 21608 21612 21617 21635 30003 30004 30007`},
	{Outcome: provider.NotTaken, Codes: `10001 20003 20005 20404 20429 21212 21472 21603 21606 21609 21611 21659 21660 21701 21703
		30001 30002 30034 90010`},
}

func (s *sender) path() string { return "/2010-04-01/Accounts/" + s.config.Account + "/Messages.json" }

func (s *sender) Send(ctx context.Context, messages []provider.Message) provider.Answer {
	if len(messages) != 1 {
		return provider.All(messages, provider.Refused, "one_message_a_call")
	}
	response, err := s.target.Do(ctx, egress.Request{
		Path: s.path(), Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}, Body: []byte(s.form(messages[0]).Encode()),
	})
	var created struct{ SID string }
	switch {
	case err != nil:
		return provider.Unanswered(messages, err)
	case response.Status/100 == 4: // Only then does a code prove that no message was made.
		answer := codeTable.ClassifyCall(messages, response, errorCode(response))
		answer.CallbackRefused = errorCode(response) == badCallback
		if answer.CallbackRefused { // The message's next attempt goes without a callback URL.
			s.callbacks.recordRefusal(time.Now())
		}
		return answer
	case response.Status/100 == 2 && json.Unmarshal(response.Body, &created) == nil && created.SID != "":
		return provider.All(messages, provider.Accepted, "")
	}
	return smsapi.ByStatus(messages, response, errorCode(response))
}

func (s *sender) form(m provider.Message) url.Values {
	form := url.Values{"To": {m.To}, "Body": {m.Text}}
	if serviceSID.MatchString(s.config.From) {
		form.Set("MessagingServiceSid", s.config.From)
	} else {
		form.Set("From", s.config.From)
	}
	if callback := s.callbacks.urlFor(m.ID, time.Now()); callback != "" {
		form.Set("StatusCallback", callback)
	}
	return form
}

// Check lists one message.
func (s *sender) Check(ctx context.Context) provider.Result {
	response, err := s.target.Do(ctx, egress.Request{Method: http.MethodGet, Path: s.path(), Query: "PageSize=1"})
	var listed struct{ Messages []struct{} }
	switch code := errorCode(response); {
	case err != nil:
	case code != "":
		err = smsapi.APIError(smsapi.SafeCode(code))
	case response.Status != http.StatusOK || json.Unmarshal(response.Body, &listed) != nil || listed.Messages == nil:
		err = smsapi.StatusError(response)
	}
	return smsapi.CheckResult(err)
}

func errorCode(response egress.Response) string {
	var failure struct{ Code smsapi.Scalar }
	_ = json.Unmarshal(response.Body, &failure) // A body that is not JSON has no code.
	return string(failure.Code)
}

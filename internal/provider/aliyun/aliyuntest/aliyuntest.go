// Package aliyuntest is a fake of Aliyun's SMS API on loopback. It shares no code with the adapter.
package aliyuntest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/hongyan-sms/hongyan/internal/provider/smsapi/smsapitest"
)

// The only credentials that the fake accepts.
const (
	KeyID  = "test-key-id"
	Secret = "test-key-secret"
)

// Message is a message that the fake accepted.
type Message struct {
	// Number is as the request wrote it.
	Number, Signature, Template, OutID string
	Values                             map[string]string
	At                                 time.Time
	// Report is the code of its report, or "" while it is on its way.
	Report string
}

// State is what the server knows.
type State = smsapitest.State[Message]

type object = map[string]any

// Server is a fake Aliyun.
type Server struct{ *smsapitest.Server[Message] }

// Start serves until the test ends.
func Start(t testing.TB) *Server { return &Server{smsapitest.Start(t, serve)} }

// Config returns the configuration of a channel to this server.
func (s *Server) Config() map[string]any {
	return object{"access_key_id": KeyID, "access_key_secret": Secret, "endpoint": s.URL}
}

// Report settles the messages to a number in E.164 with a code such as DELIVERED, and returns the body to push.
func (s *Server) Report(number, code string) []byte {
	reports := []object{}
	s.Change(func(state *State) {
		for i, m := range state.Taken {
			if m.Number == fromE164(number) {
				state.Taken[i].Report = code
				reports = append(reports, object{
					"phone_number": m.Number, "success": code == "DELIVERED", "err_code": code, "err_msg": "运营商回执", "out_id": m.OutID,
					"sms_size": "1", "biz_id": fmt.Sprint(i, "^0"), "send_time": m.At.In(beijing).Format(time.DateTime),
				})
			}
		}
	})
	body, _ := json.Marshal(reports)
	return body
}

// Reply returns the body to push for an answer from a number in E.164.
func Reply(number, text string, sequence int) []byte {
	body, _ := json.Marshal([]object{{"phone_number": fromE164(number), "content": text, "dest_code": "1234", "sequence_id": sequence}})
	return body
}

func fromE164(number string) string {
	if national, mainland := strings.CutPrefix(number, "+86"); mainland {
		return national
	}
	return strings.TrimPrefix(number, "+")
}

// refusal quotes the secret, to show that an adapter passes no such sentence on.
func refusal(code string) object {
	return object{"Code": code, "Message": "refused for " + Secret, "RequestId": "request"}
}

func serve(state *State, r *http.Request, body []byte) (int, any) {
	if code := verify(r, body); code != "" {
		return http.StatusBadRequest, refusal(code)
	}
	action, query := r.Header.Get("X-Acs-Action"), r.URL.Query()
	form, _ := url.ParseQuery(string(body))
	state.Calls = append(state.Calls, smsapitest.Call{
		Action: action, Query: query, Body: form, Headers: smsapitest.Headers(r, "X-Acs-Version", "Content-Type", "Accept"),
	})
	if code := state.ErrorCodes[action]; code != "" {
		return http.StatusBadRequest, refusal(code)
	}
	var answer object
	switch action {
	case "SendSms":
		answer = accept(state, query, fmt.Sprintf("[%q]", query.Get("PhoneNumbers")), fmt.Sprintf("[%q]", query.Get("SignName")),
			"["+query.Get("TemplateParam")+"]")
	case "SendBatchSms":
		answer = accept(state, query, form.Get("PhoneNumberJson"), form.Get("SignNameJson"), cmp.Or(form.Get("TemplateParamJson"), "[]"))
	case "QuerySendDetails":
		answer = details(state, query)
	case "QuerySmsSignList":
		answer = signatures(state, query)
	case "GetSmsSign":
		answer = filing(state, query)
	case "QuerySmsTemplateList":
		answer = templates(state, query)
	default:
		return http.StatusNotFound, refusal("InvalidAction.NotFound")
	}
	return http.StatusOK, answer
}

// accept records a call's messages. It refuses the whole call for one bad number, as Aliyun is thought to do.
func accept(state *State, query url.Values, numbersJSON, signaturesJSON, valuesJSON string) object {
	var numbers, signatures []string
	var values []map[string]string
	if json.Unmarshal([]byte(numbersJSON), &numbers) != nil || json.Unmarshal([]byte(signaturesJSON), &signatures) != nil ||
		json.Unmarshal([]byte(valuesJSON), &values) != nil || len(signatures) != len(numbers) || len(values) > 0 && len(values) != len(numbers) {
		return refusal("isv.INVALID_JSON_PARAM")
	}
	if len(numbers) > 100 {
		return refusal("isv.MOBILE_COUNT_OVER_LIMIT")
	}
	for _, number := range numbers {
		if code := cmp.Or(state.ErrorCodes[""], state.ErrorCodes["+86"+number], state.ErrorCodes["+"+number]); code != "" {
			return refusal(code)
		}
	}
	for i, number := range numbers {
		m := Message{Number: number, Signature: signatures[i], Template: query.Get("TemplateCode"), OutID: query.Get("OutId"), At: time.Now()}
		if len(values) > 0 {
			m.Values = values[i]
		}
		state.Taken = append(state.Taken, m)
	}
	return object{"Code": "OK", "Message": "OK", "BizId": fmt.Sprint(len(state.Taken), "^0"), "RequestId": "request"}
}

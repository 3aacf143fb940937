// Package tencenttest is a fake of Tencent Cloud's SMS API on loopback. It shares no code with the adapter.
package tencenttest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/nyaruka/phonenumbers"

	"github.com/hongyan-sms/hongyan/internal/provider/smsapi/smsapitest"
)

// The only credentials that the fake accepts.
const (
	SecretID = "test-secret-id"
	Secret   = "test-secret-key"
	AppID    = "1400006666"
)

// Message is a message that the fake accepted.
type Message struct {
	To, Signature, Template, Serial string
	// Content is what the list of records shows, and Refusal the code of a call that is listed but was not taken.
	Content, Refusal string
	// Context is shown in pulled statuses, as for an account that has asked Tencent for that.
	Context string
	Values  []string
	At      time.Time
	// Report is its carrier's code, or "" while it is on its way.
	Report string
}

// State is what the server knows.
type State = smsapitest.State[Message]

type object = map[string]any

// parameters are those of every action.
type parameters struct {
	AppID                                 string `json:"SmsSdkAppId"`
	TemplateID                            string `json:"TemplateId"`
	SignName, SessionContext, PhoneNumber string
	PhoneNumberSet, TemplateParamSet      []string
	International, Offset, Limit          int
	BeginTime, EndTime                    json.Number
}

// Server is a fake Tencent Cloud.
type Server struct{ *smsapitest.Server[Message] }

// Start serves until the test ends.
func Start(t testing.TB) *Server {
	return &Server{smsapitest.Start(t, func(state *State, r *http.Request, body []byte) (int, any) {
		return http.StatusOK, object{"Response": serve(state, r, body)}
	})}
}

// Config returns the configuration of a channel to this server.
func (s *Server) Config() map[string]any {
	return object{"secret_id": SecretID, "secret_key": Secret, "sdk_app_id": AppID, "endpoint": s.URL}
}

// Report settles the messages to a number in E.164 with a code such as DELIVRD, and returns the body to push.
func (s *Server) Report(number, code string) []byte {
	reports := []object{}
	s.Change(func(state *State) {
		for i, m := range state.Taken {
			if m.To == number {
				state.Taken[i].Report = code
				reports = append(reports, from(number, object{"sid": m.Serial, "report_status": statusOf(code), "errmsg": code, "description": "运营商回执"}))
			}
		}
	})
	body, _ := json.Marshal(reports)
	return body
}

// Reply returns the body to push for an answer from a number in E.164.
func Reply(number, text string, at time.Time) []byte {
	body, _ := json.Marshal(from(number, object{"text": text, "time": at.Unix(), "sign": "鸿雁"}))
	return body
}

func from(number string, item object) object {
	parsed, _ := phonenumbers.Parse(number, "")
	item["nationcode"], item["mobile"] = strconv.Itoa(int(parsed.GetCountryCode())), strconv.FormatUint(parsed.GetNationalNumber(), 10)
	return item
}

func statusOf(code string) string {
	if code == "DELIVRD" {
		return "SUCCESS"
	}
	return "FAIL"
}

// refusal quotes the secret, to show that an adapter passes no such sentence on.
func refusal(code string) object {
	return object{"Error": object{"Code": code, "Message": "refused for " + Secret}, "RequestId": "request"}
}

func serve(state *State, r *http.Request, body []byte) object {
	if code := verify(r, body); code != "" {
		return refusal(code)
	}
	var p parameters
	call := smsapitest.Call{Action: r.Header.Get("X-TC-Action"), Headers: smsapitest.Headers(r, "X-TC-Version", "X-TC-Region", "Content-Type")}
	if json.Unmarshal(body, &p) != nil || json.Unmarshal(body, &call.Body) != nil || p.Limit > 100 {
		return refusal("InvalidParameter")
	}
	state.Calls = append(state.Calls, call)
	switch {
	case call.Action == "DescribeSmsSignList":
		return object{"DescribeSignListStatusSet": smsapitest.Page(signatures(state, p), p.Offset, p.Limit)}
	case call.Action == "DescribeSmsTemplateList":
		return object{"DescribeTemplateStatusSet": smsapitest.Page(templates(state, p), p.Offset, p.Limit)}
	case p.AppID != AppID:
		return refusal("InvalidParameterValue.SdkAppIdNotExist")
	case call.Action == "SendSms":
		return accept(state, p)
	case call.Action == "DescribeSendRecordList":
		return records(state, p)
	case call.Action == "SendStatusStatistics":
		return object{"SendStatusStatistics": object{"RequestCount": len(state.Taken)}}
	}
	return refusal("InvalidAction")
}

func accept(state *State, p parameters) object {
	if len(p.PhoneNumberSet) > 200 || state.ErrorCodes[""] != "" {
		return refusal(cmp.Or(state.ErrorCodes[""], "LimitExceeded.PhoneNumberCountLimit"))
	}
	var results []object
	for _, number := range p.PhoneNumberSet {
		serial := ""
		if state.ErrorCodes[number] == "" {
			serial = fmt.Sprint("2433:", len(state.Taken))
			state.Taken = append(state.Taken, Message{
				To: number, Signature: p.SignName, Template: p.TemplateID, Serial: serial, Context: p.SessionContext, Values: p.TemplateParamSet, At: time.Now(),
				Content: maskedText(state, p),
			})
		}
		results = append(results, object{"PhoneNumber": number, "SerialNo": serial, "Code": cmp.Or(state.ErrorCodes[number], "Ok"), "Message": "for " + number})
	}
	slices.Reverse(results) // Tencent promises no order.
	return object{"SendStatusSet": results, "RequestId": "request"}
}

package tencenttest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/hongyan-sms/hongyan/internal/provider/smsapi/smsapitest"
)

// The actions that Pulls adds.
const (
	PullReceipts = "PullSmsSendStatus"
	PullReplies  = "PullSmsReplyStatus"
	PullByNumber = "PullSmsReplyStatusByPhoneNumber"
)

// Pulls is a fake Tencent Cloud whose support has turned pulling on. The server's lock guards its fields.
type Pulls struct {
	*Server
	url string
	// waiting, refusals and losing are by action.
	waiting  map[string][]object
	refusals map[string]string
	losing   map[string]bool
	replies  []object
}

// StartPulls serves until the test ends.
func StartPulls(t testing.TB) *Pulls {
	p := &Pulls{Server: Start(t), waiting: map[string][]object{}, refusals: map[string]string{}, losing: map[string]bool{}}
	server := httptest.NewServer(http.HandlerFunc(p.route))
	t.Cleanup(server.Close)
	p.url = server.URL
	return p
}

// Config returns the configuration of a channel that pulls both receipts and replies.
func (p *Pulls) Config() map[string]any {
	config := p.Server.Config()
	config["endpoint"], config["pull_replies"], config["pull_receipts"] = p.url, true, true
	return config
}

// AddReply queues a reply from a number in E.164 for a pull. It can always be fetched again by number.
func (p *Pulls) AddReply(number, text string, at time.Time) {
	p.Change(func(*State) {
		row := object{"PhoneNumber": number, "ReplyContent": text, "ReplyTime": at.Unix(), "SignName": "鸿雁", "ExtendCode": ""}
		p.waiting[PullReplies] = append(p.waiting[PullReplies], row)
		p.replies = append(p.replies, row)
	})
}

// AddReport calls Report, and queues the statuses for a pull.
func (p *Pulls) AddReport(number, code string) {
	p.Report(number, code)
	p.Change(func(state *State) {
		for _, m := range state.Taken {
			if m.To == number {
				p.waiting[PullReceipts] = append(p.waiting[PullReceipts],
					object{"PhoneNumber": m.To, "SerialNo": m.Serial, "SessionContext": m.Context, "ReportStatus": statusOf(code), "Description": code})
			}
		}
	})
}

// Left counts the rows that no pull has taken.
func (p *Pulls) Left() (left int) {
	p.Change(func(*State) { left = len(p.waiting[PullReplies]) + len(p.waiting[PullReceipts]) })
	return left
}

// RefusePulls makes an action fail with a code. An empty code lets it succeed again.
func (p *Pulls) RefusePulls(action, code string) {
	p.Change(func(*State) { p.refusals[action] = code })
}

// LoseNextResponse makes the next call of an action that takes rows end in a proxy's time-out.
func (p *Pulls) LoseNextResponse(action string) { p.Change(func(*State) { p.losing[action] = true }) }

// AskedByNumber returns the numbers whose replies were asked for, in order.
func (p *Pulls) AskedByNumber() (numbers []string) {
	for _, call := range p.Calls() {
		if call.Action == PullByNumber {
			numbers = append(numbers, call.Body.(object)["PhoneNumber"].(string))
		}
	}
	return numbers
}

func (p *Pulls) route(w http.ResponseWriter, r *http.Request) {
	action := r.Header.Get("X-TC-Action")
	if !slices.Contains([]string{PullReceipts, PullReplies, PullByNumber}, action) {
		p.ServeHTTP(w, r)
		return
	}
	body, _ := io.ReadAll(r.Body)
	p.Change(func(state *State) {
		before := len(p.waiting[action])
		answer := p.pull(state, r, action, body)
		if p.losing[action] && len(p.waiting[action]) < before {
			p.losing[action] = false
			w.WriteHeader(http.StatusGatewayTimeout)
			return
		}
		_ = json.NewEncoder(w).Encode(object{"Response": answer})
	})
}

func (p *Pulls) pull(state *State, r *http.Request, action string, body []byte) object {
	// The other server checks and records the call, and then knows no such action.
	if refused := serve(state, r, body); refused["Error"].(object)["Code"] != "InvalidAction" {
		return refused
	}
	if code := p.refusals[action]; code != "" {
		return refusal(code)
	}
	var asked parameters
	_ = json.Unmarshal(body, &asked)
	rows := smsapitest.Page(p.waiting[action], 0, asked.Limit)
	p.waiting[action] = p.waiting[action][len(rows):]
	if action == PullReceipts {
		return object{"PullSmsSendStatusSet": rows}
	}
	begin, _ := asked.BeginTime.Int64()
	if action == PullByNumber && time.Since(time.Unix(begin, 0)) > 7*24*time.Hour {
		return refusal("InvalidParameterValue.BeginTimeVerifyFail")
	}
	for _, row := range p.replies {
		if row["PhoneNumber"] == asked.PhoneNumber && row["ReplyTime"].(int64) >= begin {
			rows = append(rows, row)
		}
	}
	return object{"PullSmsReplyStatusSet": rows}
}

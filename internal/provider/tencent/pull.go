package tencent

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

// replyRetention is an hour short of Tencent's seven days, so that a call is never refused for its BeginTime.
const replyRetention = 7*24*time.Hour - time.Hour

type puller struct {
	*sender
	smsapi.Feeds
}

// withPulls makes a sender a provider.Puller if it is to pull anything.
func withPulls(s *sender) provider.Sender {
	var feeds smsapi.Feeds
	add := func(topic provider.Topic, field, action string) {
		feeds = append(feeds, smsapi.Feed{
			Source: provider.Source{Topic: topic, Name: s.config.AppID + " " + string(topic), Field: field, DeletesOnRead: true},
			Fetch:  func(ctx context.Context, _ bool) provider.PullResult { return s.pull(ctx, action, object{}) },
		})
	}
	if s.config.PullReplies {
		add(provider.Replies, "pull_replies", "PullSmsReplyStatus")
	}
	if s.config.PullReceipts {
		add(provider.Receipts, "pull_receipts", "PullSmsSendStatus")
	}
	if feeds == nil {
		return s
	}
	return &puller{s, feeds}
}

// pulledRow is a status or a reply.
type pulledRow struct {
	SerialNo, Description, ReplyTime smsapi.Scalar
	PhoneNumber, ReportStatus        string
	ReplyContent                     *string
}

// asCallbackItem converts a row, so that an item that is both pushed and pulled is recognised as the same.
func (r pulledRow) asCallbackItem() callbackItem {
	return callbackItem{
		Country: smsapi.Scalar(strings.TrimPrefix(r.PhoneNumber, "+")), // It is only ever joined to Mobile.
		Serial:  r.SerialNo, Status: r.ReportStatus, Code: r.Description, Text: r.ReplyContent, Time: r.ReplyTime,
	}
}

func (s *sender) pull(ctx context.Context, action string, parameters object) (pulled provider.PullResult) {
	parameters["SmsSdkAppId"], parameters["Limit"] = s.config.AppID, pageSize
	var parsed struct{ PullSmsSendStatusSet, PullSmsReplyStatusSet []json.RawMessage }
	if err := s.query(ctx, action, parameters, &parsed); err != nil {
		return provider.PullResult{Code: smsapi.CheckResult(err).Code, Uncertain: mayHaveRun(err)}
	}
	for _, raw := range append(parsed.PullSmsSendStatusSet, parsed.PullSmsReplyStatusSet...) {
		var row pulledRow
		pulled.Items++
		if json.Unmarshal(raw, &row) != nil || !s.addItem(&pulled.Inbound, row.asCallbackItem()) {
			pulled.Unreadable++
		}
	}
	pulled.Full = pulled.Items >= pageSize
	return pulled
}

// notExecuted lists the codes, besides those of codeTable, which show that a call was not carried out.
var notExecuted = smsapi.CodeTable{{Outcome: provider.NotTaken, Codes: `http_401 http_403 http_404 http_429`}}

func mayHaveRun(err error) bool {
	if failure, ok := errors.AsType[*egress.Failure](err); ok {
		return failure.Written
	}
	code := smsapi.CheckResult(err).Code
	_, known := codeTable.Classify(code)
	_, skipped := notExecuted.Classify(code)
	return !known && !skipped
}

// FindReplies implements provider.ReplyFinder.
func (s *sender) FindReplies(ctx context.Context, number string) provider.PullResult {
	if s.lookups.Wait(ctx) != nil {
		return provider.PullResult{Code: "timeout"}
	}
	begin := time.Now().Add(-replyRetention).Unix()
	pulled := s.pull(ctx, "PullSmsReplyStatusByPhoneNumber", object{"PhoneNumber": number, "BeginTime": begin, "Offset": 0})
	if codeTable.ConcernsOneNumber(smsapi.APIError(pulled.Code)) {
		return provider.PullResult{}
	}
	return pulled
}

package aliyun

import (
	"cmp"
	"context"
	"crypto/md5" //nolint:gosec // It is the checksum that the queues ask for.
	"encoding/base64"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

const (
	queueVersion = "2015-06-06"
	maxPullSize  = 16
	queueTimeout = 10 * time.Second
	// noMessage is the code of a pull from an empty queue, and of the deletion of an item that is already gone.
	noMessage = "MessageNotExist"
	// staleHandle is the code of the deletion of an item that has become visible again. Its next reader deletes it.
	staleHandle = "ReceiptHandleError"
)

// queue is the account's queue of replies or of reports in Aliyun's Message Service, MNS.
type queue struct {
	config            config
	name, messageType string
	tokens, host      *egress.Target
	token             atomic.Pointer[token]
}

// queueResponse is a list of Messages, a list of Errors, or one Error.
type queueResponse struct {
	XMLName  xml.Name
	Code     string
	Messages []queueMessage `xml:"Message"`
	Failures []string       `xml:"Error>ErrorCode"`
}

type queueMessage struct {
	ID                         string `xml:"MessageId"`
	ReceiptHandle, MessageBody string
}

// receive fetches items, which MNS then hides from other readers for a while. They reappear unless they are deleted.
func (q *queue) receive(ctx context.Context, longPoll bool) (pulled provider.PullResult) {
	wait := time.Second
	if longPoll {
		wait = smsapi.MaxPollInterval
	}
	answer, err := q.call(ctx, wait, egress.Request{
		Method: http.MethodGet, Query: fmt.Sprintf("numOfMessages=%d&waitseconds=%.0f", maxPullSize, wait.Seconds()),
	})
	if err != nil || answer.Code == noMessage {
		return provider.PullResult{Code: smsapi.CheckResult(err).Code}
	}
	var handles []string
	for _, item := range answer.Messages {
		handles = append(handles, item.ReceiptHandle)
		if !item.addTo(&pulled.Inbound) {
			pulled.Unreadable++
		}
	}
	pulled.Items = len(handles)
	pulled.Full = pulled.Items == maxPullSize
	if pulled.Items > 0 {
		pulled.Delete = func(ctx context.Context) string { return q.delete(ctx, handles) }
	}
	return pulled
}

func (m queueMessage) addTo(inbound *provider.Inbound) (readable bool) {
	body, err := base64.StdEncoding.DecodeString(strings.TrimSpace(m.MessageBody))
	if err != nil { // MNS leaves the encoding to the writer.
		body = []byte(m.MessageBody)
	}
	var item callbackItem
	if json.Unmarshal(body, &item) != nil {
		return false
	}
	item.Sequence = cmp.Or(item.Sequence, smsapi.Scalar(m.ID))
	return addItem(inbound, item)
}

func (q *queue) delete(ctx context.Context, handles []string) (code string) {
	list, _ := xml.Marshal(struct { // Texts always encode.
		XMLName       xml.Name `xml:"http://mns.aliyuncs.com/doc/v1/ ReceiptHandles"`
		ReceiptHandle []string
	}{ReceiptHandle: handles})
	answer, err := q.call(ctx, 0, egress.Request{Method: http.MethodDelete, Body: append([]byte(strings.TrimSpace(xml.Header)), list...)})
	for _, failure := range answer.Failures {
		if failure != noMessage && failure != staleHandle {
			return smsapi.SafeCode(failure)
		}
	}
	return smsapi.CheckResult(err).Code
}

func (q *queue) call(ctx context.Context, wait time.Duration, request egress.Request) (answer queueResponse, err error) {
	ctx, cancel := context.WithTimeout(ctx, wait+queueTimeout)
	defer cancel()
	key, err := q.currentToken(ctx)
	if err != nil {
		return answer, err
	}
	request.Path = "/queues/" + q.name + "/messages"
	request.Header = key.headersFor(request)
	response, err := q.host.Do(ctx, request)
	if err != nil || request.Method == http.MethodDelete && response.Status/100 == 2 {
		return answer, err
	}
	readable := xml.Unmarshal(response.Body, &answer) == nil
	if readable && (answer.Code == noMessage || len(answer.Failures) > 0 || response.Status == http.StatusOK && answer.XMLName.Local == "Messages") {
		return answer, nil
	}
	q.token.Store(nil) // The token may have expired early.
	if answer.Code != "" {
		return answer, smsapi.APIError(smsapi.SafeCode(answer.Code))
	}
	return answer, smsapi.StatusError(response)
}

func (t *token) headersFor(r egress.Request) http.Header {
	date := time.Now().UTC().Format(http.TimeFormat)
	header := http.Header{"Date": {date}, "X-Mns-Date": {date}, "X-Mns-Version": {queueVersion}, "Security-Token": {t.SecurityToken}}
	if r.Body != nil {
		header.Set("Content-Type", "text/xml")
		header.Set("Content-MD5", base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "%x", md5.Sum(r.Body)))) //nolint:gosec // See the import.
	}
	signed := strings.Join([]string{
		r.Method, header.Get("Content-MD5"), header.Get("Content-Type"), date,
		"x-mns-date:" + date, "x-mns-version:" + queueVersion, strings.TrimSuffix(r.Path+"?"+r.Query, "?"),
	}, "\n")
	header.Set("Authorization", "MNS "+t.AccessKeyID+":"+signSHA1(t.AccessKeySecret, signed))
	return header
}

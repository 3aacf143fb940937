package aliyuntest

import (
	"encoding/base64"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hongyan-sms/hongyan/internal/provider/smsapi/smsapitest"
)

// The only queues that the fake has.
const (
	ReplyQueue  = "Alicom-Queue-1234-SmsUp"
	ReportQueue = "Alicom-Queue-1234-SmsReport"
)

// Queues is a fake Aliyun that has its token service and its queues on the same host.
type Queues struct {
	*Server
	url string

	mutex sync.Mutex
	items []*queueMessage
	calls []smsapitest.Call
	// added counts the items, and generation the times that tokens expired.
	added, generation int
	refusal           string
}

type queueMessage struct {
	queue, body string
	id, reads   int
	hidden      bool
}

func (q *queueMessage) handle() string { return fmt.Sprintf("%d-a+b/c=%d", q.id, q.reads) }

// StartQueues serves until the test ends.
func StartQueues(t testing.TB) *Queues {
	q := &Queues{Server: Start(t)}
	server := httptest.NewServer(http.HandlerFunc(q.route))
	t.Cleanup(server.Close)
	t.Cleanup(server.CloseClientConnections) // A reader may be waiting for an item.
	q.url = server.URL
	return q
}

// Config returns the configuration of a channel that pulls from both queues.
func (q *Queues) Config() map[string]any {
	return object{"access_key_id": KeyID, "access_key_secret": Secret, "endpoint": q.url, "reply_queue": ReplyQueue, "report_queue": ReportQueue}
}

func (q *Queues) locked(work func()) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	work()
}

// Add queues each item of a body that would have been pushed.
func (q *Queues) Add(queue string, pushed []byte) {
	var items []json.RawMessage
	_ = json.Unmarshal(pushed, &items)
	q.locked(func() {
		for _, item := range items {
			q.added++
			q.items = append(q.items, &queueMessage{queue: queue, id: q.added, body: base64.StdEncoding.EncodeToString(item)})
		}
	})
}

// Left counts the items that were not deleted.
func (q *Queues) Left() (left int) {
	q.locked(func() { left = len(q.items) })
	return left
}

// Reveal makes the items that were read, and not deleted, visible again.
func (q *Queues) Reveal() {
	q.locked(func() {
		for _, item := range q.items {
			item.hidden = false
		}
	})
}

// ExpireTokens invalidates every token that was issued.
func (q *Queues) ExpireTokens() { q.locked(func() { q.generation++ }) }

// RefuseTokens makes requests for a token fail with a code. An empty code lets them succeed again.
func (q *Queues) RefuseTokens(code string) { q.locked(func() { q.refusal = code }) }

// QueueCalls returns the requests for tokens and to the queues whose credentials were right, in order.
func (q *Queues) QueueCalls() (calls []smsapitest.Call) {
	q.locked(func() { calls = slices.Clone(q.calls) })
	return calls
}

func (q *Queues) route(w http.ResponseWriter, r *http.Request) {
	path, isQueue := strings.CutPrefix(r.URL.Path, "/queues/")
	switch {
	case isQueue:
		status, answer := q.serveQueue(r, strings.TrimSuffix(path, "/messages"))
		w.Header().Set("Content-Type", "text/xml;charset=utf-8")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, answer)
	case r.URL.Query().Get("Action") == "QueryTokenForMnsQueue":
		w.Header().Set("Content-Type", "application/json")
		q.locked(func() { _ = json.NewEncoder(w).Encode(q.token(r)) })
	default:
		q.ServeHTTP(w, r)
	}
}

func (q *Queues) serveQueue(r *http.Request, name string) (status int, answer string) {
	body, _ := io.ReadAll(r.Body)
	var code string
	q.locked(func() { code = q.authorize(r, name, body) })
	if code != "" {
		return http.StatusForbidden, queueError(code)
	}
	if r.Method == http.MethodDelete {
		q.locked(func() { status, answer = q.delete(body) })
		return status, answer
	}
	limit, _ := strconv.Atoi(r.URL.Query().Get("numOfMessages"))
	wait, _ := strconv.Atoi(r.URL.Query().Get("waitseconds"))
	for end := time.Now().Add(time.Duration(wait-1) * time.Second); r.Context().Err() == nil; time.Sleep(10 * time.Millisecond) {
		q.locked(func() { answer = q.receive(name, min(limit, 16)) })
		if answer != "" {
			return http.StatusOK, `<Messages xmlns="http://mns.aliyuncs.com/doc/v1/">` + answer + "</Messages>"
		}
		if !time.Now().Before(end) {
			break
		}
	}
	return http.StatusNotFound, queueError("MessageNotExist")
}

func (q *Queues) receive(name string, limit int) (list string) {
	for _, item := range q.items {
		if item.queue == name && !item.hidden && limit > 0 {
			item.hidden = true
			item.reads++
			limit--
			list += fmt.Sprintf("<Message><MessageId>M%d</MessageId><ReceiptHandle>%s</ReceiptHandle><MessageBody>%s</MessageBody></Message>",
				item.id, item.handle(), item.body)
		}
	}
	return list
}

func (q *Queues) delete(body []byte) (status int, answer string) {
	var list struct{ ReceiptHandle []string }
	_ = xml.Unmarshal(body, &list)
	for _, handle := range list.ReceiptHandle {
		before := len(q.items)
		q.items = slices.DeleteFunc(q.items, func(item *queueMessage) bool { return item.handle() == handle })
		if len(q.items) == before {
			answer += "<Error><ErrorCode>MessageNotExist</ErrorCode><ReceiptHandle>" + handle + "</ReceiptHandle></Error>"
		}
	}
	if answer == "" {
		return http.StatusNoContent, ""
	}
	return http.StatusNotFound, "<Errors>" + answer + "</Errors>"
}

func queueError(code string) string {
	return "<Error><Code>" + code + "</Code><Message>refused for " + Secret + "</Message><RequestId>request</RequestId><HostId>host</HostId></Error>"
}

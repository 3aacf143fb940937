package e2e

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"sync"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// attempt returns the status 0 if there is no whole answer.
func attempt(method, url string, body any, headers ...string) (status int, answer object) {
	content, isFile := body.([]byte)
	if !isFile && body != nil {
		content, _ = json.Marshal(body)
	}
	request, _ := http.NewRequest(method, url, bytes.NewReader(content))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, nil
	}
	defer response.Body.Close()
	raw, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, nil
	}
	_ = json.Unmarshal(raw, &answer) // A callback's answer may be empty.
	return response.StatusCode, answer
}

// call is a request that the ledger commits in a group with others.
type call struct {
	url     string
	body    object
	headers []string
}

func (c call) attempt() (status int, answer object) {
	return attempt(http.MethodPost, c.url, c.body, c.headers...)
}

// messageCall has no idempotency key if key is empty.
func messageCall(shop *apptest.Shop, template, to, key string) call {
	headers := []string{"Authorization", "Bearer " + shop.Key}
	if key != "" {
		headers = append(headers, "Idempotency-Key", key)
	}
	return call{shop.URL + "/api/v1/messages", object{"phone": to, "template_id": template}, headers}
}

func receiptCall(callbackURL, id, status string) call {
	return call{url: callbackURL, body: object{"receipts": []object{{"id": id, "status": status}}}}
}

func optOutCall(callbackURL, from string) call {
	return call{url: callbackURL, body: object{"replies": []object{{"from": from, "text": "TD"}}}}
}

// noSuchMessage returns an ID in the batch of a real message, so that its receipt joins the same merchant's group.
func noSuchMessage(id string) string {
	missing := messaging.ParseMessageID(id)
	missing.Seq += 1 << 20
	return missing.String()
}

// atOnce begins all the work at the same moment, and waits for it.
func atOnce(work []func()) {
	var all sync.WaitGroup
	begin := make(chan struct{})
	for _, do := range work {
		all.Go(func() {
			<-begin
			do()
		})
	}
	close(begin)
	all.Wait()
}

package httpgateway

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

type sender struct {
	target      *egress.Target
	batchSize   int
	destination string
}

type outgoing struct {
	ID        string `json:"id"`
	To        string `json:"to"`
	Text      string `json:"text"`
	ExpiresAt string `json:"expires_at"`
}

// verdict is a gateway's word on one message: a result of a send or a lookup, or a receipt.
type verdict struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	Code   code   `json:"code"`
}

type verdicts struct {
	Results []verdict `json:"results"`
}

// code may be a JSON string or a number. Refusing one would turn a clear answer into an unknown.
type code string

func (c *code) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' || raw[0] == 'n' {
		return json.Unmarshal(raw, (*string)(c))
	}
	*c = code(raw)
	return nil
}

func (s *sender) Describe() provider.Description {
	return provider.Description{Host: s.target.Host(), BatchSize: s.batchSize, Destination: s.destination}
}

func (s *sender) Send(ctx context.Context, messages []provider.Message) provider.Answer {
	deadline, _ := ctx.Deadline()
	expiresAt := deadline.UTC().Format("2006-01-02T15:04:05.000Z")
	request := struct {
		Messages []outgoing `json:"messages"`
	}{make([]outgoing, len(messages))}
	for i, m := range messages {
		request.Messages[i] = outgoing{ID: m.ID, To: m.To, Text: m.Text, ExpiresAt: expiresAt}
	}
	body, _ := json.Marshal(request) // Strings always encode.
	response, err := s.target.Post(ctx, body)
	if failure, ok := errors.AsType[*egress.Failure](err); ok {
		if failure.Written {
			return provider.All(messages, provider.Unknown, failure.Code)
		}
		return provider.All(messages, provider.NotTaken, failure.Code)
	}
	if response.Status == http.StatusOK {
		return readResults(messages, response.Body)
	}
	retryAfter := response.Header.Get("Retry-After")
	answer := provider.All(messages, outcomeOfStatus(response.Status, retryAfter != ""), "http_"+strconv.Itoa(response.Status))
	answer.RetryAfter = readRetryAfter(retryAfter)
	return answer
}

func outcomeOfStatus(status int, hasRetryAfter bool) provider.Outcome {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusTooManyRequests:
		return provider.NotTaken
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return provider.Refused
	case http.StatusServiceUnavailable:
		if hasRetryAfter { // A bare 503 may come from a proxy that had already passed the call on.
			return provider.NotTaken
		}
	}
	return provider.Unknown
}

func readRetryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseInt(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	return 0
}

func readResults(messages []provider.Message, body []byte) provider.Answer {
	var answered verdicts
	if json.Unmarshal(body, &answered) != nil {
		return provider.All(messages, provider.Unknown, "unreadable_answer")
	}
	byID := answered.byID()
	answer := provider.All(messages, provider.Unknown, "no_result")
	for i, m := range messages {
		switch found := byID[m.ID]; provider.Outcome(found.Status) {
		case provider.Accepted, provider.Rejected, provider.Retry:
			answer.Results[i] = provider.Result{Outcome: provider.Outcome(found.Status), Code: string(found.Code)}
		}
	}
	return answer
}

// byID gives no status to a message about which the gateway contradicts itself.
func (v verdicts) byID() map[string]verdict {
	byID := make(map[string]verdict, len(v.Results))
	for _, result := range v.Results {
		if earlier, repeated := byID[result.ID]; repeated && earlier.Status != result.Status {
			result.Status = ""
		}
		byID[result.ID] = result
	}
	return byID
}

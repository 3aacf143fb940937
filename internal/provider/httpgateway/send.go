package httpgateway

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"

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

// messageStatus is a gateway's status of one message: the result of a send or a lookup, or a receipt.
type messageStatus struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	Code   code   `json:"code"`
	// Number is opted_out or dead, if the gateway knows that of the recipient.
	Number provider.NumberFault `json:"number"`
}

type statusList struct {
	Results []messageStatus `json:"results"`
}

// code may be a JSON string or a number. Refusing either form would turn a clear result into an unknown one.
type code string

func (c *code) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' || raw[0] == 'n' {
		return json.Unmarshal(raw, (*string)(c))
	}
	*c = code(raw)
	return nil
}

func (s *sender) Describe() provider.Description {
	return provider.Description{
		Host: s.target.Host(), BatchSize: s.batchSize, Destination: s.destination, OnPrivateNetwork: egress.LooksPrivate("//" + s.target.Host()),
	}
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
	switch {
	case err != nil:
		return provider.Unanswered(messages, err)
	case response.Status != http.StatusOK:
		return provider.ByStatus(messages, response)
	}
	return readResults(messages, response.Body)
}

// Check posts an empty list of messages. A gateway need not understand that, so a response without results proves only
// that the gateway is reachable.
func (s *sender) Check(ctx context.Context) provider.Result {
	response, err := s.target.Post(ctx, []byte(`{"messages":[]}`))
	var parsed statusList
	switch status := response.Status; {
	case err != nil:
		if failure, ok := errors.AsType[*egress.Failure](err); !ok || !failure.Written || s.target.MayBeProxied() {
			return provider.Result{Outcome: provider.NotTaken, Code: egress.CodeOf(err)}
		}
	case slices.Contains(misconfiguredStatuses, status) || status/100 == 3:
		return provider.Result{Outcome: provider.NotTaken, Code: "http_" + strconv.Itoa(status)}
	case status == http.StatusOK && json.Unmarshal(response.Body, &parsed) == nil && parsed.Results != nil:
		return provider.Result{Outcome: provider.Accepted}
	}
	return provider.Result{Outcome: provider.Reached}
}

// misconfiguredStatuses mean that the address or the credentials are wrong, whatever was posted.
var misconfiguredStatuses = []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed}

func readResults(messages []provider.Message, body []byte) provider.Answer {
	var parsed statusList
	if json.Unmarshal(body, &parsed) != nil {
		return provider.All(messages, provider.Unknown, provider.Unreadable)
	}
	byID := parsed.byID()
	answer := provider.All(messages, provider.Unknown, "no_result")
	for i, m := range messages {
		switch found := byID[m.ID]; provider.Outcome(found.Status) {
		case provider.Accepted, provider.Rejected, provider.Retry:
			answer.Results[i] = provider.Result{Outcome: provider.Outcome(found.Status), Code: string(found.Code), Fault: found.Number}
		}
	}
	return answer
}

// byID gives no status to a message about which the gateway contradicts itself.
func (v statusList) byID() map[string]messageStatus {
	byID := make(map[string]messageStatus, len(v.Results))
	for _, result := range v.Results {
		if earlier, repeated := byID[result.ID]; repeated && earlier.Status != result.Status {
			result.Status = ""
		}
		byID[result.ID] = result
	}
	return byID
}

package chat

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// Class is what one of a service's codes means for a call.
type Class struct {
	outcome    provider.Outcome
	retryAfter time.Duration
	staleToken bool
}

// The classes that take no parameter.
var (
	// ChannelFault is an outage, or a fault in the setup.
	ChannelFault = Class{outcome: provider.NotTaken}
	// MessageFault is a fault in the text or the recipient.
	MessageFault = Class{outcome: provider.Rejected}
	// StaleToken makes an App fetch a new access token for its next call.
	StaleToken = Class{outcome: provider.NotTaken, staleToken: true}
)

// Throttled is the class of a rate limit that blocks calls for a time.
func Throttled(block time.Duration) Class {
	return Class{outcome: provider.NotTaken, retryAfter: block}
}

// Codes classifies a service's error codes. An unlisted code is Retry, which neither holds up the channel for one
// message nor gives the message up at once.
type Codes map[int]Class

// Read classifies a response by the code in its body or, failing that, by its status.
func (c Codes) Read(messages []provider.Message, response egress.Response) provider.Answer {
	code, found := codeOf(response.Body)
	switch {
	case code != 0:
		class, listed := c[code]
		if !listed {
			class.outcome = provider.Retry
		}
		if class.outcome != provider.NotTaken && isRateLimit(response) {
			class = Throttled(time.Second)
		}
		answer := provider.All(messages, class.outcome, strconv.Itoa(code))
		answer.RetryAfter = max(class.retryAfter, provider.ByStatus(messages, response).RetryAfter)
		return answer
	case response.Status != http.StatusOK:
		return ByStatus(messages, response)
	case !found:
		return provider.All(messages, provider.Unknown, provider.Unreadable)
	}
	return provider.All(messages, provider.Accepted, "")
}

// isRateLimit recognises a rate limit under a code that also means other things, as Feishu's 9499 does.
func isRateLimit(response egress.Response) bool {
	var reply struct{ Msg, Errmsg string }
	_ = json.Unmarshal(response.Body, &reply) // A body that is not JSON has no message.
	return response.Status == http.StatusTooManyRequests || strings.HasPrefix(strings.ToLower(reply.Msg+reply.Errmsg), "too many request")
}

// ByStatus is provider.ByStatus for a call with one message, which cannot be split.
func ByStatus(messages []provider.Message, response egress.Response) provider.Answer {
	answer := provider.ByStatus(messages, response)
	if answer.Results[0].Outcome == provider.Refused {
		answer.Results[0].Outcome = provider.Rejected
	}
	return answer
}

// codeOf reads only the numeric code, since the message beside it may quote a token.
func codeOf(body []byte) (code int, found bool) {
	var reply struct {
		Errcode, Code json.RawMessage
		// DingTalk's gateway puts the true cause here, under an errcode of its own.
		SubCode json.RawMessage `json:"sub_code"`
	}
	if json.Unmarshal(body, &reply) != nil {
		return 0, false
	}
	code, found = number(reply.Errcode)
	if !found {
		return number(reply.Code)
	}
	if cause, _ := number(reply.SubCode); code != 0 && cause != 0 {
		return cause, true
	}
	return code, true
}

func number(raw json.RawMessage) (int, bool) {
	n, err := strconv.Atoi(strings.Trim(string(raw), `"`))
	if err != nil {
		return 0, false
	}
	return n, true
}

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

// Meaning is what one of a service's codes says of a call.
type Meaning struct {
	outcome    provider.Outcome
	retryAfter time.Duration
	staleToken bool
}

// The meanings that need no particulars.
var (
	// ChannelFault is an outage, or a fault in the setup.
	ChannelFault = Meaning{outcome: provider.NotTaken}
	// MessageFault is a fault in the text or the recipient.
	MessageFault = Meaning{outcome: provider.Rejected}
	// StaleToken has an App fetch a new access token for its next call.
	StaleToken = Meaning{outcome: provider.NotTaken, staleToken: true}
)

// Throttled is a rate limit that blocks for so long.
func Throttled(block time.Duration) Meaning {
	return Meaning{outcome: provider.NotTaken, retryAfter: block}
}

// Codes are a service's codes of refusal. One that is not listed is Retry, which neither holds up the channel for one
// message nor gives the message up at once.
type Codes map[int]Meaning

// Read is what becomes of a message, by the code in the answer's body, or failing that by its status.
func (c Codes) Read(messages []provider.Message, response egress.Response) provider.Answer {
	code, found := codeOf(response.Body)
	switch {
	case code != 0:
		meaning, listed := c[code]
		if !listed {
			meaning.outcome = provider.Retry
		}
		if meaning.outcome != provider.NotTaken && saysTooMany(response) {
			meaning = Throttled(time.Second)
		}
		answer := provider.All(messages, meaning.outcome, strconv.Itoa(code))
		answer.RetryAfter = max(meaning.retryAfter, provider.ByStatus(messages, response).RetryAfter)
		return answer
	case response.Status != http.StatusOK:
		return ByStatus(messages, response)
	case !found:
		return provider.All(messages, provider.Unknown, provider.Unreadable)
	}
	return provider.All(messages, provider.Accepted, "")
}

// saysTooMany reports a rate limit under a code that also means other things, as Feishu's 9499 does.
func saysTooMany(response egress.Response) bool {
	var reply struct{ Msg, Errmsg string }
	_ = json.Unmarshal(response.Body, &reply) // It then has no words.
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

// codeOf reads only numbers, since the words beside them may quote a token.
func codeOf(body []byte) (code int, found bool) {
	var reply struct {
		Errcode, Code json.RawMessage
		// DingTalk's gateway puts the true cause here, under an errcode of its own.
		SubCode json.RawMessage `json:"sub_code"`
	}
	if json.Unmarshal(body, &reply) != nil {
		return 0, false
	}
	if code, found = number(reply.Errcode); !found {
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

package provider

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
)

// CheckConnection is the Check of a channel that has no call without side effects. It connects, and sends nothing.
func CheckConnection(ctx context.Context, target *egress.Target) Result {
	if err := target.Reach(ctx); err != nil {
		return Result{Outcome: NotTaken, Code: egress.CodeOf(err)}
	}
	return Result{Outcome: Reached}
}

// Unanswered is the answer to a call that got no complete response. Its messages are Unknown, or NotTaken if nothing
// was written.
func Unanswered(messages []Message, err error) Answer {
	if failure, ok := errors.AsType[*egress.Failure](err); ok && !failure.Written {
		return All(messages, NotTaken, failure.Code)
	}
	return All(messages, Unknown, egress.CodeOf(err))
}

// ByStatus is the answer to a call whose response holds nothing to go by but its HTTP status.
func ByStatus(messages []Message, response egress.Response) Answer {
	outcome, retryAfter := Unknown, response.Header.Get("Retry-After")
	switch response.Status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusTooManyRequests:
		outcome = NotTaken
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		outcome = Refused
	case http.StatusServiceUnavailable:
		if retryAfter != "" { // A bare 503 may come from a proxy that had already passed the call on.
			outcome = NotTaken
		}
	}
	answer := All(messages, outcome, "http_"+strconv.Itoa(response.Status))
	if seconds, err := strconv.ParseInt(retryAfter, 10, 32); err == nil {
		answer.RetryAfter = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(retryAfter); err == nil {
		answer.RetryAfter = time.Until(at)
	}
	return answer
}

// Unreadable is the code of a response that cannot be parsed.
const Unreadable = "unreadable_answer"

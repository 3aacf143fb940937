package mail

import (
	"cmp"
	"context"
	"errors"
	"net/textproto"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// enhancedStatus is the code of RFC 3463. Nothing else of a reply is kept, since its words may quote an address.
var enhancedStatus = regexp.MustCompile(`^[45]\.\d{1,3}\.\d{1,3}\b`)

func resultOf(ctx context.Context, reached step, err error) provider.Result {
	if err == nil {
		return provider.Result{Outcome: provider.Accepted}
	}
	reply, replied := errors.AsType[*textproto.Error](err)
	if replied && reply.Code >= 400 && reply.Code < 600 {
		status := enhancedStatus.FindString(reply.Msg)
		code := strings.TrimSuffix("smtp_"+strconv.Itoa(reply.Code)+"_"+status, "_")
		return provider.Result{Outcome: refusalOutcome(reached, reply.Code, status), Code: code}
	}
	result := provider.Result{Outcome: provider.NotTaken, Code: egress.CodeOf(cmp.Or(ctx.Err(), err))}
	if _, garbled := errors.AsType[textproto.ProtocolError](err); garbled || replied {
		result.Code = provider.Unreadable
	}
	if reached == stepCommit {
		result.Outcome = provider.Unknown
	}
	return result
}

func refusalOutcome(reached step, code int, status string) provider.Outcome {
	switch {
	case reached == stepSetup || concernsServer(code, status):
		return provider.NotTaken
	case code < 500:
		return provider.Retry
	case reached == stepRecipient && strings.HasPrefix(status, "5.7."):
		// A refusal to relay is the channel's fault and a closed mailbox is not, yet both have this status. Retry
		// neither holds up other people's mail nor keeps the message from the next channel.
		return provider.Retry
	}
	return provider.Rejected
}

func concernsServer(code int, status string) bool {
	if code == 421 || code == 454 || code == 530 { // closing down; encryption or a login is wanted
		return true
	}
	if status == "" {
		return code == 451 || code == 452
	}
	// Many servers refuse the sender only in their reply to RCPT.
	aboutSender := slices.Contains([]string{"1.7", "1.8"}, status[2:])
	return aboutSender || strings.HasPrefix(status, "4.3.") || strings.HasPrefix(status, "4.4.")
}

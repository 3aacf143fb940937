package callback

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/phone"
)

// repeatsWithin is how long a gateway is taken to go on posting a reply that has no ID.
const repeatsWithin = time.Hour

// isRepeat reports whether a reply is stored already. With no ID, the same words soon after are a repeat unless there is
// reason to say them again: the refusal in them no longer holds, or the sender has been written to since.
func isRepeat(ctx context.Context, q db.Querier, reply Reply, account []store.Channel, optedOut bool) (bool, error) {
	if reply.Reference != "" {
		return store.HasReply(ctx, q, reply, channel.IDs(account))
	}
	last, err := store.LastReplyLike(ctx, q, reply, reply.ReceivedAt.Add(-repeatsWithin))
	if err != nil {
		return false, db.OrElse(err, nil)
	}
	if reply.Merchant == store.Platform {
		return true, nil
	}
	if reply.OptOut && !optedOut || reply.Unclear && !last.Unclear {
		return false, nil
	}
	since := store.LogFilter{Phone: phone.Number(reply.Phone), Channel: reply.Channel, From: last.ReceivedAt.Add(time.Millisecond)}
	written, err := store.LogOfPhone(ctx, q, reply.Merchant, since, store.Top, 1)
	return len(written) == 0, err
}

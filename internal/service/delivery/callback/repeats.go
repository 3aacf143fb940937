package callback

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// repeatWindow is how long a gateway is assumed to keep posting a reply that has no ID.
const repeatWindow = time.Hour

// erasedReplyTTL covers a recheck, which looks back for ReplyWindow and may run for as long again.
const erasedReplyTTL = 2 * channel.ReplyWindow

// isRepeat reports whether a reply is already stored. Without an ID, the same text within repeatWindow is a repeat
// unless the sender had a reason to send it again: the earlier refusal is not in force, or they have been written to
// since.
func (s *Service) isRepeat(ctx context.Context, q db.Querier, reply Reply, account []store.Channel, optedOut bool) (bool, error) {
	if reply.Reference != "" {
		return s.isStoredOrErased(ctx, q, reply, account)
	}
	last, err := store.LastReplyLike(ctx, q, reply, reply.ReceivedAt.Add(-repeatWindow))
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
	written, err := store.LogOfPhone(ctx, q, reply.Merchant, since, store.LogStart, 1)
	return len(written) == 0, err
}

// isStoredOrErased reports whether a reply with an ID is stored, or was erased. It checks the digests last, so that an
// erasure which commits in between cannot hide the reply from both checks.
func (s *Service) isStoredOrErased(ctx context.Context, q db.Querier, reply Reply, account []store.Channel) (bool, error) {
	if stored, err := store.HasReply(ctx, q, reply, channel.IDs(account)); err != nil || stored {
		return stored, err
	}
	for _, c := range account {
		reply.Channel = c.ID
		if erased, err := store.IsErasedReply(ctx, q, s.ledger.ReplyDigest(reply)); err != nil || erased {
			return erased, err
		}
	}
	return false, nil
}

// wasStoredFrom reports whether a reply is already stored under one of its possible senders. That happens if the number
// was the only match when the reply first came.
func (s *Service) wasStoredFrom(ctx context.Context, via store.Channel, reply Reply) (bool, error) {
	if reply.Reference == "" {
		return false, nil
	}
	account, err := s.channels.OnAccount(ctx, via)
	if err != nil {
		return false, err
	}
	return store.HasReply(ctx, s.ledger.DB, reply, channel.IDs(account))
}

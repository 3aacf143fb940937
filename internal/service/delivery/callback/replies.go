package callback

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	// A large callback is stored in pieces, since sending waits for each transaction.
	repliesPerCommit = 500
	// rowsPerReply counts the reply, and its blacklist entry or its wait for a person.
	rowsPerReply = 2
)

// addReplies stores replies that came in on a channel. One that cannot be stored keeps no other from being stored.
func (s *Service) addReplies(ctx context.Context, from store.Channel, replies []provider.Reply) error {
	if len(replies) == 0 {
		return nil
	}
	account, err := s.channels.OnAccount(ctx, from)
	if err != nil {
		return fmt.Errorf("read the account's channels: %w", err)
	}
	classified, err := s.classifyAll(ctx, account, replies)
	if err != nil {
		return err
	}
	return s.saveReplies(ctx, classified)
}

// saveReplies stores each merchant's replies in their order. The merchants of a shared channel do not wait for each other.
func (s *Service) saveReplies(ctx context.Context, replies []classifiedReply) error {
	return forEachMerchant(slices.Collect(maps.Values(byAddressee(replies))), func(own []classifiedReply) error { return s.saveRepliesOfMerchant(ctx, own) })
}

func (s *Service) saveRepliesOfMerchant(ctx context.Context, replies []classifiedReply) (first error) {
	for piece := range slices.Chunk(replies, repliesPerCommit) {
		first = cmp.Or(first, s.submitReplies(ctx, piece))
	}
	return first
}

// submitReplies commits some replies of one merchant. If they are refused, it tries each half, so that a bad one fails
// alone.
func (s *Service) submitReplies(ctx context.Context, replies []classifiedReply) error {
	work := &replyWork{replies: replies}
	item := ledger.Item[*replyWork]{Value: work, Size: rowsPerReply * len(replies)}
	for _, reply := range replies {
		item.Merchants = append(item.Merchants, reply.merchants()...)
		item.Urgent = item.Urgent || reply.mayRefuse
	}
	err := s.replies.Submit(ctx, item)
	if err == nil && item.Urgent {
		work.deliverEvents()
	}
	// A failure to get the locks is no reply's fault, and a failed commit may be on disk.
	if err == nil || len(replies) == 1 || !work.locked || errors.Is(err, db.ErrCommit) {
		return err
	}
	half := len(replies) / 2
	return cmp.Or(s.submitReplies(ctx, replies[:half]), s.submitReplies(ctx, replies[half:]))
}

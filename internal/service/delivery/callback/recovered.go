package callback

import (
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// maxReplyLag is how far a reply's own time may lie before its arrival, because of a slow carrier or a wrong clock.
const maxReplyLag = time.Hour

// addRecovered stores the replies that a recheck found for a number, if a lost pull could have held them. Older replies
// were stored when they arrived, and may have been erased since.
func (s *Service) addRecovered(ctx context.Context, account []store.Channel, replies []provider.Reply, number phone.Number, emptiedAt time.Time) error {
	c := s.classifier(s.ledger.DB, account...)
	var recovered []classifiedReply
	for _, reply := range replies {
		if reply.SentAt.IsZero() {
			reply.SentAt = s.ledger.Now()
		}
		if reply.SentAt.Before(emptiedAt.Add(-maxReplyLag)) {
			continue
		}
		classified, err := c.classify(ctx, reply, number)
		if err != nil {
			return err
		}
		// The reply's time is in whole seconds.
		merchant, known, err := c.lastMerchantBefore(ctx, number, reply.SentAt.Add(time.Second))
		if err != nil {
			return fmt.Errorf("find the reply's merchant: %w", err)
		}
		if known {
			classified.Merchant = merchant
		} else if !classified.mayRefuse { // A possible refusal is kept, since the provider's clock may differ from ours.
			continue
		}
		recovered = append(recovered, classified)
	}
	return s.saveReplies(ctx, recovered)
}

// lastMerchantBefore returns the merchant who last wrote to a number on a channel, among those who had written to it
// before a time. Messages to a recipient who has been erased since do not count.
func (c classifier) lastMerchantBefore(ctx context.Context, number phone.Number, before time.Time) (last ident.Merchant, known bool, err error) {
	merchants := []ident.Merchant{c.via.Merchant}
	if c.via.Shared() {
		contacts, err := c.contacts(ctx, number)
		if err != nil {
			return 0, false, err
		}
		merchants = xslices.Map(contacts, func(contact store.Contact) ident.Merchant { return contact.Merchant })
	}
	for _, merchant := range merchants {
		if wrote, err := store.HasMessageBefore(ctx, c.q, merchant, number, before); err != nil || wrote {
			return merchant, true, err
		}
	}
	return 0, false, nil
}

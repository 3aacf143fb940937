package callback

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// lateBy is how much older than its coming a reply may look, through a slow carrier or a wrong clock.
const lateBy = time.Hour

// addFound stores those of a number's replies that a lost pull could have held. The others were heard when they came,
// and may have been erased since.
func (s *Service) addFound(ctx context.Context, from store.Channel, replies []provider.Reply, number phone.Number, emptiedAt time.Time) error {
	for _, reply := range replies {
		if reply.SentAt.IsZero() {
			reply.SentAt = s.ledger.Now()
		}
		if reply.SentAt.Before(emptiedAt.Add(-lateBy)) {
			continue
		}
		reply.Text = provider.Truncate(reply.Text, longestReply)
		h, err := s.hear(ctx, from, reply, number)
		if err != nil {
			return err
		}
		switch writer, known, err := s.writerBy(ctx, from, number, reply.SentAt.Add(time.Second)); { // Its time is in whole seconds.
		case err != nil:
			return err
		case known:
			h.Merchant = writer
		case !h.mayRefuse: // No refusal is dropped on the word of two clocks.
			continue
		}
		if err := s.saveReply(ctx, h); err != nil {
			return err
		}
	}
	return nil
}

// writerBy returns the latest writer to a number on a channel who had already written to it by a time. Messages to
// somebody who was erased since do not count.
func (s *Service) writerBy(ctx context.Context, on store.Channel, number phone.Number, by time.Time) (writer ident.Merchant, known bool, err error) {
	writers := []ident.Merchant{on.Merchant}
	if on.Shared() {
		contacts, err := s.accountContacts(ctx, on, number)
		if err != nil {
			return writer, false, err
		}
		writers = xslices.Map(contacts, func(c store.Contact) ident.Merchant { return c.Merchant })
	}
	for _, merchant := range writers {
		if wrote, err := store.HasMessageBefore(ctx, s.ledger.DB, merchant, number, by); err != nil || wrote {
			return merchant, true, err
		}
	}
	return writer, false, nil
}

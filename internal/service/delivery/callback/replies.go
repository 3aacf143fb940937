package callback

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	longestSender = 64
	longestReply  = 2000
)

// addReply stores a reply. A possible refusal that could be from any of a few numbers is stored for each, and holds
// marketing to them until a person has settled it.
func (s *Service) addReply(ctx context.Context, from store.Channel, reply provider.Reply) error {
	senders, err := s.senders(ctx, from, reply)
	if err != nil {
		return fmt.Errorf("find the reply's senders: %w", err)
	}
	certain := len(senders) == 1
	if certain && phone.IsMasked(reply.From) {
		erased, err := s.mayBeErased(ctx, from, reply)
		if err != nil {
			return err
		}
		certain = !erased
	}
	reply.Text = provider.Truncate(reply.Text, longestReply)
	var held []heard
	for _, number := range senders {
		h, err := s.hear(ctx, from, reply, number)
		if err != nil {
			return err
		}
		if certain {
			return s.saveReply(ctx, h)
		}
		if h.mayRefuse {
			h.OptOut = false
			h.Sender = store.PossibleSender
			held = append(held, h)
		} else if repeat, err := s.wasStoredFrom(ctx, from, h.Reply); err != nil || repeat {
			return err
		}
	}
	if len(held) == 0 || len(senders) > mostSenders {
		h, err := s.hear(ctx, from, reply, "")
		if err != nil {
			return err
		}
		h.mayRefuse = h.mayRefuse || len(held) > 0
		if phone.IsMasked(reply.From) {
			h.Sender = store.HiddenSender
		}
		held = []heard{h}
	}
	for _, h := range held {
		if err := s.saveReply(ctx, h); err != nil {
			return err
		}
	}
	return nil
}

// classifiedReply is a reply that is attributed to one number, which is empty if the sender is unknown.
type heard struct {
	Reply
	number phone.Number
	// marketers are the merchants on a shared channel whom an opt-out also reaches.
	marketers []ident.Merchant
	// mayRefuse is set for an opt-out, and for an unclear reply.
	mayRefuse bool
}

// classify decides whose reply it is, and whether it opts out. On a shared channel it belongs to the merchant who last
// wrote to the number there.
func (s *Service) hear(ctx context.Context, from store.Channel, reply provider.Reply, number phone.Number) (h heard, err error) {
	h.number = number
	h.Reply = Reply{
		ID: ident.New(), Channel: from.ID, Phone: cmp.Or(string(number), provider.Truncate(reply.From, longestSender)),
		Text: reply.Text, Reference: provider.Truncate(reply.Reference, store.MaxReferenceLength),
	}
	if phone.IsMasked(reply.From) {
		h.MaskedSender = provider.Truncate(reply.From, longestSender)
	}
	h.Merchant, h.marketers, err = s.writersTo(ctx, from, number)
	if err != nil {
		return h, fmt.Errorf("find the number's merchants: %w", err)
	}
	intent := sms.IntentOf(h.Text)
	refuses := reply.OptOut || intent == sms.OptOut
	if number != "" && !refuses {
		refuses, err = s.askedFor(ctx, append([]ident.Merchant{h.Merchant}, h.marketers...), number, h.Text)
		if err != nil {
			return h, fmt.Errorf("read the opt-out instructions: %w", err)
		}
	}
	h.OptOut = refuses && number != ""
	h.mayRefuse = refuses || intent == sms.Unclear
	return h, nil
}

// saveReply stores a reply unless it is a repeat, and records its opt-out in the same transaction.
func (s *Service) saveReply(ctx context.Context, h heard) (err error) {
	stored := h.Reply
	number := h.number
	addressee := h.Merchant
	merchants := []ident.Merchant{addressee}
	if stored.OptOut {
		merchants = append(merchants, h.marketers...)
	}
	account, err := s.accountOf(ctx, stored.Channel)
	if err != nil {
		return err
	}
	return s.ledger.WriteBlacklist(ctx, merchants, func(tx *ledger.Tx) error {
		stored.ReceivedAt = tx.Now
		optedOut := false
		if number != "" && addressee != store.Platform {
			optedOut, err = tx.HasOptedOut(ctx, addressee, number)
			if err != nil {
				return err
			}
			stored.Unclear = h.mayRefuse && !stored.OptOut && !optedOut
			// No person will review this reply, so the blacklist entry must stay even if its code is distrusted later.
			if h.mayRefuse && optedOut {
				if err := store.ClearBasis(ctx, tx.SQL, addressee, string(number)); err != nil {
					return err
				}
			}
		} else if addressee != store.Platform && stored.Sender == store.HiddenSender { // Only a person can find out who has refused.
			stored.Unclear = h.mayRefuse
		}
		repeat, err := s.isRepeat(ctx, tx.SQL, stored, account, optedOut)
		switch {
		case err != nil:
			return fmt.Errorf("check for a repeat: %w", err)
		case repeat && stored.OptOut && stored.Reference == "": // It may be new after all, to one of the other merchants.
			return optOutAll(ctx, tx, merchants, number, stored.Text)
		case repeat:
			return nil
		}
		tx.PublishEvent(addressee, messaging.ReplyReceived, stored.Phone, stored)
		if err := store.AddReply(ctx, tx.SQL, stored); err != nil || !stored.OptOut {
			return err
		}
		return optOutAll(ctx, tx, merchants, number, stored.Text)
	})
}

package callback

import (
	"cmp"
	"context"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const longestSender, longestReply = 64, 2000

// addReply stores a reply. What may be a refusal from one of a few numbers holds each, until a person has found out which.
func (s *Service) addReply(ctx context.Context, from store.Channel, reply provider.Reply) error {
	senders, err := s.senders(ctx, from, reply)
	if err != nil {
		return err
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
			h.OptOut, h.Sender = false, store.PossibleSender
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
		if h.mayRefuse = h.mayRefuse || len(held) > 0; phone.IsMasked(reply.From) {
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

// heard is a reply as it reads from one number, or from none that is known.
type heard struct {
	Reply
	number    phone.Number
	marketers []ident.Merchant
	mayRefuse bool
}

// hear gives a reply on one of the platform's channels to the merchant who last wrote to its sender there.
func (s *Service) hear(ctx context.Context, from store.Channel, reply provider.Reply, number phone.Number) (h heard, err error) {
	h.number, h.Reply = number, Reply{
		ID: ident.New(), Channel: from.ID, Phone: cmp.Or(string(number), provider.Truncate(reply.From, longestSender)),
		Text: reply.Text, Reference: provider.Truncate(reply.Reference, store.MaxReferenceLength),
	}
	if phone.IsMasked(reply.From) {
		h.MaskedSender = provider.Truncate(reply.From, longestSender)
	}
	if h.Merchant, h.marketers, err = s.writersTo(ctx, from, number); err != nil {
		return h, err
	}
	intent := sms.IntentOf(h.Text)
	refuses := reply.OptOut || intent == sms.OptOut
	if number != "" && !refuses {
		refuses, err = s.askedFor(ctx, append([]ident.Merchant{h.Merchant}, h.marketers...), number, h.Text)
	}
	h.OptOut, h.mayRefuse = refuses && number != "", refuses || intent == sms.Unclear
	return h, err
}

func (s *Service) saveReply(ctx context.Context, h heard) (err error) {
	stored, number, addressee := h.Reply, h.number, h.Merchant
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
			if optedOut, err = tx.HasOptedOut(ctx, addressee, number); err != nil {
				return err
			}
			stored.Unclear = h.mayRefuse && !stored.OptOut && !optedOut
			if h.mayRefuse && optedOut { // Nobody will be asked about it, so the entry must stay.
				if err := store.ClearBasis(ctx, tx.SQL, addressee, string(number)); err != nil {
					return err
				}
			}
		} else if addressee != store.Platform && stored.Sender == store.HiddenSender { // Only a person can find out who has refused.
			stored.Unclear = h.mayRefuse
		}
		switch repeat, err := s.isRepeat(ctx, tx.SQL, stored, account, optedOut); {
		case err != nil:
			return err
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

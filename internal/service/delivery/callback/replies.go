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
	maxSenderLength = 64
	maxReplyLength  = 2000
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
	reply.Text = provider.Truncate(reply.Text, maxReplyLength)
	var held []classifiedReply
	for _, number := range senders {
		classified, err := s.classify(ctx, from, reply, number)
		if err != nil {
			return err
		}
		if certain {
			return s.saveReply(ctx, classified)
		}
		if classified.mayRefuse {
			classified.OptOut = false
			classified.Sender = store.PossibleSender
			held = append(held, classified)
		} else if repeat, err := s.wasStoredFrom(ctx, from, classified.Reply); err != nil || repeat {
			return err
		}
	}
	if len(held) == 0 || len(senders) > maxSenders {
		classified, err := s.classify(ctx, from, reply, "")
		if err != nil {
			return err
		}
		classified.mayRefuse = classified.mayRefuse || len(held) > 0
		if phone.IsMasked(reply.From) {
			classified.Sender = store.HiddenSender
		}
		held = []classifiedReply{classified}
	}
	for _, classified := range held {
		if err := s.saveReply(ctx, classified); err != nil {
			return err
		}
	}
	return nil
}

// classifiedReply is a reply that is attributed to one number, which is empty if the sender is unknown.
type classifiedReply struct {
	Reply
	number phone.Number
	// marketers are the merchants on a shared channel whom an opt-out also reaches.
	marketers []ident.Merchant
	// mayRefuse is set for an opt-out, and for an unclear reply.
	mayRefuse bool
}

// classify decides whose reply it is, and whether it opts out. On a shared channel it belongs to the merchant who last
// wrote to the number there.
func (s *Service) classify(ctx context.Context, from store.Channel, reply provider.Reply, number phone.Number) (classified classifiedReply, err error) {
	classified.number = number
	classified.Reply = Reply{
		ID: ident.New(), Channel: from.ID, Phone: cmp.Or(string(number), provider.Truncate(reply.From, maxSenderLength)),
		Text: reply.Text, Reference: provider.Truncate(reply.Reference, store.MaxReferenceLength),
	}
	if phone.IsMasked(reply.From) {
		classified.MaskedSender = provider.Truncate(reply.From, maxSenderLength)
	}
	classified.Merchant, classified.marketers, err = s.merchantsFor(ctx, from, number)
	if err != nil {
		return classified, fmt.Errorf("find the number's merchants: %w", err)
	}
	intent := sms.IntentOf(classified.Text)
	refuses := reply.OptOut || intent == sms.OptOut
	if number != "" && !refuses {
		refuses, err = s.matchesInstruction(ctx, append([]ident.Merchant{classified.Merchant}, classified.marketers...), number, classified.Text)
		if err != nil {
			return classified, fmt.Errorf("read the opt-out instructions: %w", err)
		}
	}
	classified.OptOut = refuses && number != ""
	classified.mayRefuse = refuses || intent == sms.Unclear
	return classified, nil
}

// saveReply stores a reply unless it is a repeat, and records its opt-out in the same transaction.
func (s *Service) saveReply(ctx context.Context, classified classifiedReply) (err error) {
	stored := classified.Reply
	number := classified.number
	addressee := classified.Merchant
	merchants := []ident.Merchant{addressee}
	if stored.OptOut {
		merchants = append(merchants, classified.marketers...)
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
			stored.Unclear = classified.mayRefuse && !stored.OptOut && !optedOut
			// No person will review this reply, so the blacklist entry must stay even if its code is distrusted later.
			if classified.mayRefuse && optedOut {
				if err := store.ClearBasis(ctx, tx.SQL, addressee, string(number)); err != nil {
					return err
				}
			}
		} else if addressee != store.Platform && stored.Sender == store.HiddenSender { // Only a person can find out who has refused.
			stored.Unclear = classified.mayRefuse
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

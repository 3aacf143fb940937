package callback

import (
	"cmp"
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/delivery/books"
	"github.com/hongyan-sms/hongyan/internal/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/ledger"
	"github.com/hongyan-sms/hongyan/internal/phone"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/sms"
)

const (
	longestSender, longestReply = 64, 2000
	// An opt-out on a shared channel also goes to each merchant who has marketed to the number there within this time.
	optOutReach = 30 * 24 * time.Hour
)

// addReply gives a reply on one of the platform's channels to the merchant who last wrote to its sender there.
func (s *Service) addReply(ctx context.Context, from store.Channel, reply provider.Reply) error {
	number, err := s.sender(ctx, from, reply.From)
	if err != nil {
		return err
	}
	stored := Reply{
		ID: ident.New(), Channel: from.ID, Phone: cmp.Or(string(number), provider.Clip(reply.From, longestSender)),
		Text: provider.Clip(reply.Text, longestReply), Reference: provider.Clip(reply.Reference, store.LongestReference),
	}
	intent := sms.IntentOf(stored.Text)
	stored.OptOut = number != "" && (reply.OptOut || intent == sms.OptOut)
	addressee, marketers, err := s.writersTo(ctx, from, number)
	if err != nil {
		return err
	}
	if number != "" && !stored.OptOut {
		if stored.OptOut, err = s.askedFor(ctx, append([]ident.Merchant{addressee}, marketers...), number, stored.Text); err != nil {
			return err
		}
	}
	stored.Merchant = addressee
	merchants := []ident.Merchant{addressee}
	if stored.OptOut {
		merchants = append(merchants, marketers...)
	}
	return s.keeper.WriteBlacklist(ctx, merchants, func(b *books.Books) error {
		stored.ReceivedAt = b.Now
		optedOut := false
		if number != "" && addressee != store.Platform {
			if optedOut, err = b.HasOptedOut(ctx, addressee, number); err != nil {
				return err
			}
			stored.Unclear = intent == sms.Unclear && !stored.OptOut && !optedOut
		} else if addressee != store.Platform && phone.IsMasked(reply.From) { // Only a person can find out who has refused.
			stored.Unclear = reply.OptOut || intent == sms.OptOut || intent == sms.Unclear
		}
		switch repeat, err := isRepeat(ctx, b.Tx, stored, optedOut); {
		case err != nil:
			return err
		case repeat && stored.OptOut && stored.Reference == "": // It may be new after all, to one of the other merchants.
			return optOutAll(ctx, b, merchants, number, store.FromReply, stored.Text)
		case repeat:
			return nil
		}
		b.Announce(addressee, ledger.ReplyReceived, stored.Phone, stored)
		if err := store.AddReply(ctx, b.Tx, stored); err != nil || !stored.OptOut {
			return err
		}
		return optOutAll(ctx, b, merchants, number, store.FromReply, stored.Text)
	})
}

// optOutAll shows the reason only to the first merchant, since the words were written to that one.
func optOutAll(ctx context.Context, b *books.Books, merchants []ident.Merchant, number phone.Number, source, reason string) error {
	for _, merchant := range merchants {
		if merchant == store.Platform {
			continue
		}
		if err := b.OptOut(ctx, merchant, number, source, reason); err != nil {
			return err
		}
		reason = ""
	}
	return nil
}

// writersTo returns who last wrote to a number on a channel, and who else has marketed to it there lately.
func (s *Service) writersTo(ctx context.Context, on store.Channel, number phone.Number) (last ident.Merchant, marketers []ident.Merchant, err error) {
	if !on.Shared() {
		return on.Merchant, nil, nil
	}
	contacts, err := store.Contacts(ctx, s.keeper.DB, on.ID, number)
	for _, contact := range contacts {
		if last = contacts[0].Merchant; s.keeper.Now().Sub(contact.MarketedAt) <= optOutReach {
			marketers = append(marketers, contact.Merchant)
		}
	}
	return last, marketers, err
}

// spreadOptOut takes an opt-out that the provider of a shared channel reported to the other merchants there.
func (s *Service) spreadOptOut(ctx context.Context, event books.OptOutOn) error {
	id := ledger.ParseMessageID(event.Message)
	found, err := store.Messages(ctx, s.keeper.DB, &store.Batch{ID: id.Batch}, []int64{id.Seq})
	if err != nil || len(found) == 0 {
		return err
	}
	number := phone.Number(found[0].Recipient)
	_, marketers, err := s.writersTo(ctx, store.Channel{ID: event.Channel, Merchant: store.Platform}, number)
	if err != nil || len(marketers) == 0 {
		return err
	}
	return s.keeper.WriteAll(ctx, marketers, func(b *books.Books) error {
		return optOutAll(ctx, b, marketers, number, store.FromProvider, event.Code)
	})
}

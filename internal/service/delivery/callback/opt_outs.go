package callback

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// An opt-out on a shared channel also goes to each merchant who has marketed to the number there within this time.
const optOutReach = 30 * 24 * time.Hour

// optOutAll shows the reason only to the first merchant, since the words were written to that one.
func optOutAll(ctx context.Context, tx *ledger.Tx, merchants []ident.Merchant, number phone.Number, reason string) error {
	for _, merchant := range merchants {
		if merchant == store.Platform {
			continue
		}
		if err := tx.OptOut(ctx, merchant, number, store.FromReply, reason); err != nil {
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
	contacts, err := s.accountContacts(ctx, on, number)
	for _, contact := range contacts {
		if last = contacts[0].Merchant; s.ledger.Now().Sub(contact.MarketedAt) <= optOutReach {
			marketers = append(marketers, contact.Merchant)
		}
	}
	return last, marketers, err
}

// spreadOptOut takes an opt-out that the provider of a shared channel reported to the other merchants there.
func (s *Service) spreadOptOut(ctx context.Context, event ledger.OptOutEvent) error {
	id := messaging.ParseMessageID(event.Message)
	found, err := store.Messages(ctx, s.ledger.DB, &store.Batch{ID: id.Batch}, []int64{id.Seq})
	if err != nil || len(found) == 0 {
		return err
	}
	number := phone.Number(found[0].Recipient)
	_, marketers, err := s.writersTo(ctx, store.Channel{ID: event.Channel, Merchant: store.Platform}, number)
	if err != nil || len(marketers) == 0 {
		return err
	}
	// The sender's lock keeps the code from being doubted, and its entries taken back, before these are made.
	return s.ledger.WriteAll(ctx, append([]ident.Merchant{event.Merchant}, marketers...), func(tx *ledger.Tx) error {
		if doubted, err := store.IsCodeDistrusted(ctx, tx.SQL, event.ProviderOptOut()); err != nil || doubted {
			return err
		}
		for _, merchant := range marketers {
			if err := tx.OptOutByProvider(ctx, merchant, number, event.ProviderOptOut()); err != nil {
				return err
			}
		}
		return nil
	})
}

package callback

import (
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// sharedOptOutWindow is how recently a merchant must have marketed to a number on a shared channel for an opt-out there
// to apply to that merchant too.
const sharedOptOutWindow = 30 * 24 * time.Hour

// optOuts collects the blacklist entries that replies ask for, by merchant.
type optOuts map[ident.Merchant][]store.BlacklistEntry

// add notes an opt-out for each merchant. Only the first gets the reason, since the reply was addressed to that merchant.
func (o optOuts) add(merchants []ident.Merchant, number phone.Number, reason string) {
	for _, merchant := range merchants {
		if merchant != store.Platform {
			o[merchant] = append(o[merchant], store.BlacklistEntry{Phone: number, Source: store.FromReply, Reason: reason})
			reason = ""
		}
	}
}

func (o optOuts) save(ctx context.Context, tx *ledger.Tx) error {
	for merchant, entries := range o {
		if err := tx.OptOut(ctx, merchant, entries...); err != nil {
			return fmt.Errorf("save opt-outs: %w", err)
		}
	}
	return nil
}

// merchantsFor returns the merchant who last wrote to a number on a channel. For a shared channel it also returns those
// who have marketed to the number there within sharedOptOutWindow.
func (c classifier) merchantsFor(ctx context.Context, number phone.Number) (last ident.Merchant, marketers []ident.Merchant, err error) {
	if !c.via.Shared() {
		return c.via.Merchant, nil, nil
	}
	contacts, err := c.contacts(ctx, number)
	if err != nil || len(contacts) == 0 {
		return 0, nil, err
	}
	for _, contact := range contacts {
		if c.now.Sub(contact.MarketedAt) <= sharedOptOutWindow {
			marketers = append(marketers, contact.Merchant)
		}
	}
	return contacts[0].Merchant, marketers, nil
}

// spreadOptOut applies an opt-out that a shared channel's provider reported to the other merchants on that channel.
func (s *Service) spreadOptOut(ctx context.Context, event ledger.OptOutEvent) error {
	id := messaging.ParseMessageID(event.Message)
	found, err := store.Messages(ctx, s.ledger.DB, &store.Batch{ID: id.Batch}, []int64{id.Seq})
	if err != nil || len(found) == 0 {
		return err
	}
	number := phone.Number(found[0].Recipient)
	_, marketers, err := s.classifier(s.ledger.DB, store.Channel{ID: event.Channel, Merchant: store.Platform}).merchantsFor(ctx, number)
	if err != nil || len(marketers) == 0 {
		return err
	}
	// The sending merchant is locked too, so that the code cannot be distrusted, and its entries reverted, between the
	// check and these writes.
	return s.ledger.WriteAll(ctx, append([]ident.Merchant{event.Merchant}, marketers...), func(tx *ledger.Tx) error {
		if distrusted, err := store.IsCodeDistrusted(ctx, tx.SQL, event.ProviderOptOut()); err != nil || distrusted {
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

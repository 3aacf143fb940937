package directory

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/optin"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// keepRefusal adds an erased customer's refusal to the pending event. The delivery service stores it, because that
// service has the key for hashing numbers.
func (e *editor) keepRefusal(ctx context.Context, c store.Customer) error {
	if c.Consent.Status != optin.Refused {
		return nil
	}
	history, err := store.Consents(ctx, e.tx, e.merchant, c.Phone)
	if err != nil {
		return fmt.Errorf("read consent history: %w", err)
	}
	kept := optin.ErasedRefusal{Phone: c.Phone, Customer: c.ID}
	for _, entry := range history {
		if isRefusal(entry) && cmp.Or(entry.At, &entry.RecordedAt).After(kept.Time()) {
			kept.At, kept.RecordedAt = *cmp.Or(entry.At, &time.Time{}), entry.RecordedAt
		}
	}
	e.event.Erased = append(e.event.Erased, kept)
	return nil
}

// restoreRefusals gives customers the refusals that were kept when their numbers were erased. It returns, by number,
// the IDs of the erased customers whose kept refusals can be dropped. It is safe to repeat.
func (d *Directory) restoreRefusals(ctx context.Context, merchant ident.Merchant, refusals []optin.ErasedRefusal) (restored map[phone.Number]ident.ID, err error) {
	if len(refusals) == 0 {
		return map[phone.Number]ident.ID{}, nil
	}
	err = d.edit(ctx, merchant, func(e *editor) (err error) {
		restored = map[phone.Number]ident.ID{}
		kept, histories := map[phone.Number]optin.ErasedRefusal{}, map[phone.Number][]optin.ConsentEntry{}
		for _, refusal := range refusals {
			kept[refusal.Phone] = refusal
			if histories[refusal.Phone], err = store.Consents(ctx, e.tx, merchant, refusal.Phone); err != nil {
				return err
			}
		}
		err = e.updateConsents(ctx, slices.Sorted(maps.Keys(kept)), func(c *store.Customer) {
			e.restoreRefusal(c, kept[c.Phone], histories[c.Phone])
			restored[c.Phone] = kept[c.Phone].Customer
		})
		e.event = consentEvent{} // The caller sends these changes itself.
		return err
	})
	return restored, err
}

// restoreRefusal adds a kept refusal to the history. The entry takes the customer's own ID, so it sorts before every
// other entry.
func (e *editor) restoreRefusal(c *store.Customer, kept optin.ErasedRefusal, history []optin.ConsentEntry) {
	if slices.ContainsFunc(history, func(entry optin.ConsentEntry) bool { return entry.ID == c.ID }) {
		return
	}
	refusal := Consent{Status: optin.Refused, Source: optin.FromErased, At: kept.At}
	e.history = append(e.history, store.ConsentEntry{Phone: c.Phone, ID: c.ID, Kind: optin.Stated, Consent: refusal, RecordedAt: kept.RecordedAt})
	c.Consent.Newest = max(c.Consent.Newest, c.ID)
	lifted := slices.ContainsFunc(history, func(entry optin.ConsentEntry) bool {
		return entry.Kind == optin.Stated && entry.Status == optin.Given && !entry.Implied && (entry.At == nil || entry.At.After(kept.Time()))
	})
	if c.Consent.Status == "" {
		c.Consent.Consent = refusal
	} else if c.Consent.Status == optin.Given && !lifted {
		e.setConsent(c, refusal)
	}
}

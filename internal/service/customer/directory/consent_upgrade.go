package directory

import (
	"context"
	"errors"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// UpgradeConsent migrates one page of the customers stored before consent had a status, and reports whether more may
// remain. It applies their answers in tags and in attributes such as 是否退订, and syncs the result with the delivery
// service. That service calls it until none remain, and holds marketing meanwhile. An interrupted page is done again.
func (d *Directory) UpgradeConsent(ctx context.Context) (more bool, err error) {
	upgrade, err := store.NextConsentUpgrade(ctx, d.db)
	if errors.Is(err, db.ErrNoRows) {
		return false, nil
	}
	if err != nil {
		return true, fmt.Errorf("find next upgrade: %w", err)
	}
	event := consentEvent{Merchant: upgrade.Merchant}
	err = d.edit(ctx, upgrade.Merchant, func(e *editor) error {
		attributes, err := store.Attributes(ctx, e.tx, e.merchant)
		if err != nil {
			return err
		}
		inAttributes := answersIn(attributes...)
		event.Phones, err = e.applyAnswersToPage(ctx, upgrade.UpTo, func(c *store.Customer) roster.Preferences {
			preferences := inAttributes(c)
			preferences.RecordTags(c.Tags.Items(0)...)
			return preferences
		})
		event.OptOuts = e.event.OptOuts
		e.event = consentEvent{} // The whole page is synced below.
		return err
	})
	if err != nil {
		return true, fmt.Errorf("apply stored answers: %w", err)
	}
	if err := d.syncConsent(ctx, event); err != nil {
		return true, err
	}
	if len(event.Phones) < pageSize {
		return true, store.EndConsentUpgrade(ctx, d.db, upgrade.Merchant)
	}
	upgrade.UpTo = event.Phones[pageSize-1]
	return true, store.AdvanceConsentUpgrade(ctx, d.db, upgrade)
}

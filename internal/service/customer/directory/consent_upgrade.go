package directory

import (
	"context"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// UpgradeConsent goes through one page of the customers from before there were statuses, and reports whether more may
// be left. Their answers in tags, and attributes such as 是否退订 take effect, and both services come to agree about them. The
// delivery service asks until none is left, and holds marketing meanwhile. A page that is cut short is done again.
func (d *Directory) UpgradeConsent(ctx context.Context) (more bool, err error) {
	upgrade, err := store.NextConsentUpgrade(ctx, d.db)
	if errors.Is(err, db.ErrNoRows) {
		return false, nil
	} else if err != nil {
		return true, err
	}
	news := consentNews{Merchant: upgrade.Merchant}
	err = d.edit(ctx, upgrade.Merchant, func(e *editor) error {
		attributes, err := store.Attributes(ctx, e.tx, e.merchant)
		if err != nil {
			return err
		}
		inAttributes := wishesIn(attributes...)
		news.Phones, err = e.heedPage(ctx, upgrade.UpTo, func(c *store.Customer) roster.Wishes {
			wishes := inAttributes(c)
			wishes.HearTags(c.Tags.Items(0)...)
			return wishes
		})
		news.OptOuts, e.news = e.news.OptOuts, consentNews{} // The whole page is passed on below.
		return err
	})
	if err == nil {
		err = d.align(ctx, news)
	}
	switch {
	case err != nil:
		return true, err
	case len(news.Phones) < pageSize:
		return true, store.EndConsentUpgrade(ctx, d.db, upgrade.Merchant)
	}
	upgrade.UpTo = news.Phones[pageSize-1]
	return true, store.AdvanceConsentUpgrade(ctx, d.db, upgrade)
}

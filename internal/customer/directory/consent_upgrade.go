package directory

import (
	"context"
	"errors"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/customer/store"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/phone"
	"github.com/hongyan-sms/hongyan/internal/roster"
)

// UpgradeConsent goes through one page of the customers from before there were statuses, and reports whether more may
// be left. Their answers in attributes such as 是否退订 take effect, and both services come to agree about them. The
// delivery service asks until none is left, and holds marketing meanwhile. A page that is cut short is done again.
func (d *Directory) UpgradeConsent(ctx context.Context) (more bool, err error) {
	upgrade, err := store.NextConsentUpgrade(ctx, d.db)
	if errors.Is(err, db.ErrNoRows) {
		return false, nil
	} else if err != nil {
		return true, err
	}
	var news consentNews
	err = d.edit(ctx, upgrade.Merchant, func(e *editor) (err error) {
		news, err = e.heedAttributes(ctx, upgrade.UpTo)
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

// heedAttributes returns the next page of numbers, archived or not. A stored yes overrules nothing.
func (e *editor) heedAttributes(ctx context.Context, after phone.Number) (news consentNews, err error) {
	news.Merchant = e.merchant
	for _, readPage := range []pageReader{store.CustomersAfter, store.ArchivedAfter} {
		if err := readPage(ctx, e.tx, e.merchant, after, pageSize, 0, func(c *store.Customer) { news.Phones = append(news.Phones, c.Phone) }); err != nil {
			return news, err
		}
	}
	slices.Sort(news.Phones)
	news.Phones = news.Phones[:min(len(news.Phones), pageSize)]

	attributes, err := store.Attributes(ctx, e.tx, e.merchant)
	questions := map[int]roster.Question{}
	for _, attribute := range attributes {
		if question := roster.QuestionOf(attribute.Name); question != "" {
			questions[attribute.Slot] = question
		}
	}
	if err != nil || len(questions) == 0 {
		return news, err
	}
	err = e.restate(ctx, news.Phones, func(c *store.Customer) {
		var wishes roster.Wishes
		for slot, question := range questions {
			wishes.Hear(question, c.Attributes.At(slot))
		}
		if wishes.OptsOut {
			news.OptOuts = append(news.OptOuts, c.Phone)
		}
		wishes.Agrees = wishes.Agrees && c.Consent.Status == ""
		e.state(c, follow(c.Consent.Consent, withWishes(Consent{}, wishes)))
	})
	e.news = consentNews{} // The caller passes the whole page on.
	return news, err
}

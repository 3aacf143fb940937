package directory

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/phone"
	"github.com/hongyan-sms/hongyan/internal/problem"
)

// CheckConsent says why consent cannot be recorded at a moment, if it cannot.
func CheckConsent(consent Consent, now time.Time) *problem.Problem {
	_, err := (&editor{now: now}).withConsent(Consent{}, consent)
	return problem.From(err)
}

// RecordConsent gives up to a few thousand customers each their own consent, in the caller's transaction. What is blank
// erases nothing, and customers whose ID is lower than oldest are left as they are.
func (d *Directory) RecordConsent(ctx context.Context, tx *db.Tx, merchant ident.Merchant, given map[phone.Number]Consent, oldest ident.ID) error {
	if len(given) == 0 {
		return nil
	}
	return d.editIn(ctx, tx, merchant, func(e *editor) error {
		found, err := wholeCustomers(ctx, tx, merchant, slices.Sorted(maps.Keys(given)))
		if err != nil {
			return err
		}
		for _, before := range found {
			if before.ID < oldest {
				continue
			}
			after := before
			if after.Consent, err = e.withConsent(before.Consent, given[before.Phone]); err != nil {
				return err
			}
			if err := e.put(ctx, before, &after); err != nil {
				return err
			}
		}
		return nil
	})
}

package directory

import (
	"context"
	"iter"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/customer/store"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/phone"
	"github.com/hongyan-sms/hongyan/internal/problem"
)

// Count returns how many customers have a tag or, with none, how many there are.
func (d *Directory) Count(ctx context.Context, merchant ident.Merchant, tag string) (int, error) {
	if tag == "" {
		return store.CountCustomers(ctx, d.db, merchant)
	}
	found, err := store.TagByName(ctx, d.db, merchant, tag)
	return found.Count, db.OrElse(err, nil)
}

// NumbersOf returns the numbers of those of the customers that exist, ascending.
func (d *Directory) NumbersOf(ctx context.Context, merchant ident.Merchant, ids []ident.ID) (numbers []phone.Number, err error) {
	err = store.CustomersByID(ctx, d.db, merchant, ids, store.Whole, func(c *store.Customer) { numbers = append(numbers, c.Phone) })
	slices.Sort(numbers)
	return slices.Compact(numbers), err
}

// RetagAll is Retag for any number of customers. It takes one transaction for each page of ascending numbers, so that
// other writers need not wait for the whole.
func (d *Directory) RetagAll(ctx context.Context, merchant ident.Merchant, pages iter.Seq[[]phone.Number], add, remove []string) (changed int, err error) {
	if _, err := d.Retag(ctx, merchant, Tagging{Add: add, Remove: remove}); err != nil { // Judges the tags even if nobody matches.
		return 0, err
	}
	for numbers := range pages {
		var touched int
		err = d.edit(ctx, merchant, func(e *editor) error {
			found, err := wholeCustomers(ctx, e.tx, merchant, numbers)
			if err != nil {
				return err
			}
			for _, before := range found {
				after := before
				if after.Tags, err = e.withTags(ctx, withoutTags(before.Tags, remove), add); err != nil {
					return problem.In("add", err)
				}
				if err := e.put(ctx, before, &after); err != nil {
					return err
				}
			}
			touched = len(e.touched)
			return nil
		})
		if err != nil {
			return changed, err
		}
		changed += touched
	}
	return changed, nil
}

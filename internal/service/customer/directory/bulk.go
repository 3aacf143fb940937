package directory

import (
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// Pages calls use with numbers in ascending order, up to a few thousand at a time.
type Pages func(use func([]phone.Number) error) error

// OnePage returns sorted numbers as a single page.
func OnePage(numbers []phone.Number) Pages {
	return func(use func([]phone.Number) error) error { return use(numbers) }
}

// Count returns how many customers have a tag or, with none, how many there are.
func (d *Directory) Count(ctx context.Context, merchant ident.Merchant, tag string) (int, error) {
	if tag == "" {
		return store.CountCustomers(ctx, d.db, merchant)
	}
	found, err := store.TagByName(ctx, d.db, merchant, tag)
	return found.Count, db.OrElse(err, nil)
}

// NumbersOf returns the sorted numbers of some customers. Unknown IDs are skipped.
func (d *Directory) NumbersOf(ctx context.Context, merchant ident.Merchant, ids []ident.ID) (numbers []phone.Number, err error) {
	err = store.CustomersByID(ctx, d.db, merchant, ids, store.WithID, func(c *store.Customer) { numbers = append(numbers, c.Phone) })
	slices.Sort(numbers)
	return slices.Compact(numbers), err
}

// RetagAll is Retag for any number of customers. It takes one transaction for each page of ascending numbers, so that
// other writers need not wait for the whole.
func (d *Directory) RetagAll(ctx context.Context, merchant ident.Merchant, pages Pages, add, remove []string) (changed int, err error) {
	if _, err := d.Retag(ctx, merchant, Tagging{Add: add, Remove: remove}); err != nil { // Validates the tags even if no customer matches.
		return 0, err
	}
	err = pages(func(numbers []phone.Number) error {
		var touched int
		err := d.edit(ctx, merchant, func(e *editor) error {
			err := e.retagEach(ctx, numbers, add, remove)
			touched = len(e.touched)
			return err
		})
		if err != nil {
			return err
		}
		changed += touched
		return nil
	})
	return changed, err
}

// Each visits the customers of the numbers in only. If only is nil it visits those who have the tag, or all if the tag
// is empty. It holds few customers in memory, and no query is open during a visit.
func (d *Directory) Each(ctx context.Context, merchant ident.Merchant, tag string, only Pages, visit func(Customer) error) error {
	if only == nil {
		only = d.tagged(ctx, merchant, tag)
	}
	return only(func(numbers []phone.Number) error {
		return store.CustomersInChunks(ctx, d.db, merchant, numbers, func(_ int, chunk []store.Customer) error {
			attributes, err := store.Attributes(ctx, d.db, merchant)
			if err != nil {
				return err
			}
			for _, c := range existingOnly(chunk) {
				if err := visit(present(c, attributes)); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func (d *Directory) tagged(ctx context.Context, merchant ident.Merchant, tag string) Pages {
	return func(use func([]phone.Number) error) error {
		for after := phone.Number(""); ; {
			numbers, err := numbersAfter(ctx, d.db, merchant, Filter{Tag: tag}, after, pageSize)
			if err != nil || len(numbers) == 0 {
				return err
			}
			if err := use(numbers); err != nil {
				return err
			}
			after = numbers[len(numbers)-1]
		}
	}
}

func existingOnly(chunk []store.Customer) []store.Customer {
	return slices.DeleteFunc(chunk, func(c store.Customer) bool { return c.ID == 0 })
}

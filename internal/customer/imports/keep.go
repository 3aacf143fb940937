package imports

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/customer/store"
	"github.com/hongyan-sms/hongyan/internal/ident"
)

// RowKeeper stores what an import said of each customer, and whether they refuse marketing. The rows ascend by phone.
type RowKeeper func(ctx context.Context, merchant ident.Merchant, id ident.ID, columns []store.Attribute,
	each func(keep func(row store.Customer, refuses bool) error) error) error

// keepRows hands over the rows that were not rejected, as the file has them and not as they were merged into customers.
func (r *run) keepRows(ctx context.Context) error {
	if !r.job.Options.KeepRows {
		return nil
	}
	refused, err := r.claim.Refusals(ctx, r.db, "", r.progress.StoredUpTo)
	if err != nil {
		return err
	}
	return r.KeepRows(ctx, r.job.Merchant, r.job.ID, r.attributes, func(keep func(store.Customer, bool) error) error {
		var c customer
		flush := func() error {
			if _, rejected := refused[c.Phone]; rejected || c.Phone == "" {
				return nil
			}
			row := store.Customer{Phone: c.Phone, Name: c.Name, Tags: store.ListOf(c.Tags), Attributes: store.ListOf(c.Values)}
			return keep(row, c.Wishes.OptsOut || c.Wishes.Refuses)
		}
		err := r.rows.Each(func(packed []byte) (err error) {
			switch next, fault := r.customerOf(unpack(packed)); {
			case fault != nil:
			case next.Phone == c.Phone:
				c.overlay(next)
			default:
				err = flush()
				c = next
			}
			return err
		})
		if err != nil {
			return err
		}
		return flush()
	})
}

package imports

import (
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// RowSaver stores what an import said of each customer, and whether they refuse marketing. The rows ascend by phone.
type RowSaver func(ctx context.Context, merchant ident.Merchant, id ident.ID, columns []store.Attribute,
	each func(keep func(row store.Customer, refuses bool) error) error) error

var noteNotStored = problem.Define(problem.Invalid, "not_stored",
	"it is not stored on the customers, whose attribute of that name is %s", "客户的同名属性是%s类型，因此本列未存入客户资料")

// planKeptColumns types the columns as if no earlier file had. One that then does not fit its attribute is kept with the
// rows and not stored, so that it rejects nobody.
func (r *run) planKeptColumns(a *analysis) error {
	if !r.job.Options.KeepRows {
		return nil
	}
	known := a.known
	r.keptRows = &run{Imports: r.Imports, job: r.job, inherited: inherited{assumed: r.inherited.assumed}, region: r.region, zone: r.zone, columns: slices.Clone(r.columns)}
	r.keptRows.job.Layout = nil
	for at := range r.columns {
		own, stored := &r.keptRows.columns[at], &r.columns[at]
		if err := r.keptRows.resolveColumn(at, a.Survey, nil); err != nil {
			return err
		}
		switch existing := indexOfAttribute(known, stored.attribute); {
		case !stored.isAttribute() || existing < 0:
		case !own.isAttribute(): // It is empty, which fits any type.
			own.attribute, own.kind = stored.attribute, known[existing].Type
		case known[existing].Type == field.Text || known[existing].Type == own.kind:
			stored.kind = ""
		default:
			stored.attribute, stored.note = "", noteNotStored.New(known[existing].Type.Noun())
		}
		if own.isAttribute() {
			r.keptRows.attributes = append(r.keptRows.attributes, directory.Attribute{Name: own.attribute, Type: own.kind})
		}
	}
	return nil
}

// keepRows hands over the rows that were not rejected, as the file has them and not as they were merged into customers.
func (r *run) keepRows(ctx context.Context) error {
	if !r.job.Options.KeepRows {
		return nil
	}
	wasRefused := r.refusedNumbers(ctx)
	return r.SaveRows(ctx, r.job.Merchant, r.job.ID, r.keptRows.attributes, func(keep func(store.Customer, bool) error) error {
		var c customer
		flush := func() error {
			if refused, err := wasRefused(c.Phone); err != nil || refused || c.Phone == "" {
				return err
			}
			row := store.Customer{Phone: c.Phone, Name: c.Name, Tags: store.ListOf(c.Tags), Attributes: store.ListOf(c.Values)}
			return keep(row, c.Wishes.OptsOut || c.Wishes.Refuses)
		}
		err := r.rows.Each(func(packed []byte) (err error) {
			found := unpack(packed)
			_, rejected := r.parseCustomer(found)
			switch next, fault := r.keptRows.parseCustomer(found); {
			case fault != nil || rejected != nil:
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

// refusedNumbers returns a test of ascending numbers for whether the database refused them. It holds a page at a time.
func (r *run) refusedNumbers(ctx context.Context) func(phone.Number) (bool, error) {
	var refused []phone.Number
	more := true
	return func(number phone.Number) (found bool, err error) {
		if more && (len(refused) == 0 || refused[len(refused)-1] < number) {
			refused, err = r.claim.RefusedFrom(ctx, r.db, number, batchRows)
			more = len(refused) == batchRows
		}
		_, found = slices.BinarySearch(refused, number)
		return found, err
	}
}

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

// RowSaver stores the rows of an import with the option keep_rows, so that a campaign can be sent to them. The function each
// yields the rows in ascending order of phone, and says for each whether the customer refuses marketing.
type RowSaver func(ctx context.Context, merchant ident.Merchant, id ident.ID, columns []store.Attribute,
	each func(keep func(row store.Customer, refuses bool) error) error) error

var noteNotStored = problem.Define(problem.Invalid, "not_stored",
	"it is not stored on the customers, whose attribute of that name is %s", "客户的同名属性是%s类型，因此本列未存入客户资料")

// planKeptColumns decides the types of the kept rows' columns from the file alone, ignoring existing attributes. A column
// whose type differs from its attribute's is kept with the rows but not stored on customers, so that it rejects no row.
func (r *run) planKeptColumns(a *analysis) error {
	if !r.job.Options.KeepRows {
		return nil
	}
	known := a.known
	r.keptRows = &run{
		Imports: r.Imports, job: r.job, inherited: inherited{assumed: r.inherited.assumed},
		region: r.region, zone: r.zone, columns: slices.Clone(r.columns),
	}
	r.keptRows.job.Layout = nil
	for at := range r.columns {
		kept, stored := &r.keptRows.columns[at], &r.columns[at]
		if err := r.keptRows.resolveColumn(at, a.Survey, nil); err != nil {
			return err
		}
		switch existing := indexOfAttribute(known, stored.attribute); {
		case !stored.isAttribute() || existing < 0:
		case !kept.isAttribute(): // The column is empty, so it fits any type.
			kept.attribute, kept.kind = stored.attribute, known[existing].Type
		case known[existing].Type == field.Text || known[existing].Type == kept.kind:
			stored.kind = ""
		default:
			stored.attribute, stored.note = "", noteNotStored.New(known[existing].Type.Noun())
		}
		if kept.isAttribute() {
			r.keptRows.attributes = append(r.keptRows.attributes, directory.Attribute{Name: kept.attribute, Type: kept.kind})
		}
	}
	return nil
}

// keepRows saves the rows that were not rejected, with the file's values and not those merged into existing customers.
func (r *run) keepRows(ctx context.Context) error {
	if !r.job.Options.KeepRows {
		return nil
	}
	wasRefused := r.refusedNumbers(ctx)
	return r.saveRows(ctx, r.job.Merchant, r.job.ID, r.keptRows.attributes, func(keep func(store.Customer, bool) error) error {
		var c customer
		flush := func() error {
			if refused, err := wasRefused(c.Phone); err != nil || refused || c.Phone == "" {
				return err
			}
			row := store.Customer{Phone: c.Phone, Name: c.Name, Tags: store.ListOf(c.Tags), Attributes: store.ListOf(c.Values)}
			return keep(row, c.Preferences.OptsOut || c.Preferences.Refuses)
		}
		err := r.rows.Each(func(packed []byte) error {
			found := unpack(packed)
			_, rejected := r.parseCustomer(found)
			next, fault := r.keptRows.parseCustomer(found)
			if fault != nil || rejected != nil {
				return nil //nolint:nilerr // A rejected row is left out, and the import goes on.
			}
			if next.Phone == c.Phone {
				c.overlay(next)
				return nil
			}
			if err := flush(); err != nil {
				return err
			}
			c = next
			return nil
		})
		if err != nil {
			return err
		}
		return flush()
	})
}

// refusedNumbers returns a function that reports whether a customer could not be stored. It must be called with ascending
// numbers, because it holds one page of them at a time.
func (r *run) refusedNumbers(ctx context.Context) func(phone.Number) (bool, error) {
	var refused []phone.Number
	more := true
	return func(number phone.Number) (found bool, err error) {
		if more && (len(refused) == 0 || refused[len(refused)-1] < number) {
			refused, err = store.RefusedNumbersFrom(ctx, r.db, r.job.Merchant, r.job.ID, number, batchRows)
			more = len(refused) == batchRows
		}
		_, found = slices.BinarySearch(refused, number)
		return found, err
	}
}

package directory

import (
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/customer/store"
	"github.com/hongyan-sms/hongyan/internal/field"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/problem"
)

// ChangeType looks again at up to this many customers that were written while it looked at all of them.
const mostRechecked = 20_000

var (
	errNoAttribute = problem.Define(problem.NotFound, "attribute_not_found", "there is no such attribute", "属性不存在")
	errMisfit      = problem.Define(problem.Conflict, "values_do_not_fit",
		"%q cannot become %s: %d of its values would not fit, such as %.40q of customer %s",
		"%q 无法改为%s：有 %d 个值不符，例如 %.40q（客户 %s）")
	errBusy = problem.Define(problem.Conflict, "customers_busy",
		"many customers are being written; try again when the import has ended", "正在大量写入客户，请在导入结束后重试")
)

// ChangeType gives an attribute another type, if every stored value fits it. No value is rewritten. The long look at
// all customers holds up no writer: only those written meanwhile are looked at again under the lock.
func (d *Directory) ChangeType(ctx context.Context, merchant ident.Merchant, id ident.ID, kind field.Type) (Attribute, error) {
	known, err := store.Attributes(ctx, d.db, merchant)
	if err != nil {
		return Attribute{}, err
	}
	at := slices.IndexFunc(known, func(a Attribute) bool { return a.ID == id })
	if at < 0 {
		return Attribute{}, errNoAttribute.New()
	}
	check := fitCheck{Attribute: known[at]}
	if check.Type = kind; kind == field.Text {
		return check.Attribute, d.edit(ctx, merchant, func(e *editor) error { return store.PutAttribute(ctx, e.tx, merchant, check.Attribute) })
	}
	const parts = store.WithID | store.WithAttributes
	checked, err := store.Version(ctx, d.db, merchant)
	if err == nil {
		err = store.AllCustomers(ctx, d.db, merchant, parts, check.visit)
	}
	if err := check.verdict(err); err != nil {
		return Attribute{}, err
	}
	return check.Attribute, d.edit(ctx, merchant, func(e *editor) error {
		written, few, err := store.Changes(ctx, e.tx, merchant, checked, e.version, mostRechecked)
		if err == nil && !few {
			err = errBusy.New()
		}
		if err == nil {
			err = store.CustomersByID(ctx, e.tx, merchant, written, parts, check.visit)
		}
		if err := check.verdict(err); err != nil {
			return err
		}
		return store.PutAttribute(ctx, e.tx, merchant, check.Attribute)
	})
}

// fitCheck counts the customers whose value does not fit an attribute's type.
type fitCheck struct {
	Attribute
	misfits int
	example store.Customer
}

func (f *fitCheck) visit(c *store.Customer) {
	if value := c.Attributes.At(f.Slot); value != "" {
		if _, fits := f.Type.Read(value); !fits {
			f.misfits, f.example = f.misfits+1, *c
		}
	}
}

func (f *fitCheck) verdict(readErr error) error {
	if readErr != nil || f.misfits == 0 {
		return readErr
	}
	return errMisfit.New(f.Name, f.Type.Noun(), f.misfits, f.example.Attributes.At(f.Slot), f.example.ID).At("type")
}

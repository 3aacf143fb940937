package directory

import (
	"cmp"
	"context"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// A change of type looks again at up to this many customers that were written while it looked at all of them.
const mostRechecked = 20_000

var (
	errNoAttribute = problem.Define(problem.NotFound, "attribute_not_found", "there is no such attribute", "属性不存在")
	errMisfit      = problem.Define(problem.Conflict, "values_do_not_fit",
		"%q cannot become %s: %d of its values would not fit, such as %.40q",
		"%q 无法改为%s：有 %d 个值不符，例如 %.40q")
	errBusy = problem.Define(problem.Conflict, "customers_busy",
		"many customers are being written; try again when the import has ended", "正在大量写入客户，请在导入结束后重试")
)

// AttributeChange changes an attribute. What it leaves out stays as it is.
type AttributeChange struct {
	Name *string    `json:"name,omitempty" doc:"Refused while a rule uses the old name. Templates are not rewritten. Under a name that asks about marketing, the stored answers take effect."`
	Type field.Type `json:"type,omitempty" enum:"text,number,date" doc:"Every stored value must fit it."`
}

// ChangeAttribute makes all of a change or none. No value is rewritten, and a new name such as 是否退订 makes them answers.
func (d *Directory) ChangeAttribute(ctx context.Context, merchant ident.Merchant, id ident.ID, change AttributeChange) (changed Attribute, err error) {
	if _, changed, err = findAttribute(ctx, d.db, merchant, id); err != nil {
		return changed, err
	}
	if change.Name != nil && field.Key(*change.Name) != field.Key(changed.Name) {
		if err := d.refuseIfUsed(ctx, merchant, changed.Name, usesAttribute); err != nil {
			return changed, problem.In("name", err)
		}
	}
	var check *fitCheck
	if change.Type != "" && change.Type != field.Text {
		check = &fitCheck{Attribute: changed}
		check.Type = change.Type
		if err := check.everyone(ctx, d.db, merchant); err != nil {
			return changed, err
		}
	}
	var renamed *renaming
	if change.Name != nil {
		if renamed, err = d.heedRenamed(ctx, merchant, changed, strings.TrimSpace(*change.Name)); err != nil {
			return changed, err
		}
	}
	err = d.edit(ctx, merchant, func(e *editor) error {
		var known []Attribute
		if known, changed, err = findAttribute(ctx, e.tx, merchant, id); err != nil {
			return err
		}
		if check != nil {
			if err := check.writtenSince(ctx, e); err != nil {
				return err
			}
		}
		if change.Name != nil && *change.Name != changed.Name {
			if err := e.checkNewName(ctx, known, id, *change.Name); err != nil {
				return err
			}
			name := strings.TrimSpace(*change.Name)
			if err := e.renameInMappings(ctx, changed.Name, name); err != nil {
				return err
			}
			changed.Name = name
		}
		if renamed != nil {
			if err := renamed.writtenSince(ctx, e); err != nil {
				return err
			}
		}
		changed.Type = cmp.Or(change.Type, changed.Type)
		return store.PutAttribute(ctx, e.tx, merchant, changed)
	})
	return changed, err
}

func (e *editor) checkNewName(ctx context.Context, known []Attribute, id ident.ID, name string) error {
	if fault := CheckAttributeName(name); fault != nil {
		return fault.At("name")
	}
	if i := indexOf(known, name); i >= 0 && known[i].ID != id {
		return errAttributeExists.New(known[i].Name).At("name")
	}
	return e.refuseDuringImport(ctx)
}

// fitCheck counts the customers whose value does not fit an attribute's type.
type fitCheck struct {
	Attribute
	misfits int
	example store.Customer
	// version is the one before which every customer has been looked at.
	version int64
}

const checkedParts = store.WithID | store.WithAttributes

// everyone takes the long look, which holds up no writer.
func (f *fitCheck) everyone(ctx context.Context, q db.Querier, merchant ident.Merchant) (err error) {
	if f.version, err = store.Version(ctx, q, merchant); err == nil {
		err = store.AllCustomers(ctx, q, merchant, checkedParts, f.visit)
	}
	// The archive comes second, so whoever moves there meanwhile is seen. Whoever comes back counts as written.
	var last phone.Number
	for read := pageSize; read == pageSize && err == nil; {
		read = 0
		err = store.ArchivedAfter(ctx, q, merchant, last, pageSize, checkedParts, func(c *store.Customer) {
			read, last = read+1, c.Phone
			f.visit(c)
		})
	}
	return f.verdict(err)
}

// writtenSince looks again, under the lock, at those who were written meanwhile.
func (f *fitCheck) writtenSince(ctx context.Context, e *editor) error {
	return f.verdict(e.eachWrittenSince(ctx, f.version, f.visit))
}

func (e *editor) eachWrittenSince(ctx context.Context, version int64, visit func(*store.Customer)) error {
	written, few, err := store.Changes(ctx, e.tx, e.merchant, version, e.version, mostRechecked)
	if err != nil {
		return err
	}
	if !few {
		return errBusy.New()
	}
	return store.CustomersByID(ctx, e.tx, e.merchant, written, checkedParts, visit)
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
	return errMisfit.New(f.Name, f.Type.Noun(), f.misfits, f.example.Attributes.At(f.Slot)).At("type").WithHint("customer %s", f.example.ID)
}

package directory

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// maxRechecked is how many customers may be written during a full scan, and then be checked again under the lock.
const maxRechecked = 20_000

var (
	errNoAttribute  = problem.Define(problem.NotFound, "attribute_not_found", "there is no such attribute", "属性不存在")
	errTypeMismatch = problem.Define(problem.Conflict, "values_do_not_fit",
		"%q cannot become %s: %d of its values would not fit, such as %.40q",
		"%q 无法改为%s：有 %d 个值不符，例如 %.40q")
	errBusy = problem.Define(problem.Conflict, "customers_busy",
		"many customers are being written; try again when the import has ended", "正在大量写入客户，请在导入结束后重试")
)

// AttributeChange changes an attribute. Omitted fields stay unchanged.
type AttributeChange struct {
	Name *string    `json:"name,omitempty" doc:"Refused while a rule uses the old name. Templates are not rewritten. Under a name that asks about marketing, the stored answers take effect."`
	Type field.Type `json:"type,omitempty" enum:"text,number,date" doc:"Every stored value must fit it."`
}

// ChangeAttribute renames or retypes an attribute atomically, without rewriting any value. If the new name asks about
// marketing, such as 是否退订, the stored values are applied as answers to it.
func (d *Directory) ChangeAttribute(ctx context.Context, merchant ident.Merchant, id ident.ID, change AttributeChange) (changed Attribute, err error) {
	if _, changed, err = findAttribute(ctx, d.db, merchant, id); err != nil {
		return changed, err
	}
	if change.Name != nil && field.Key(*change.Name) != field.Key(changed.Name) {
		if err := d.refuseIfUsed(ctx, merchant, changed.Name, usesAttribute); err != nil {
			return changed, problem.In("name", err)
		}
	}
	var check *typeCheck
	if change.Type != "" && change.Type != field.Text {
		check = &typeCheck{Attribute: changed}
		check.Type = change.Type
		if err := check.scanAll(ctx, d.db, merchant); err != nil {
			return changed, err
		}
	}
	var renamed *renaming
	if change.Name != nil {
		if renamed, err = d.applyRenamedAnswers(ctx, merchant, changed, strings.TrimSpace(*change.Name)); err != nil {
			return changed, err
		}
	}
	err = d.edit(ctx, merchant, func(e *editor) error {
		var known []Attribute
		if known, changed, err = findAttribute(ctx, e.tx, merchant, id); err != nil {
			return err
		}
		if check != nil {
			if err := check.recheck(ctx, e); err != nil {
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
			if err := renamed.recheck(ctx, e); err != nil {
				return err
			}
		}
		changed.Type = cmp.Or(change.Type, changed.Type)
		return store.PutAttribute(ctx, e.tx, merchant, changed)
	})
	return changed, err
}

func (e *editor) checkNewName(ctx context.Context, known []Attribute, id ident.ID, name string) error {
	if invalid := CheckAttributeName(name); invalid != nil {
		return invalid.At("name")
	}
	if i := indexOf(known, name); i >= 0 && known[i].ID != id {
		return errAttributeExists.New(known[i].Name).At("name")
	}
	return e.refuseDuringImport(ctx)
}

// typeCheck counts the customers whose value does not fit an attribute's type.
type typeCheck struct {
	Attribute
	mismatches int
	example    store.Customer
	// version is the change counter from before the full scan.
	version int64
}

const checkedParts = store.WithID | store.WithAttributes

// scanAll checks every customer, without taking the lock.
func (f *typeCheck) scanAll(ctx context.Context, q db.Querier, merchant ident.Merchant) error {
	version, err := store.Version(ctx, q, merchant)
	if err != nil {
		return fmt.Errorf("read version: %w", err)
	}
	f.version = version
	if err := store.AllCustomers(ctx, q, merchant, checkedParts, f.visit); err != nil {
		return fmt.Errorf("scan customers: %w", err)
	}
	// The archive is scanned second, so a customer archived meanwhile is not missed. A restored customer counts as
	// written, and is rechecked.
	var last phone.Number
	for read := pageSize; read == pageSize; {
		read = 0
		err := store.ArchivedAfter(ctx, q, merchant, last, pageSize, checkedParts, func(c *store.Customer) {
			read++
			last = c.Phone
			f.visit(c)
		})
		if err != nil {
			return fmt.Errorf("scan archived customers: %w", err)
		}
	}
	return f.result()
}

// recheck checks, under the lock, the customers who were written since scanAll began.
func (f *typeCheck) recheck(ctx context.Context, e *editor) error {
	if err := e.eachWrittenSince(ctx, f.version, f.visit); err != nil {
		return err
	}
	return f.result()
}

func (e *editor) eachWrittenSince(ctx context.Context, version int64, visit func(*store.Customer)) error {
	written, known, err := store.Changes(ctx, e.tx, e.merchant, version, e.version, maxRechecked)
	if err != nil {
		return fmt.Errorf("read changes: %w", err)
	}
	if !known {
		return errBusy.New()
	}
	return store.CustomersByID(ctx, e.tx, e.merchant, written, checkedParts, visit)
}

func (f *typeCheck) visit(c *store.Customer) {
	if value := c.Attributes.At(f.Slot); value != "" {
		if _, fits := f.Type.Read(value); !fits {
			f.mismatches++
			f.example = *c
		}
	}
}

func (f *typeCheck) result() error {
	if f.mismatches == 0 {
		return nil
	}
	return errTypeMismatch.New(f.Name, f.Type.Noun(), f.mismatches, f.example.Attributes.At(f.Slot)).At("type").WithHint("customer %s", f.example.ID)
}

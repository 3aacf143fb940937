package directory

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

var (
	errExists = problem.Define(problem.Conflict, "customer_exists", "a customer already has this number", "已有客户使用此号码")
	errPhone  = problem.Define(problem.Invalid, "phone_fixed",
		"a customer's number cannot change, since consent belongs to it; add a new customer", "客户的号码不可修改（授权与号码绑定），请新建客户")
	errRepeated = problem.Define(problem.Invalid, "repeated_attribute", "this attribute is given twice, in different spellings", "同一属性以不同写法出现了两次")
)

// Change is what to set on a customer. Omitted fields stay unchanged.
type Change struct {
	Name *string
	// Tags, unless nil, replace the customer's.
	Tags []string
	// RemoveTags and then AddTags are applied after Tags, and leave the other tags alone.
	AddTags, RemoveTags []string
	// Attributes sets values by name. An unknown attribute is created with its value's type. An empty value removes the
	// stored one.
	Attributes map[string]Value
	Consent    Consent
}

// additions returns the change without the parts that would remove data. It is for a number that turns out to be
// archived, whose stored data the caller could not see.
func (c Change) additions() Change {
	if c.Name != nil && strings.TrimSpace(*c.Name) == "" {
		c.Name = nil
	}
	c.AddTags = slices.Concat(c.Tags, c.AddTags)
	c.Tags = nil
	c.Attributes = maps.Clone(c.Attributes)
	maps.DeleteFunc(c.Attributes, func(_ string, value Value) bool { return value.Text == "" })
	return c
}

// Create adds a customer. If the number is archived, that customer is restored and updated instead.
func (d *Directory) Create(ctx context.Context, merchant ident.Merchant, number phone.Number, change Change) (created Customer, err error) {
	err = d.edit(ctx, merchant, func(e *editor) error {
		restored, err := e.unarchive(ctx, []phone.Number{number})
		if err != nil {
			return err
		}
		before := store.Customer{Phone: number}
		err = store.CustomersByPhone(ctx, e.tx, merchant, []phone.Number{number}, store.AllParts, func(_ int, c *store.Customer) { before = *c })
		if err != nil {
			return err
		}
		if before.ID != 0 && restored == 0 {
			return errExists.New().At(field.Phone).WithHint("ID %s", before.ID)
		}
		if restored > 0 {
			change = change.additions()
		}
		created, err = e.apply(ctx, before, change)
		return err
	})
	if err != nil {
		return created, err
	}
	return d.withOptOut(ctx, merchant, created), nil
}

// Update changes a customer. A number, if given, must be the one that the customer has.
func (d *Directory) Update(ctx context.Context, merchant ident.Merchant, id ident.ID, number phone.Number, change Change) (changed Customer, err error) {
	err = d.edit(ctx, merchant, func(e *editor) error {
		before, err := loadCustomer(ctx, e.tx, merchant, id)
		if err != nil {
			return err
		}
		if number != "" && number != before.Phone {
			return errPhone.New().At(field.Phone)
		}
		changed, err = e.apply(ctx, before, change)
		return err
	})
	if err != nil {
		return changed, err
	}
	return d.withOptOut(ctx, merchant, changed), nil
}

// withOptOut reloads a customer's consent, which the delivery service's answer may have changed after the commit. A
// failed read is ignored, because the change has been committed.
func (d *Directory) withOptOut(ctx context.Context, merchant ident.Merchant, c Customer) Customer {
	if stored, err := store.CustomerByPhone(ctx, d.db, merchant, c.Phone); err == nil {
		c.Consent = presentConsent(stored.Consent)
	}
	return c
}

func (e *editor) apply(ctx context.Context, before store.Customer, change Change) (_ Customer, err error) {
	after := before
	if change.Name != nil {
		after.Name = strings.TrimSpace(*change.Name)
	}
	if invalid := (Row{Name: after.Name, Tags: change.Tags}).Check(nil); invalid != nil {
		return Customer{}, invalid
	}
	if after.Tags, err = e.changeTags(ctx, before.Tags, change); err != nil {
		return Customer{}, err
	}
	if err := e.changeConsent(ctx, &after, change); err != nil {
		return Customer{}, err
	}
	attributes, err := e.setValues(ctx, &after, change.Attributes)
	if err != nil {
		return Customer{}, err
	}
	if err := e.put(ctx, before, &after); err != nil {
		return Customer{}, err
	}
	return present(after, attributes), nil
}

func (e *editor) changeTags(ctx context.Context, tags store.List, change Change) (_ store.List, err error) {
	if invalid := checkTags(change.AddTags); invalid != nil {
		return "", invalid.At("add_tags")
	}
	if invalid := checkTags(change.RemoveTags); invalid != nil {
		return "", invalid.At("remove_tags")
	}
	if change.Tags != nil {
		if tags, err = e.withTags(ctx, "", change.Tags); err != nil {
			return "", err
		}
	}
	return e.withTags(ctx, withoutTags(tags, change.RemoveTags), change.AddTags)
}

// setValues sets a customer's values, and returns all of the merchant's attributes, including any that it created.
func (e *editor) setValues(ctx context.Context, c *store.Customer, given map[string]Value) ([]Attribute, error) {
	known, err := store.Attributes(ctx, e.tx, e.merchant)
	if err != nil {
		return nil, err
	}
	values := c.Attributes.Items(slotsFor(known))
	seen := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		value, at := given[name], indexOf(known, name)
		if seen[field.Key(name)] {
			return nil, errRepeated.New().At("attributes." + name)
		}
		seen[field.Key(name)] = true
		if at < 0 && value.Text == "" {
			continue
		}
		if at < 0 {
			added, err := e.addAttribute(ctx, known, name, value.inferType())
			if err != nil {
				return nil, problem.In("attributes", err)
			}
			at = len(known)
			known = append(known, added)
			values = store.ListOf(values).Items(added.Slot + 1)
		}
		if value, err = e.inMerchantZone(ctx, known[at].Type, value); err != nil {
			return nil, err
		}
		stored, invalid := readValue(known[at].Type, value.Text)
		if invalid != nil {
			return nil, invalid.At("attributes." + name)
		}
		values[known[at].Slot] = stored
	}
	c.Attributes = store.ListOf(values)
	return known, nil
}

func readValue(kind field.Type, text string) (string, *problem.Problem) {
	if invalid := checkText(text, MaxValueLength); invalid != nil || text == "" {
		return "", invalid
	}
	stored, fits := kind.Read(text)
	if !fits {
		return "", ErrValueType.New(text, kind.Noun())
	}
	return stored, nil
}

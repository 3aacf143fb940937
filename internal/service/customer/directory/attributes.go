package directory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

var errAttributeExists = problem.Define(problem.Conflict, "attribute_exists", "there is already an attribute %q", "属性 %q 已存在")

// Attributes returns all of a merchant's attributes, oldest first.
func (d *Directory) Attributes(ctx context.Context, merchant ident.Merchant) ([]Attribute, error) {
	return store.Attributes(ctx, d.db, merchant)
}

// ListAttributes returns a page of attributes, oldest first.
func (d *Directory) ListAttributes(ctx context.Context, merchant ident.Merchant, request page.Request) (page.Of[Attribute], error) {
	after, err := page.After(request, -1)
	if err != nil {
		return page.Of[Attribute]{}, err
	}
	attributes, err := d.Attributes(ctx, merchant)
	attributes = slices.DeleteFunc(attributes, func(a Attribute) bool { return a.Slot <= after })
	return page.Cut(request, attributes, func(a Attribute) int { return a.Slot }), err
}

// Define returns the stored attribute for each wanted Name and Type, creating it if necessary, in the caller's
// transaction. An attribute that exists, in any letter case, keeps its spelling and its type.
func (d *Directory) Define(ctx context.Context, tx *db.Tx, merchant ident.Merchant, wanted []Attribute) (defined []Attribute, err error) {
	err = d.editIn(ctx, tx, merchant, func(e *editor) error {
		defined, err = e.define(ctx, wanted)
		return err
	})
	return defined, err
}

// AddAttribute defines an attribute before any customer has it.
func (d *Directory) AddAttribute(ctx context.Context, merchant ident.Merchant, name string, kind field.Type) (added Attribute, err error) {
	err = d.edit(ctx, merchant, func(e *editor) error {
		known, err := store.Attributes(ctx, e.tx, merchant)
		if err != nil {
			return err
		}
		if i := indexOf(known, name); i >= 0 {
			return errAttributeExists.New(known[i].Name).At("name")
		}
		added, err = e.addAttribute(ctx, known, name, kind)
		return problem.In("name", err)
	})
	return added, err
}

func (e *editor) define(ctx context.Context, wanted []Attribute) ([]Attribute, error) {
	known, err := store.Attributes(ctx, e.tx, e.merchant)
	if err != nil {
		return nil, err
	}
	defined := make([]Attribute, len(wanted))
	for i, want := range wanted {
		if at := indexOf(known, want.Name); at >= 0 {
			defined[i] = known[at]
			continue
		}
		if defined[i], err = e.addAttribute(ctx, known, want.Name, want.Type); err != nil {
			return nil, err
		}
		known = append(known, defined[i])
	}
	return defined, nil
}

func (e *editor) addAttribute(ctx context.Context, known []Attribute, name string, kind field.Type) (Attribute, error) {
	if invalid := CheckAttributeName(name); invalid != nil {
		return Attribute{}, invalid
	}
	if len(known) >= MaxAttributes {
		return Attribute{}, errTooManyAttributes.New(name, MaxAttributes)
	}
	added := Attribute{ID: ident.New(), Name: strings.TrimSpace(name), Type: kind, Slot: slotsFor(known)}
	wipe, err := store.LastWipe(ctx, e.tx, e.merchant)
	switch {
	case err == nil: // A slot that is still being wiped must not be reused.
		added.Slot = max(added.Slot, wipe.Slot+1)
	case !errors.Is(err, db.ErrNoRows):
		return Attribute{}, fmt.Errorf("read last wipe: %w", err)
	}
	return added, store.PutAttribute(ctx, e.tx, e.merchant, added)
}

// findAttribute returns all of a merchant's attributes, and the one with an ID.
func findAttribute(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) ([]Attribute, Attribute, error) {
	known, err := store.Attributes(ctx, q, merchant)
	if err != nil {
		return nil, Attribute{}, err
	}
	at := slices.IndexFunc(known, func(a Attribute) bool { return a.ID == id })
	if at < 0 {
		return nil, Attribute{}, errNoAttribute.New()
	}
	return known, known[at], nil
}

// refuseDuringImport returns a problem while an import is running. An attribute must not be renamed or deleted then,
// because the import would define it again when it resumes.
func (e *editor) refuseDuringImport(ctx context.Context) error {
	running, err := store.Imports.CountRunning(ctx, e.tx, e.merchant)
	if err != nil {
		return fmt.Errorf("count running imports: %w", err)
	}
	if running > 0 {
		return errBusy.New()
	}
	return nil
}

func indexOf(attributes []Attribute, name string) int {
	key := field.Key(name)
	return slices.IndexFunc(attributes, func(a Attribute) bool { return field.Key(a.Name) == key })
}

// slotsFor is how long a customer's list of values must be to hold these attributes.
func slotsFor(attributes []Attribute) (slots int) {
	for i := range attributes {
		slots = max(slots, attributes[i].Slot+1)
	}
	return slots
}

package directory

import (
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

var errNoCustomer = problem.Define(problem.NotFound, "customer_not_found", "there is no such customer", "客户不存在")

// Customer is a person whom a merchant can write to.
type Customer struct {
	ID         ident.ID         `json:"id"`
	Phone      phone.Number     `json:"phone"`
	Name       string           `json:"name"`
	Tags       []string         `json:"tags" nullable:"false"`
	Attributes map[string]Value `json:"attributes" doc:"Numbers are JSON numbers; dates and text are strings. Missing values are left out."`
	Consent    CustomerConsent  `json:"consent"`
	CreatedAt  time.Time        `json:"created_at"`
	UpdatedAt  time.Time        `json:"updated_at"`
}

// Filter selects customers. An empty field matches everything.
type Filter struct {
	Phone phone.Number
	Tag   string
}

// Get returns one customer.
func (d *Directory) Get(ctx context.Context, merchant ident.Merchant, id ident.ID) (Customer, error) {
	stored, err := loadCustomer(ctx, d.db, merchant, id)
	if err != nil {
		return Customer{}, err
	}
	attributes, err := store.Attributes(ctx, d.db, merchant)
	return present(stored, attributes), err
}

// Values returns a customer's values of some fields as a message prints them. The customer may be archived. A number
// that is not a customer's has only the phone field.
func (d *Directory) Values(ctx context.Context, merchant ident.Merchant, number phone.Number, fields []string) ([]string, error) {
	attributes, err := store.Attributes(ctx, d.db, merchant)
	if err != nil {
		return nil, err
	}
	printer := store.NewPrinter(attributes, fields)
	numbers := []phone.Number{number}
	found, known := store.Customer{Phone: number}, false
	keep := func(_ int, c *store.Customer) { found, known = *c, true }
	if err := store.CustomersByPhone(ctx, d.db, merchant, numbers, printer.Parts, keep); err != nil {
		return nil, fmt.Errorf("read customer: %w", err)
	}
	if !known {
		if err := store.ArchivedByPhone(ctx, d.db, merchant, numbers, printer.Parts, keep); err != nil {
			return nil, fmt.Errorf("read archived customer: %w", err)
		}
	}
	return printer.Print(make([]string, 0, len(fields)), &found), nil
}

// Read returns the customers of the sorted numbers, read through q. Unknown numbers are skipped.
func Read(ctx context.Context, q db.Querier, merchant ident.Merchant, numbers []phone.Number) ([]Customer, error) {
	stored, err := loadCustomers(ctx, q, merchant, numbers)
	if err != nil {
		return nil, err
	}
	return presentAll(ctx, q, merchant, stored)
}

func presentAll(ctx context.Context, q db.Querier, merchant ident.Merchant, stored []store.Customer) ([]Customer, error) {
	attributes, err := store.Attributes(ctx, q, merchant)
	return xslices.Map(stored, func(c store.Customer) Customer { return present(c, attributes) }), err
}

func loadCustomer(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (found store.Customer, err error) {
	err = store.CustomersByID(ctx, q, merchant, []ident.ID{id}, store.AllParts, func(c *store.Customer) { found = *c })
	if err == nil && found.ID == 0 {
		err = errNoCustomer.New()
	}
	return found, err
}

func loadCustomers(ctx context.Context, q db.Querier, merchant ident.Merchant, numbers []phone.Number) (found []store.Customer, err error) {
	err = store.CustomersByPhone(ctx, q, merchant, numbers, store.AllParts, func(_ int, c *store.Customer) { found = append(found, *c) })
	return found, err
}

func present(c store.Customer, attributes []Attribute) Customer {
	stored := c.Attributes.Items(slotsFor(attributes))
	values := map[string]Value{}
	for _, attribute := range attributes {
		if text := stored[attribute.Slot]; text != "" {
			values[attribute.Name] = Value{Text: text, IsNumber: attribute.Type == field.Number}
		}
	}
	return Customer{
		ID: c.ID, Phone: c.Phone, Name: c.Name, Tags: c.Tags.Items(0), Attributes: values,
		Consent: presentConsent(c.Consent), CreatedAt: c.CreatedAt, UpdatedAt: c.UpdatedAt,
	}
}

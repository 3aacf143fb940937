package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/field"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/roster"
)

// Attribute is a field that a merchant has added to its customers.
type Attribute struct {
	ID   ident.ID   `json:"id"`
	Name string     `json:"name" doc:"It is matched in any letter case."`
	Type field.Type `json:"type" enum:"text,number,date"`
	// Slot is the attribute's index in a customer's Attributes. It never changes.
	Slot int `json:"-"`
}

// Attributes returns all of a merchant's attributes, oldest first.
func Attributes(ctx context.Context, q db.Querier, merchant ident.Merchant) ([]Attribute, error) {
	return db.All(ctx, q, func(a *Attribute) []any { return []any{&a.ID, &a.Name, &a.Type, &a.Slot} },
		"SELECT id, name, type, slot FROM attributes WHERE merchant_id = ? ORDER BY slot", merchant)
}

// PutAttribute stores a new attribute, or the new name and type of one.
func PutAttribute(ctx context.Context, tx *db.Tx, merchant ident.Merchant, a Attribute) error {
	if err := AttributeChanges(merchant).Raise(ctx, tx); err != nil {
		return err
	}
	return tx.Insert(ctx, db.Insert{
		Table: "attributes", Columns: []string{"merchant_id", "slot", "id", "name", "type"}, Replace: []string{"name", "type"},
	}, merchant, a.Slot, a.ID, a.Name, a.Type)
}

// Printer gives the values of some fields as a message prints them.
type Printer struct {
	// Parts is what Print needs of a customer.
	Parts Parts
	reads []func(*Customer) string
}

// NewPrinter takes the fields in any letter case. The name and the phone also go by their usual headers, such as 姓名,
// unless an attribute is called that. An unknown field prints as empty.
func NewPrinter(attributes []Attribute, fields []string) Printer {
	slots := make(map[string]int, len(attributes))
	for _, attribute := range attributes {
		slots[field.Key(attribute.Name)] = attribute.Slot
	}
	var p Printer
	for _, name := range fields {
		read := func(*Customer) string { return "" }
		switch slot, known := slots[field.Key(name)]; {
		case known:
			p.Parts, read = p.Parts|WithAttributes, func(c *Customer) string { return c.Attributes.At(slot) }
		case roster.FieldOf(name) == field.Name:
			p.Parts, read = p.Parts|WithName, func(c *Customer) string { return c.Name }
		case roster.FieldOf(name) == field.Phone:
			read = func(c *Customer) string { return string(c.Phone) }
		}
		p.reads = append(p.reads, read)
	}
	return p
}

// Width is how many fields there are.
func (p Printer) Width() int { return len(p.reads) }

// Print appends a customer's value of each field.
func (p Printer) Print(values []string, c *Customer) []string {
	for _, read := range p.reads {
		values = append(values, read(c))
	}
	return values
}

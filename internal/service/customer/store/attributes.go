package store

import (
	"context"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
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
	// Parts is the columns of a customer that Print needs.
	Parts Parts
	width int
	// names and phones are indexes into the fields. attributes is sorted by slot.
	names, phones []int
	attributes    []printedAttribute
}

type printedAttribute struct{ slot, index int }

// NewPrinter returns a Printer for fields in any letter case. The name and the phone can also be given by their usual
// column headers, such as 姓名, unless an attribute has that name. An unknown field prints as empty.
func NewPrinter(attributes []Attribute, fields []string) Printer {
	slots := make(map[string]int, len(attributes))
	for _, attribute := range attributes {
		slots[field.Key(attribute.Name)] = attribute.Slot
	}
	p := Printer{width: len(fields)}
	for index, name := range fields {
		switch slot, known := slots[field.Key(name)]; {
		case known:
			p.Parts |= WithAttributes
			p.attributes = append(p.attributes, printedAttribute{slot, index})
		case roster.FieldOf(name) == field.Name:
			p.Parts |= WithName
			p.names = append(p.names, index)
		case roster.FieldOf(name) == field.Phone:
			p.phones = append(p.phones, index)
		}
	}
	slices.SortFunc(p.attributes, func(a, b printedAttribute) int { return a.slot - b.slot })
	return p
}

// Print appends a customer's value of each field. It goes through the attributes once, however many are wanted.
func (p Printer) Print(values []string, c *Customer) []string {
	values = append(values, make([]string, p.width)...)
	printed := values[len(values)-p.width:]
	for _, index := range p.names {
		printed[index] = c.Name
	}
	for _, index := range p.phones {
		printed[index] = string(c.Phone)
	}
	var value string
	rest, next := string(c.Attributes), 0
	for _, wanted := range p.attributes {
		for ; next <= wanted.slot; next++ {
			value, rest, _ = strings.Cut(rest, separator)
		}
		printed[wanted.index] = value
	}
	return values
}

package directory

import (
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// storedWishes reads the answers that a customer has among their values.
type storedWishes func(*store.Customer) roster.Wishes

func wishesIn(attributes ...Attribute) storedWishes {
	questions := make([]roster.Question, len(attributes))
	for i, attribute := range attributes {
		questions[i] = roster.QuestionOf(attribute.Name)
	}
	return func(c *store.Customer) (wishes roster.Wishes) {
		values := c.Attributes.Items(slotsFor(attributes))
		for i, question := range questions {
			wishes.Hear(question, values[attributes[i].Slot])
		}
		return wishes
	}
}

// heedPage is heed for the next page of customers, archived or not, whose numbers it returns.
func (e *editor) heedPage(ctx context.Context, after phone.Number, read storedWishes) (numbers []phone.Number, err error) {
	for _, readPage := range []pageReader{store.CustomersAfter, store.ArchivedAfter} {
		if err := readPage(ctx, e.tx, e.merchant, after, pageSize, 0, func(c *store.Customer) { numbers = append(numbers, c.Phone) }); err != nil {
			return nil, err
		}
	}
	slices.Sort(numbers)
	numbers = numbers[:min(len(numbers), pageSize)]
	return numbers, e.heed(ctx, numbers, read)
}

// heed lets the stored answers of some ascending numbers take effect. A stored yes overrules nothing.
func (e *editor) heed(ctx context.Context, numbers []phone.Number, read storedWishes) error {
	return e.restate(ctx, numbers, func(c *store.Customer) {
		wishes := read(c)
		e.optOutIf(wishes.OptsOut, c.Phone)
		wishes.Agrees = wishes.Agrees && c.Consent.Status == ""
		e.state(c, follow(c.Consent.Consent, withWishes(Consent{}, wishes)))
	})
}

// renaming heeds an attribute's values under a new name such as 是否退订. It does so before the name changes, so a
// renaming that is cut short can be repeated, and none that has been made leaves a refusal unheeded.
type renaming struct {
	read storedWishes
	// version is the one before which every customer has been heeded.
	version int64
}

// heedRenamed returns nil if the new name gives the values no new meaning.
func (d *Directory) heedRenamed(ctx context.Context, merchant ident.Merchant, attribute Attribute, name string) (*renaming, error) {
	if q := roster.QuestionOf(name); q.Topic == "" || q.ReadsLike(roster.QuestionOf(attribute.Name)) {
		return nil, nil
	}
	attribute.Name = name
	version, err := store.Version(ctx, d.db, merchant)
	r := &renaming{read: wishesIn(attribute), version: version}
	for after, more := phone.Number(""), true; more && err == nil; {
		var numbers []phone.Number
		err = d.edit(ctx, merchant, func(e *editor) error {
			known, _, err := findAttribute(ctx, e.tx, merchant, attribute.ID)
			if err == nil {
				err = e.checkNewName(ctx, known, attribute.ID, name)
			}
			if err == nil {
				numbers, err = e.heedPage(ctx, after, r.read)
			}
			return err
		})
		if more = len(numbers) == pageSize; more {
			after = numbers[pageSize-1]
		}
	}
	return r, err
}

// writtenSince heeds, under the lock, those who were written meanwhile.
func (r *renaming) writtenSince(ctx context.Context, e *editor) error {
	var numbers []phone.Number
	if err := e.eachWrittenSince(ctx, r.version, func(c *store.Customer) { numbers = append(numbers, c.Phone) }); err != nil {
		return err
	}
	slices.Sort(numbers)
	return e.heed(ctx, slices.Compact(numbers), r.read)
}

package directory

import (
	"cmp"
	"context"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/contract/optin"
	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

var errRetyped = problem.Define(problem.Conflict, "attribute_changed",
	"the type of %q was changed meanwhile; import the file again", "属性 %q 的类型已被修改，请重新导入")

// Row is one customer of a Batch. A blank field leaves the stored value unchanged.
type Row struct {
	Phone phone.Number
	Name  string
	// Values follow the batch's Attributes, each blank or as its type's Read returned it.
	Values []string
	// Tags are added to those that the customer has.
	Tags []string
	// Consent is a source and a time, and Preferences what the person answered.
	Consent     Consent
	Preferences roster.Preferences
}

// Batch is up to a few thousand customers to create or update.
type Batch struct {
	// Attributes are as Define returned them.
	Attributes []Attribute
	// Rows are sorted by phone, with no duplicates.
	Rows []Row
	// FillBlanks keeps the names, values and consents that customers already have. A refusal is still applied.
	FillBlanks bool
	// Consent is the default source and time for the rows of customers whose consent is unrecorded.
	Consent Consent
}

// Outcome accounts for every row of a Batch.
type Outcome struct {
	// Updated includes rows that changed nothing.
	Created, Updated int
	// Refused holds, by index, the rows that fail Check or would take a customer or the merchant past a limit.
	Refused map[int]*problem.Problem
	// Event is to be passed to DeliverEvent after the commit.
	Event ident.ID
}

// Check returns a problem, attributed to a field, if the row exceeds a limit on its own.
func (r Row) Check(attributes []Attribute) *problem.Problem {
	if invalid := checkText(r.Name, MaxNameLength); invalid != nil {
		return invalid.At(field.Name)
	}
	for i, value := range r.Values {
		if invalid := checkText(value, MaxValueLength); invalid != nil {
			return invalid.At(attributes[i].Name)
		}
	}
	if invalid := checkTags(r.Tags); invalid != nil {
		return invalid.At(field.Tags)
	}
	return nil
}

// Upsert writes a batch in the caller's transaction. It fails with a Conflict if one of the batch's attributes no longer
// has the type that the values were read as.
func (d *Directory) Upsert(ctx context.Context, tx *db.Tx, merchant ident.Merchant, batch Batch) (outcome Outcome, err error) {
	outcome.Refused = map[int]*problem.Problem{}
	outcome.Event, err = d.editWithEvent(ctx, tx, merchant, func(e *editor) error {
		numbers, err := e.prepare(ctx, &batch)
		if err != nil {
			return err
		}
		return store.CustomersInChunks(ctx, tx, merchant, numbers, func(first int, stored []store.Customer) error {
			e.rows = make([]store.Customer, 0, len(stored))
			for i, before := range stored {
				switch err := e.merge(ctx, &batch, batch.Rows[first+i], before); {
				case problem.From(err) != nil:
					outcome.Refused[first+i] = problem.From(err)
				case err != nil:
					return err
				case before.ID == 0:
					outcome.Created++
				default:
					outcome.Updated++
				}
			}
			return e.flush(ctx)
		})
	})
	return outcome, err
}

// prepare checks a batch as a whole, brings its customers back from the archive, and returns its numbers.
func (e *editor) prepare(ctx context.Context, batch *Batch) ([]phone.Number, error) {
	attributes, err := store.Attributes(ctx, e.tx, e.merchant)
	if err != nil {
		return nil, err
	}
	current := make(map[Attribute]bool, len(attributes))
	for _, attribute := range attributes {
		current[attribute] = true
	}
	for _, attribute := range batch.Attributes {
		if !current[attribute] {
			return nil, errRetyped.New(attribute.Name)
		}
	}
	if invalid := checkText(batch.Consent.Source, MaxConsentSourceLength); invalid != nil {
		return nil, invalid.At("consent.source")
	}
	numbers := make([]phone.Number, len(batch.Rows))
	for i, row := range batch.Rows {
		numbers[i] = row.Phone
		if i > 0 && row.Phone <= numbers[i-1] {
			return nil, errors.New("the rows of a batch do not ascend by phone")
		}
	}
	_, err = e.unarchive(ctx, numbers)
	return numbers, err
}

func (e *editor) merge(ctx context.Context, batch *Batch, row Row, before store.Customer) (err error) {
	if invalid := row.Check(batch.Attributes); invalid != nil {
		return invalid
	}
	after := before
	after.Phone = row.Phone
	if after.Consent.Consent, err = e.consentOf(ctx, batch, row, &before); err != nil {
		return err
	}
	e.optOutIf(row.Preferences.OptsOut, row.Phone)
	set := func(stored *string, given string) {
		if given != "" && (*stored == "" || !batch.FillBlanks) {
			*stored = given
		}
	}
	set(&after.Name, row.Name)
	values := before.Attributes.Items(slotsFor(batch.Attributes))
	for i, value := range row.Values {
		set(&values[batch.Attributes[i].Slot], value)
	}
	after.Attributes = store.ListOf(values)
	if after.Tags, err = e.withTags(ctx, before.Tags, row.Tags); err != nil {
		return err
	}
	entries := len(e.history)
	err = e.put(ctx, before, &after)
	if len(e.history) > entries {
		e.history[entries].Implied = after.Consent.Status == optin.Given && !row.Preferences.Agrees
	}
	return err
}

// consentOf returns the consent that a customer has once a row is merged.
func (e *editor) consentOf(ctx context.Context, b *Batch, row Row, c *store.Customer) (Consent, error) {
	current, supplied := c.Consent.Consent, row.Consent
	switch {
	case current.Status == "":
		supplied = Consent{Source: cmp.Or(supplied.Source, b.Consent.Source), At: cmp.Or(supplied.At, b.Consent.At)}
	case b.FillBlanks && !row.Preferences.Refuses:
		return current, nil
	case current.Status == optin.Refused:
		// The batch's source and time apply if the row gives consent. Only the batch's time is used to detect a stale
		// row, because every file may have the same source.
		dated := Consent{Source: supplied.Source, At: cmp.Or(supplied.At, b.Consent.At)}
		if stale, err := e.isStaleConsent(ctx, c, withAnswers(dated, row.Preferences)); stale || err != nil {
			return current, err
		}
		supplied = cmp.Or(supplied, b.Consent)
	}
	return nextConsent(current, withAnswers(supplied, row.Preferences)), nil
}

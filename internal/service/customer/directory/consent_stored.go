package directory

import (
	"context"
	"fmt"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// answerReader reads the answers about marketing from a customer's stored values.
type answerReader func(*store.Customer) roster.Preferences

func answersIn(attributes ...Attribute) answerReader {
	questions := make([]roster.Question, len(attributes))
	for i, attribute := range attributes {
		questions[i] = roster.QuestionOf(attribute.Name)
	}
	return func(c *store.Customer) (preferences roster.Preferences) {
		values := c.Attributes.Items(slotsFor(attributes))
		for i, question := range questions {
			preferences.Record(question, values[attributes[i].Slot])
		}
		return preferences
	}
}

// applyAnswersToPage runs applyAnswers on the next page of customers, archived or not, and returns their numbers.
func (e *editor) applyAnswersToPage(ctx context.Context, after phone.Number, read answerReader) (numbers []phone.Number, err error) {
	for _, readPage := range []pageReader{store.CustomersAfter, store.ArchivedAfter} {
		if err := readPage(ctx, e.tx, e.merchant, after, pageSize, 0, func(c *store.Customer) { numbers = append(numbers, c.Phone) }); err != nil {
			return nil, err
		}
	}
	slices.Sort(numbers)
	numbers = numbers[:min(len(numbers), pageSize)]
	return numbers, e.applyAnswers(ctx, numbers, read)
}

// applyAnswers updates the consent of the sorted numbers from their stored answers. A stored yes counts only if no
// consent is recorded.
func (e *editor) applyAnswers(ctx context.Context, numbers []phone.Number, read answerReader) error {
	return e.updateConsents(ctx, numbers, func(c *store.Customer) {
		preferences := read(c)
		e.optOutIf(preferences.OptsOut, c.Phone)
		preferences.Agrees = preferences.Agrees && c.Consent.Status == ""
		e.setConsent(c, nextConsent(c.Consent.Consent, withAnswers(Consent{}, preferences)))
	})
}

// renaming applies an attribute's values as answers under a new name such as 是否退订. That happens before the name
// changes, so an interrupted rename can be repeated, and a completed one has missed no refusal.
type renaming struct {
	read answerReader
	// version is the change counter from before the first page.
	version int64
}

// applyRenamedAnswers applies every customer's value under an attribute's new name. It returns nil if that name gives
// the values no new meaning.
func (d *Directory) applyRenamedAnswers(ctx context.Context, merchant ident.Merchant, attribute Attribute, name string) (*renaming, error) {
	if q := roster.QuestionOf(name); q.Topic == "" || q.ReadsLike(roster.QuestionOf(attribute.Name)) {
		return nil, nil
	}
	attribute.Name = name
	version, err := store.Version(ctx, d.db, merchant)
	if err != nil {
		return nil, fmt.Errorf("read version: %w", err)
	}
	r := &renaming{read: answersIn(attribute), version: version}
	var after phone.Number
	for {
		var numbers []phone.Number
		err := d.edit(ctx, merchant, func(e *editor) error {
			known, _, err := findAttribute(ctx, e.tx, merchant, attribute.ID)
			if err != nil {
				return err
			}
			if err := e.checkNewName(ctx, known, attribute.ID, name); err != nil {
				return err
			}
			numbers, err = e.applyAnswersToPage(ctx, after, r.read)
			return err
		})
		if err != nil || len(numbers) < pageSize {
			return r, err
		}
		after = numbers[pageSize-1]
	}
}

// recheck applies, under the lock, the answers of the customers who were written since the first page.
func (r *renaming) recheck(ctx context.Context, e *editor) error {
	var numbers []phone.Number
	if err := e.eachWrittenSince(ctx, r.version, func(c *store.Customer) { numbers = append(numbers, c.Phone) }); err != nil {
		return err
	}
	slices.Sort(numbers)
	return e.applyAnswers(ctx, slices.Compact(numbers), r.read)
}

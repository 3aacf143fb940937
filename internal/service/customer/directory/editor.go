package directory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/optin"
	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// editor is the only way in which customers are written. It keeps their rows, the tags' members and counts, the consent
// histories and the change log consistent.
type editor struct {
	tx       *db.Tx
	merchant ident.Merchant
	version  int64
	now      time.Time

	rows    []store.Customer
	touched []ident.ID
	history []store.ConsentEntry
	event   consentEvent
	tags    map[string]*tagChanges // By field.Key.
	// tagCount is how many tags the merchant has. It is loaded when the first new tag is needed.
	tagCount int
}

type tagChanges struct {
	Tag
	joined, left []phone.Number
}

// editIn locks the merchant's customers in the caller's transaction, runs work, and writes its changes.
func (d *Directory) editIn(ctx context.Context, tx *db.Tx, merchant ident.Merchant, work func(*editor) error) error {
	_, err := d.editWithEvent(ctx, tx, merchant, work)
	return err
}

// editWithEvent is editIn that also returns the ID of the consent event, or 0, for the caller to deliver after the
// commit.
func (d *Directory) editWithEvent(ctx context.Context, tx *db.Tx, merchant ident.Merchant, work func(*editor) error) (event ident.ID, err error) {
	e := &editor{tx: tx, merchant: merchant, now: d.clock().UTC().Truncate(time.Millisecond), tags: map[string]*tagChanges{}}
	if e.version, err = store.NextVersion(ctx, tx, merchant); err != nil {
		return 0, fmt.Errorf("lock customers: %w", err)
	}
	if err := work(e); err != nil {
		return 0, err
	}
	if err := e.flush(ctx); err != nil {
		return 0, err
	}
	if err := store.AddChange(ctx, tx, merchant, e.version, e.touched); err != nil {
		return 0, fmt.Errorf("log change: %w", err)
	}
	return d.enqueueConsentEvent(ctx, e)
}

// flush writes the buffered rows, consent entries and tag members.
func (e *editor) flush(ctx context.Context) error {
	if err := store.PutCustomers(ctx, e.tx, e.merchant, e.rows); err != nil {
		return fmt.Errorf("write customers: %w", err)
	}
	if err := store.AddConsents(ctx, e.tx, e.merchant, e.history); err != nil {
		return fmt.Errorf("write consent history: %w", err)
	}
	e.rows, e.history = nil, nil
	for _, tag := range e.tags {
		if len(tag.joined)+len(tag.left) == 0 {
			continue
		}
		if err := store.UpdateTagMembers(ctx, e.tx, e.merchant, tag.Tag, tag.joined, tag.left); err != nil {
			return fmt.Errorf("write tag members: %w", err)
		}
		tag.joined, tag.left = nil, nil
	}
	return nil
}

// edit runs work in a transaction of its own.
func (d *Directory) edit(ctx context.Context, merchant ident.Merchant, work func(*editor) error) error {
	var event ident.ID
	err := d.db.Write(ctx, func(tx *db.Tx) (err error) {
		event, err = d.editWithEvent(ctx, tx, merchant, work)
		return err
	})
	if err != nil {
		return err
	}
	waitCtx, cancel := context.WithTimeout(ctx, deliveryTimeout)
	defer cancel()
	d.DeliverEvent(waitCtx, event)
	return nil
}

// put replaces before, whose ID is zero for a new customer, with after, and fills in after's ID, times and consent. It
// changes nothing if it returns a problem. Call it at most once for each customer.
func (e *editor) put(ctx context.Context, before store.Customer, after *store.Customer) error {
	if before.ID != 0 && before == *after {
		return nil
	}
	if len(after.Attributes) > MaxValueBytes {
		return errValuesTooLarge.New(MaxValueBytes).At("attributes")
	}
	if err := e.retag(ctx, after.Phone, before.Tags, after.Tags); err != nil {
		return err
	}
	after.UpdatedAt = e.now
	if before.ID == 0 {
		after.ID, after.CreatedAt = ident.New(), e.now
		e.event.Phones = append(e.event.Phones, after.Phone) // It may be on the blacklist already.
	}
	consent := after.Consent.Consent
	if before.Tags != after.Tags && consent.Status != optin.Refused {
		var preferences roster.Preferences
		had := before.Tags.Items(0)
		preferences.RecordTags(slices.DeleteFunc(after.Tags.Items(0), func(tag string) bool { return slices.Contains(had, tag) })...)
		consent = nextConsent(consent, withAnswers(Consent{}, preferences))
	}
	after.Consent = before.Consent
	e.setConsent(after, consent)
	e.rows = append(e.rows, *after)
	e.touched = append(e.touched, after.ID)
	return nil
}

// remove deletes a customer and their consent history. The delivery service then drops their consent, but keeps a
// refusal.
func (e *editor) remove(ctx context.Context, c store.Customer) error {
	e.event.Phones = append(e.event.Phones, c.Phone)
	if err := e.keepRefusal(ctx, c); err != nil {
		return err
	}
	if err := store.DeleteConsents(ctx, e.tx, e.merchant, c.Phone); err != nil {
		return fmt.Errorf("delete consent history: %w", err)
	}
	return e.deleteRow(ctx, c)
}

// deleteRow deletes a customer's row and tag memberships.
func (e *editor) deleteRow(ctx context.Context, c store.Customer) error {
	if err := e.retag(ctx, c.Phone, c.Tags, ""); err != nil {
		return err
	}
	e.touched = append(e.touched, c.ID)
	return store.DeleteCustomer(ctx, e.tx, e.merchant, c.Phone)
}

func (e *editor) retag(ctx context.Context, number phone.Number, before, after store.List) error {
	if before == after {
		return nil
	}
	had, has := before.Items(0), after.Items(0)
	for _, name := range slices.Concat(had, has) {
		joins, leaves := !slices.Contains(had, name), !slices.Contains(has, name)
		if !joins && !leaves {
			continue
		}
		tag, err := e.tag(ctx, name)
		switch {
		case err != nil:
			return err
		case joins:
			tag.joined = append(tag.joined, number)
		default:
			tag.left = append(tag.left, number)
		}
	}
	return nil
}

// withTags returns a customer's tags with some added, each in the spelling it first had.
func (e *editor) withTags(ctx context.Context, tags store.List, added []string) (store.List, error) {
	if len(added) == 0 {
		return tags, nil
	}
	names := tags.Items(0)
	for _, name := range added {
		tag, err := e.tag(ctx, name)
		if err != nil {
			return "", err
		}
		names = append(names, tag.Name)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if len(names) > MaxTagsPerCustomer {
		return "", errTooManyCustomerTags.New(MaxTagsPerCustomer).At(field.Tags)
	}
	return store.ListOf(names), nil
}

func withoutTags(tags store.List, removed []string) store.List {
	return store.ListOf(slices.DeleteFunc(tags.Items(0), func(name string) bool {
		return slices.ContainsFunc(removed, func(other string) bool { return field.Key(name) == field.Key(other) })
	}))
}

// tag returns the tag with a name. A new tag is stored only if it gains a member.
func (e *editor) tag(ctx context.Context, name string) (*tagChanges, error) {
	key := field.Key(name)
	if known := e.tags[key]; known != nil {
		return known, nil
	}
	tag, err := store.TagByName(ctx, e.tx, e.merchant, name)
	if errors.Is(err, db.ErrNoRows) {
		tag, err = e.newTag(ctx, name)
	}
	if err != nil {
		return nil, err
	}
	e.tags[key] = &tagChanges{Tag: tag}
	return e.tags[key], nil
}

func (e *editor) newTag(ctx context.Context, name string) (_ Tag, err error) {
	if e.tagCount == 0 {
		if e.tagCount, err = store.CountTags(ctx, e.tx, e.merchant); err != nil {
			return Tag{}, err
		}
	}
	if e.tagCount >= MaxTags {
		return Tag{}, errTooManyTags.New(name, MaxTags).At(field.Tags)
	}
	e.tagCount++
	return Tag{ID: ident.New(), Name: strings.TrimSpace(name)}, nil
}

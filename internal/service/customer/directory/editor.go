package directory

import (
	"context"
	"errors"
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

// editor is the one path by which customers are written. It keeps their rows, the tags' members and counts, their
// histories of consent and the record of changes in step.
type editor struct {
	tx       *db.Tx
	merchant ident.Merchant
	version  int64
	now      time.Time

	rows    []store.Customer
	touched []ident.ID
	history []store.ConsentEntry
	news    consentNews
	tags    map[string]*tagMoves // By field.Key.
	// tagCount is how many tags the merchant has, once a new one has made that worth asking.
	tagCount int
}

type tagMoves struct {
	Tag
	joined, left []phone.Number
}

// editIn gives work the merchant's customers to itself, and then writes what it did.
func (d *Directory) editIn(ctx context.Context, tx *db.Tx, merchant ident.Merchant, work func(*editor) error) error {
	_, err := d.editAndAnnounce(ctx, tx, merchant, work)
	return err
}

// editAndAnnounce is editIn for a caller that will pass on the event about consent, if there is one.
func (d *Directory) editAndAnnounce(ctx context.Context, tx *db.Tx, merchant ident.Merchant, work func(*editor) error) (event ident.ID, err error) {
	e := &editor{tx: tx, merchant: merchant, now: d.clock().UTC().Truncate(time.Millisecond), tags: map[string]*tagMoves{}}
	if e.version, err = store.NextVersion(ctx, tx, merchant); err != nil {
		return 0, err
	}
	if err := work(e); err != nil {
		return 0, err
	}
	if err := e.flush(ctx); err != nil {
		return 0, err
	}
	if err := store.AddChange(ctx, tx, merchant, e.version, e.touched); err != nil {
		return 0, err
	}
	return d.announce(ctx, e)
}

// flush writes the rows and the tags' members so far.
func (e *editor) flush(ctx context.Context) error {
	if err := store.PutCustomers(ctx, e.tx, e.merchant, e.rows); err != nil {
		return err
	}
	if err := store.AddConsents(ctx, e.tx, e.merchant, e.history); err != nil {
		return err
	}
	e.rows, e.history = nil, nil
	for _, tag := range e.tags {
		if len(tag.joined)+len(tag.left) == 0 {
			continue
		}
		if err := store.MoveMembers(ctx, e.tx, e.merchant, tag.Tag, tag.joined, tag.left); err != nil {
			return err
		}
		tag.joined, tag.left = nil, nil
	}
	return nil
}

// edit runs work in a transaction of its own.
func (d *Directory) edit(ctx context.Context, merchant ident.Merchant, work func(*editor) error) error {
	var event ident.ID
	err := d.db.Write(ctx, func(tx *db.Tx) (err error) {
		event, err = d.editAndAnnounce(ctx, tx, merchant, work)
		return err
	})
	if err == nil {
		brief, cancel := context.WithTimeout(ctx, passOnWait)
		defer cancel()
		d.DeliverEvent(brief, event)
	}
	return err
}

// put replaces before, which is zero for a new customer, with after, and completes after. It changes nothing if it
// returns a problem. Call it once for a customer.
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
	if after.UpdatedAt = e.now; before.ID == 0 {
		after.ID, after.CreatedAt = ident.New(), e.now
		e.news.Phones = append(e.news.Phones, after.Phone) // It may be on the blacklist already.
	}
	consent := after.Consent.Consent
	if before.Tags != after.Tags && consent.Status != optin.Refused {
		var wishes roster.Wishes
		had := before.Tags.Items(0)
		wishes.HearTags(slices.DeleteFunc(after.Tags.Items(0), func(tag string) bool { return slices.Contains(had, tag) })...)
		consent = follow(consent, withWishes(Consent{}, wishes))
	}
	after.Consent = before.Consent
	e.state(after, consent)
	e.rows, e.touched = append(e.rows, *after), append(e.touched, after.ID)
	return nil
}

// remove erases a customer with their history, and has the delivery service drop their consent, or keep their refusal.
func (e *editor) remove(ctx context.Context, c store.Customer) error {
	e.news.Phones = append(e.news.Phones, c.Phone)
	if err := e.keepRefusal(ctx, c); err != nil {
		return err
	}
	if err := store.DeleteConsents(ctx, e.tx, e.merchant, c.Phone); err != nil {
		return err
	}
	return e.unlist(ctx, c)
}

func (e *editor) unlist(ctx context.Context, c store.Customer) error {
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
	if names = slices.Compact(names); len(names) > MaxTagsPerCustomer {
		return "", errTooManyCustomerTags.New(MaxTagsPerCustomer).At(field.Tags)
	}
	return store.ListOf(names), nil
}

func withoutTags(tags store.List, removed []string) store.List {
	return store.ListOf(slices.DeleteFunc(tags.Items(0), func(name string) bool {
		return slices.ContainsFunc(removed, func(other string) bool { return field.Key(name) == field.Key(other) })
	}))
}

// tag finds a tag, or makes one that is stored if somebody joins it.
func (e *editor) tag(ctx context.Context, name string) (*tagMoves, error) {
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
	e.tags[key] = &tagMoves{Tag: tag}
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

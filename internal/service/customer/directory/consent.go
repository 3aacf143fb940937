package directory

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/optin"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// A caller's clock may be this far ahead.
const maxClockSkew = time.Hour

var errFuture = problem.Define(problem.Invalid, "consent_in_future", "consent cannot be given in the future", "授权时间不能晚于当前时间")

// CustomerConsent is whether a customer has agreed to marketing.
type CustomerConsent struct {
	Status   optin.Status `json:"status" enum:"given,refused,unrecorded" doc:"refused after a refusal, and while opted_out."`
	Source   string       `json:"source" doc:"That of the last yes or no. Empty if none was supplied."`
	At       *time.Time   `json:"at" doc:"That of the last yes or no. Null if none was supplied."`
	OptedOut bool         `json:"opted_out" doc:"The number is on the blacklist, and not merely as out of service."`
}

func presentConsent(s store.ConsentState) CustomerConsent {
	shown := CustomerConsent{Status: cmp.Or(s.Status, optin.Unrecorded), Source: s.Source, At: optin.TimeOrNil(s.At), OptedOut: s.OptedOut}
	if s.OptedOut {
		shown.Status = optin.Refused
	}
	return shown
}

// Consents returns a page of a customer's history, newest first. The customer may be archived.
func (d *Directory) Consents(ctx context.Context, merchant ident.Merchant, id ident.ID, request page.Request) (page.Of[optin.ConsentEntry], error) {
	return page.Read(request, 0, func(e optin.ConsentEntry) ident.ID { return e.ID }, func(before ident.ID, _ int) ([]optin.ConsentEntry, error) {
		number, err := store.PhoneOf(ctx, d.db, merchant, id)
		if err != nil {
			return nil, db.OrElse(err, errNoCustomer.New())
		}
		history, err := d.ConsentsOf(ctx, merchant, number)
		return slices.DeleteFunc(history, func(e optin.ConsentEntry) bool { return before != 0 && e.ID >= before }), err
	})
}

// ConsentsOf returns a number's whole history, newest first. It is empty if the number is not a customer's.
func (d *Directory) ConsentsOf(ctx context.Context, merchant ident.Merchant, number phone.Number) ([]optin.ConsentEntry, error) {
	return store.Consents(ctx, d.db, merchant, number)
}

// CheckConsent returns a problem if a consent's source is invalid or its time is in the future.
func CheckConsent(consent Consent, now time.Time) *problem.Problem {
	if invalid := checkText(consent.Source, MaxConsentSourceLength); invalid != nil {
		return invalid.At("consent.source")
	}
	if consent.At.After(now.Add(maxClockSkew)) {
		return errFuture.New().At("consent.at")
	}
	return nil
}

func asStored(c Consent) Consent {
	c.Source = strings.TrimSpace(c.Source)
	c.At = c.At.UTC().Truncate(time.Millisecond)
	return c
}

// nextConsent returns the consent in force after another is supplied. The result is always one of the two, never a
// mixture. A source or a time without a status counts as consent given, but does not override a refusal.
func nextConsent(current, supplied Consent) Consent {
	supplied = asStored(supplied)
	if supplied.Status == "" && (supplied == Consent{} || current.Status == optin.Refused) {
		return current
	}
	supplied.Status = cmp.Or(supplied.Status, optin.Given)
	sameSource := supplied.Source == "" || supplied.Source == current.Source
	sameTime := supplied.At.IsZero() || supplied.At.Equal(current.At)
	if supplied.Status == current.Status && sameSource && sameTime {
		return current
	}
	return supplied
}

// withAnswers sets a consent's status from the customer's answers. A refusal wins, and does not inherit the source or
// the time of the consent.
func withAnswers(consent Consent, preferences roster.Preferences) Consent {
	if preferences.Refuses {
		quote := []rune(preferences.Quote)
		return Consent{Status: optin.Refused, Source: string(quote[:min(len(quote), MaxConsentSourceLength)])}
	}
	if preferences.Agrees {
		consent.Status = cmp.Or(consent.Status, optin.Given)
	}
	return consent
}

// changeConsent applies what a change says about consent, in its Consent or in an attribute such as 是否退订.
func (e *editor) changeConsent(ctx context.Context, c *store.Customer, change Change) error {
	if invalid := CheckConsent(change.Consent, e.now); invalid != nil {
		return invalid
	}
	var preferences roster.Preferences
	for _, name := range slices.Sorted(maps.Keys(change.Attributes)) {
		preferences.Record(roster.QuestionOf(name), change.Attributes[name].Text)
	}
	e.optOutIf(preferences.OptsOut, c.Phone)
	supplied := withAnswers(asStored(change.Consent), preferences)
	// A source or a time that differs from the stored one implies consent. An unchanged one does not, because a client
	// may just be sending a stored refusal back without its status.
	if supplied != (Consent{}) && (supplied.Source != c.Consent.Source || !supplied.At.IsZero() && !supplied.At.Equal(c.Consent.At)) {
		supplied.Status = cmp.Or(supplied.Status, optin.Given)
	}
	stale, err := e.isStaleConsent(ctx, c, supplied)
	if err != nil || stale {
		return err
	}
	c.Consent.Consent = nextConsent(c.Consent.Consent, supplied)
	return nil
}

// isStaleConsent reports whether a consent supplied after a refusal is an old one, as when a file or a syncing program
// sends its records again. It is stale if it is dated no later than a refusal, or repeats an entry of the history. A
// consent with neither a source nor a time counts as new.
func (e *editor) isStaleConsent(ctx context.Context, c *store.Customer, given Consent) (bool, error) {
	given = asStored(given)
	if c.Consent.Status != optin.Refused || given.Status != optin.Given || given.Source == "" && given.At.IsZero() {
		return false, nil
	}
	history, err := store.Consents(ctx, e.tx, e.merchant, c.Phone)
	return slices.ContainsFunc(history, func(entry optin.ConsentEntry) bool {
		if isRefusal(entry) {
			return !given.At.IsZero() && !given.At.After(*cmp.Or(entry.At, &entry.RecordedAt))
		}
		return entry.Kind == optin.Stated && entry.Source == given.Source && (given.At.IsZero() || entry.At != nil && entry.At.Equal(given.At))
	}), err
}

func isRefusal(entry optin.ConsentEntry) bool {
	return entry.Kind == optin.Stated && entry.Status == optin.Refused
}

// RecordRefusals applies, in the caller's transaction, the refusals of up to a few thousand people whose rows were
// rejected. It returns an event for DeliverEvent.
func (d *Directory) RecordRefusals(ctx context.Context, tx *db.Tx, merchant ident.Merchant, preferences map[phone.Number]roster.Preferences) (ident.ID, error) {
	if len(preferences) == 0 {
		return 0, nil
	}
	return d.editWithEvent(ctx, tx, merchant, func(e *editor) error {
		numbers := slices.Sorted(maps.Keys(preferences))
		for _, number := range numbers {
			e.optOutIf(preferences[number].OptsOut, number)
		}
		return e.updateConsents(ctx, numbers, func(c *store.Customer) {
			if preferences[c.Phone].Refuses {
				e.setConsent(c, nextConsent(c.Consent.Consent, withAnswers(Consent{}, preferences[c.Phone])))
			}
		})
	})
}

// setConsent sets a customer's consent and, if that is a change, adds it to the history and the pending event.
func (e *editor) setConsent(c *store.Customer, consent Consent) {
	if consent != c.Consent.Consent {
		c.Consent.Consent = consent
		e.appendHistory(c, optin.Stated, consent)
		e.event.Phones = append(e.event.Phones, c.Phone)
	}
}

func (e *editor) appendHistory(c *store.Customer, kind optin.Kind, consent Consent) {
	c.Consent.Newest = max(ident.New(), c.Consent.Newest+1, c.ID+1) // Another node's clock may be ahead.
	e.history = append(e.history, store.ConsentEntry{Phone: c.Phone, ID: c.Consent.Newest, Kind: kind, Consent: consent, RecordedAt: e.now})
}

func (e *editor) optOutIf(asked bool, number phone.Number) {
	if asked {
		e.event.OptOuts = append(e.event.OptOuts, number)
	}
}

// updateConsents applies change to the customers of the sorted numbers, archived or not. It is only for changes of
// consent, which do not count as activity, so archived customers stay archived.
func (e *editor) updateConsents(ctx context.Context, numbers []phone.Number, change func(*store.Customer)) error {
	var archived []store.Customer
	into := func(changed *[]store.Customer) func(int, *store.Customer) {
		return func(_ int, before *store.Customer) {
			after := *before
			change(&after)
			if after != *before {
				*changed = append(*changed, after)
			}
		}
	}
	if err := store.CustomersByPhone(ctx, e.tx, e.merchant, numbers, store.AllParts, into(&e.rows)); err != nil {
		return fmt.Errorf("read customers: %w", err)
	}
	if err := store.ArchivedByPhone(ctx, e.tx, e.merchant, numbers, store.AllParts, into(&archived)); err != nil {
		return fmt.Errorf("read archived customers: %w", err)
	}
	return store.PutArchived(ctx, e.tx, e.merchant, archived)
}

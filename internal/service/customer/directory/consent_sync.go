package directory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/optin"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

const (
	consentChanged outbox.Topic[consentEvent] = "customer.consent_changed.v1"
	// deliveryTimeout is how long a request waits for the delivery service before it leaves the event to the outbox.
	deliveryTimeout = 2 * time.Second
)

// consentEvent lists the numbers whose customers were created, were erased or changed their consent, and the numbers to
// blacklist.
type consentEvent struct {
	Merchant ident.Merchant `json:"merchant"`
	Phones   []phone.Number `json:"phones"`
	OptOuts  []phone.Number `json:"opt_outs,omitempty"`
	// Erased holds the refusals of the erased customers.
	Erased []optin.ErasedRefusal `json:"erased,omitempty"`
}

// SyncConsentFunc sends the consent of some numbers to the delivery service, and returns the opt-outs and refusals that
// it has stored for them.
type SyncConsentFunc = func(context.Context, ident.Merchant, []optin.Update) (optin.UpdateResult, error)

// SetConsentSync sets the function that receives every change of consent. Call it before any other method.
func (d *Directory) SetConsentSync(sendConsent SyncConsentFunc) {
	d.sendConsent = sendConsent
	consentChanged.Handle(d.outbox, d.syncConsent)
}

// DeliverEvent delivers an event to the delivery service now, and reports whether that succeeded. If not, the outbox
// retries.
func (d *Directory) DeliverEvent(ctx context.Context, event ident.ID) bool {
	return event == 0 || d.outbox.Deliver(ctx, event)
}

// SyncOptOuts updates the customers of up to a few thousand numbers that joined or left the blacklist. It is safe to
// repeat.
func (d *Directory) SyncOptOuts(ctx context.Context, merchant ident.Merchant, numbers []phone.Number) error {
	return d.syncConsent(ctx, consentEvent{Merchant: merchant, Phones: numbers})
}

// enqueueConsentEvent adds an editor's event to the outbox and returns its ID, or 0 if there is nothing to send.
func (d *Directory) enqueueConsentEvent(ctx context.Context, e *editor) (ident.ID, error) {
	e.event.Merchant = e.merchant
	if d.sendConsent == nil || len(e.event.Phones)+len(e.event.OptOuts) == 0 {
		return 0, nil
	}
	return consentChanged.Put(ctx, d.outbox, e.tx, e.event)
}

// consentSnapshot is a customer's consent as it was read. It is zero for a number that is not a customer's.
type consentSnapshot struct {
	customer ident.ID
	store.ConsentState
}

// syncConsent makes this service and the delivery service agree about some numbers. It sends their current state, and
// repeats if that changed meanwhile, so events may arrive in any order.
func (d *Directory) syncConsent(ctx context.Context, event consentEvent) error {
	numbers := slices.Compact(slices.Sorted(slices.Values(slices.Concat(event.Phones, event.OptOuts))))
	toBlock := slices.Sorted(slices.Values(event.OptOuts))
	var (
		sent        []consentSnapshot
		sentVersion int64
		restored    map[phone.Number]ident.ID
	)
	for {
		version, err := store.Version(ctx, d.db, event.Merchant)
		if err != nil {
			return fmt.Errorf("read version: %w", err)
		}
		if sent != nil && version == sentVersion { // Nothing was written, so an import need not read its customers again.
			return nil
		}
		read, err := d.readConsents(ctx, event.Merchant, numbers)
		if err != nil {
			return fmt.Errorf("read consents: %w", err)
		}
		if slices.Equal(read, sent) && len(restored) == 0 {
			return nil
		}
		updates := make([]optin.Update, len(numbers))
		for i, s := range read {
			updates[i] = optin.Update{
				Phone: numbers[i], Customer: s.customer != 0, Status: cmp.Or(s.Status, optin.Unrecorded), Revision: cmp.Or(s.Newest, s.customer),
				Restored: restored[numbers[i]],
			}
			_, updates[i].OptOut = slices.BinarySearch(toBlock, numbers[i])
		}
		for _, refusal := range event.Erased {
			i, _ := slices.BinarySearch(numbers, refusal.Phone)
			updates[i].Erased = &refusal
		}
		kept, err := d.sendConsent(ctx, event.Merchant, updates)
		if err != nil {
			return fmt.Errorf("send consents: %w", err)
		}
		if err := d.recordOptOuts(ctx, event.Merchant, numbers, read, kept.OptOuts); err != nil {
			return fmt.Errorf("record opt-outs: %w", err)
		}
		if restored, err = d.restoreRefusals(ctx, event.Merchant, kept.Refusals); err != nil {
			return fmt.Errorf("restore refusals: %w", err)
		}
		sent, sentVersion = read, version
		toBlock, event.Erased = nil, nil // These are sent only once.
	}
}

func (d *Directory) readConsents(ctx context.Context, merchant ident.Merchant, numbers []phone.Number) ([]consentSnapshot, error) {
	const parts = store.WithID | store.WithConsent
	found := make([]consentSnapshot, len(numbers))
	keep := func(i int, c *store.Customer) { found[i] = consentSnapshot{c.ID, c.Consent} }
	return found, d.db.Snapshot(ctx, func(q db.Querier) error {
		if err := store.CustomersByPhone(ctx, q, merchant, numbers, parts, keep); err != nil {
			return err
		}
		return store.ArchivedByPhone(ctx, q, merchant, numbers, parts, keep)
	})
}

// recordOptOuts sets each customer's OptedOut from optOuts. It skips customers who changed since they were read,
// because optOuts may be out of date for them.
func (d *Directory) recordOptOuts(ctx context.Context, merchant ident.Merchant, numbers []phone.Number, read []consentSnapshot, optOuts []optin.OptOut) error {
	listed := make(map[phone.Number]optin.OptOut, len(optOuts))
	for _, o := range optOuts {
		listed[o.Phone] = o
	}
	var differing []phone.Number
	asRead := map[phone.Number]consentSnapshot{}
	for i, s := range read {
		if _, optedOut := listed[numbers[i]]; s.customer != 0 && optedOut != s.OptedOut {
			differing = append(differing, numbers[i])
			asRead[numbers[i]] = s
		}
	}
	if len(differing) == 0 {
		return nil
	}
	return d.edit(ctx, merchant, func(e *editor) error {
		return e.updateConsents(ctx, differing, func(c *store.Customer) {
			if asRead[c.Phone] != (consentSnapshot{c.ID, c.Consent}) {
				return
			}
			c.Consent.OptedOut = !c.Consent.OptedOut
			if c.Consent.OptedOut {
				e.appendHistory(c, optin.OptedOut, Consent{Status: optin.Refused, Source: listed[c.Phone].Source, At: listed[c.Phone].At})
			} else {
				e.appendHistory(c, optin.Lifted, Consent{Status: cmp.Or(c.Consent.Status, optin.Unrecorded)})
			}
		})
	})
}

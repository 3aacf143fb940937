package directory

import (
	"cmp"
	"context"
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
	consentChanged outbox.Topic[consentNews] = "customer.consent_changed.v1"
	// How long a request waits for the delivery service, before it leaves the rest to the outbox.
	passOnWait = 2 * time.Second
)

// consentNews names the numbers whose customers were made, were erased or changed their consent, and those to blacklist.
type consentNews struct {
	Merchant ident.Merchant `json:"merchant"`
	Phones   []phone.Number `json:"phones"`
	OptOuts  []phone.Number `json:"opt_outs,omitempty"`
	// Erased has the refusals of those who were erased.
	Erased []optin.ErasedRefusal `json:"erased,omitempty"`
}

// SyncConsentFunc gives the delivery service some numbers' consent, and returns what that keeps of them.
type SyncConsentFunc = func(context.Context, ident.Merchant, []optin.Update) (optin.UpdateResult, error)

// SetConsentSync has every change of consent passed on to tell. Call it before any other method.
func (d *Directory) SetConsentSync(tell SyncConsentFunc) {
	d.tell = tell
	consentChanged.Handle(d.outbox, d.align)
}

// DeliverEvent hands an event to the delivery service now, and reports whether it is there. If not, the outbox keeps trying.
func (d *Directory) DeliverEvent(ctx context.Context, event ident.ID) bool {
	return event == 0 || d.outbox.Deliver(ctx, event)
}

// SyncOptOuts records the opt-outs that up to a few thousand numbers have gained or lost. It is safe to repeat.
func (d *Directory) SyncOptOuts(ctx context.Context, merchant ident.Merchant, numbers []phone.Number) error {
	return d.align(ctx, consentNews{Merchant: merchant, Phones: numbers})
}

func (d *Directory) announce(ctx context.Context, e *editor) (ident.ID, error) {
	if e.news.Merchant = e.merchant; d.tell == nil || len(e.news.Phones)+len(e.news.OptOuts) == 0 {
		return 0, nil
	}
	return consentChanged.Put(ctx, d.outbox, e.tx, e.news)
}

// standing is zero for a number that is no customer's.
type standing struct {
	customer ident.ID
	store.ConsentState
}

// align makes both services agree about some numbers. It goes by how they stand, and again if that changed meanwhile,
// since events come in any order.
func (d *Directory) align(ctx context.Context, news consentNews) error {
	numbers := slices.Compact(slices.Sorted(slices.Values(slices.Concat(news.Phones, news.OptOuts))))
	toBlock := slices.Sorted(slices.Values(news.OptOuts))
	var (
		told        []standing
		toldVersion int64
		restored    map[phone.Number]ident.ID
	)
	for ; ; toBlock, news.Erased = nil, nil {
		version, err := store.Version(ctx, d.db, news.Merchant)
		if err != nil || told != nil && version == toldVersion { // That spares an import a second reading.
			return err
		}
		read, err := d.standings(ctx, news.Merchant, numbers)
		if err != nil || slices.Equal(read, told) && len(restored) == 0 {
			return err
		}
		updates := make([]optin.Update, len(numbers))
		for i, s := range read {
			updates[i] = optin.Update{
				Phone: numbers[i], Customer: s.customer != 0, Status: cmp.Or(s.Status, optin.Unrecorded), Revision: cmp.Or(s.Newest, s.customer),
				Restored: restored[numbers[i]],
			}
			_, updates[i].OptOut = slices.BinarySearch(toBlock, numbers[i])
		}
		for _, refusal := range news.Erased {
			i, _ := slices.BinarySearch(numbers, refusal.Phone)
			updates[i].Erased = &refusal
		}
		kept, err := d.tell(ctx, news.Merchant, updates)
		if err != nil {
			return err
		}
		if err := d.recordOptOuts(ctx, news.Merchant, numbers, read, kept.OptOuts); err != nil {
			return err
		}
		if restored, err = d.restoreRefusals(ctx, news.Merchant, kept.Refusals); err != nil {
			return err
		}
		told, toldVersion = read, version
	}
}

func (d *Directory) standings(ctx context.Context, merchant ident.Merchant, numbers []phone.Number) ([]standing, error) {
	const parts = store.WithID | store.WithConsent
	found := make([]standing, len(numbers))
	keep := func(i int, c *store.Customer) { found[i] = standing{c.ID, c.Consent} }
	return found, d.db.Snapshot(ctx, func(q db.Querier) error {
		if err := store.CustomersByPhone(ctx, q, merchant, numbers, parts, keep); err != nil {
			return err
		}
		return store.ArchivedByPhone(ctx, q, merchant, numbers, parts, keep)
	})
}

// recordOptOuts passes over a customer who has changed since they were read, for whom optOuts may be out of date.
func (d *Directory) recordOptOuts(ctx context.Context, merchant ident.Merchant, numbers []phone.Number, read []standing, optOuts []optin.OptOut) error {
	listed := make(map[phone.Number]optin.OptOut, len(optOuts))
	for _, o := range optOuts {
		listed[o.Phone] = o
	}
	var differing []phone.Number
	asRead := map[phone.Number]standing{}
	for i, s := range read {
		if _, optedOut := listed[numbers[i]]; s.customer != 0 && optedOut != s.OptedOut {
			differing, asRead[numbers[i]] = append(differing, numbers[i]), s
		}
	}
	if len(differing) == 0 {
		return nil
	}
	return d.edit(ctx, merchant, func(e *editor) error {
		return e.restate(ctx, differing, func(c *store.Customer) {
			if asRead[c.Phone] != (standing{c.ID, c.Consent}) {
				return
			}
			if c.Consent.OptedOut = !c.Consent.OptedOut; c.Consent.OptedOut {
				e.record(c, optin.OptedOut, Consent{Status: optin.Refused, Source: listed[c.Phone].Source, At: listed[c.Phone].At})
			} else {
				e.record(c, optin.Lifted, Consent{Status: cmp.Or(c.Consent.Status, optin.Unrecorded)})
			}
		})
	})
}

package ledger

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// BlacklistChanged is the event that makes the customer service record opt-outs, and their removal.
const BlacklistChanged outbox.Topic[ChangedNumbers] = "blacklist.changed.v1"

// blacklistEventTimeout is how long a request waits for the customer service. The blacklist applies without it.
const blacklistEventTimeout = time.Second

// ChangedNumbers is the payload of BlacklistChanged.
type ChangedNumbers struct {
	Merchant ident.Merchant `json:"merchant"`
	Phones   []phone.Number `json:"phones"`
}

// WriteBlacklist is WriteAll for a request that changes the blacklist. It ends with Tx.DeliverBlacklistChanges.
func (l *Ledger) WriteBlacklist(ctx context.Context, merchants []ident.Merchant, work func(*Tx) error) error {
	var written *Tx
	err := l.WriteSteps(ctx, merchants, true, Steps{Write: func(tx *Tx) error {
		written = tx
		return work(tx)
	}})
	if err != nil {
		return err
	}
	written.DeliverBlacklistChanges(ctx)
	return nil
}

// DeliverBlacklistChanges tries to deliver a committed transaction's BlacklistChanged events at once, so that the
// customers show their opt-outs when the request is answered.
func (tx *Tx) DeliverBlacklistChanges(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, blacklistEventTimeout)
	defer cancel()
	for _, event := range tx.blacklistEvents {
		tx.ledger.Outbox.Deliver(ctx, event)
	}
}

// Blacklisted returns the blacklist entries of some numbers, including those of which an erasure has left only a
// digest.
func (l *Ledger) Blacklisted(ctx context.Context, q db.Querier, merchant ident.Merchant, phones []string) (map[phone.Number]store.BlacklistEntry, error) {
	stored, err := store.BlacklistOf(ctx, q, merchant, phones)
	if err != nil {
		return nil, fmt.Errorf("read blacklist: %w", err)
	}
	entries := make(map[phone.Number]store.BlacklistEntry, len(stored))
	for _, e := range stored {
		entries[e.Phone] = e
	}
	erased, err := l.erasedOptOuts(ctx, q, merchant, len(phones), func(i int) string { return phones[i] })
	if err != nil {
		return nil, fmt.Errorf("read erased opt-outs: %w", err)
	}
	for i, scope := range erased {
		number := phone.Number(phones[i])
		entries[number] = mergeEntries(entries[number], store.BlacklistEntry{Phone: number, Scope: scope, Source: store.FromErased, CreatedAt: l.Now()})
	}
	return entries, nil
}

// mergeEntries returns a number's entry after another is added. The result blocks all that either entry blocks, and
// remains the record of the first opt-out. An opt-out replaces a dead number's entry, since that entry expires. The
// basis is cleared if a second opt-out has a different one, so that RevertOptOuts leaves the entry alone.
func mergeEntries(present, added store.BlacklistEntry) store.BlacklistEntry {
	merged := present
	if present.Phone == "" || !present.IsOptOut() && added.IsOptOut() {
		merged = added
	} else if merged.Source == store.FromMerchant && added.Source == store.FromMerchant {
		merged.Reason = cmp.Or(present.Reason, added.Reason)
	}
	if present.IsOptOut() && added.IsOptOut() && added.Basis != present.Basis {
		merged.Basis = ""
	}
	if present.Scope == policy.BlockAll || added.Scope == policy.BlockAll {
		merged.Scope = policy.BlockAll
	}
	return merged
}

// BlacklistChange is a number's entry before and after an addition. Before is zero if the number had no entry.
type BlacklistChange struct{ Before, After store.BlacklistEntry }

func (c BlacklistChange) isNewOptOut() bool { return c.After.IsOptOut() && !c.Before.IsOptOut() }

// Block adds entries to a locked merchant's blacklist, and returns the change that each made. It never narrows an
// existing entry. It publishes BlacklistChanged for the numbers that have newly opted out.
func (tx *Tx) Block(ctx context.Context, merchant ident.Merchant, additions ...store.BlacklistEntry) ([]BlacklistChange, error) {
	changes, err := tx.BlockWithoutEvent(ctx, merchant, additions...)
	if err != nil {
		return nil, err
	}
	return changes, tx.publishBlacklistChange(ctx, merchant, newOptOuts(changes))
}

// BlockWithoutEvent is Block for changes that come from the customer service, which needs no event about them.
func (tx *Tx) BlockWithoutEvent(ctx context.Context, merchant ident.Merchant, additions ...store.BlacklistEntry) ([]BlacklistChange, error) {
	if len(additions) == 0 {
		return nil, nil
	}
	phones := xslices.Map(additions, func(e store.BlacklistEntry) string { return string(e.Phone) })
	entries, err := tx.ledger.Blacklisted(ctx, tx.SQL, merchant, phones)
	if err != nil {
		return nil, err
	}
	changes := make([]BlacklistChange, len(additions))
	for i, added := range additions {
		changes[i] = BlacklistChange{Before: entries[added.Phone], After: mergeEntries(entries[added.Phone], added)}
		entries[added.Phone] = changes[i].After
	}
	merged := xslices.Map(changes, func(c BlacklistChange) store.BlacklistEntry { return c.After })
	if err := store.Block(ctx, tx.SQL, merchant, merged...); err != nil {
		return nil, fmt.Errorf("save blacklist entries: %w", err)
	}
	optedOut := xslices.Map(newOptOuts(changes), func(n phone.Number) string { return string(n) })
	if err := store.ClearUnclear(ctx, tx.SQL, merchant, optedOut); err != nil {
		return nil, fmt.Errorf("clear unclear replies: %w", err)
	}
	return changes, nil
}

func newOptOuts(changes []BlacklistChange) (numbers []phone.Number) {
	for _, o := range changes {
		if o.isNewOptOut() {
			numbers = append(numbers, o.After.Phone)
		}
	}
	return numbers
}

// Unblock takes a number off a locked merchant's blacklist, and reports whether it was there.
func (tx *Tx) Unblock(ctx context.Context, merchant ident.Merchant, number phone.Number) (bool, error) {
	found, err := store.Unblock(ctx, tx.SQL, merchant, number, tx.ledger.Digest(merchant, string(number)))
	if err != nil || !found {
		return false, err
	}
	return true, tx.publishBlacklistChange(ctx, merchant, []phone.Number{number})
}

func (tx *Tx) publishBlacklistChange(ctx context.Context, merchant ident.Merchant, numbers []phone.Number) error {
	if len(numbers) == 0 {
		return nil
	}
	event, err := BlacklistChanged.Put(ctx, tx.ledger.Outbox, tx.SQL, ChangedNumbers{Merchant: merchant, Phones: numbers})
	tx.blacklistEvents = append(tx.blacklistEvents, event)
	return err
}

package ledger

import (
	"cmp"
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// BlacklistChanged is the event that has the customer service record opt-outs, and their lifting.
const BlacklistChanged outbox.Topic[ChangedNumbers] = "blacklist.changed.v1"

// How long a request waits for the customer service. The blacklist is in force without it.
const blacklistEventTimeout = time.Second

// ChangedNumbers is the payload of BlacklistChanged.
type ChangedNumbers struct {
	Merchant ident.Merchant `json:"merchant"`
	Phones   []phone.Number `json:"phones"`
}

// WriteBlacklist is WriteAll for a request, after which its customers show their opt-outs.
func (l *Ledger) WriteBlacklist(ctx context.Context, merchants []ident.Merchant, work func(*Tx) error) error {
	var written *Tx
	err := l.WriteAll(ctx, merchants, func(tx *Tx) error {
		written = tx
		return work(tx)
	})
	if err != nil {
		return err
	}
	brief, cancel := context.WithTimeout(ctx, blacklistEventTimeout)
	defer cancel()
	for _, event := range written.blacklistEvents {
		l.Outbox.Deliver(brief, event)
	}
	return nil
}

// Blacklisted returns the entries of some numbers, also where an erasure has left only a digest.
func (l *Ledger) Blacklisted(ctx context.Context, q db.Querier, merchant ident.Merchant, phones []string) (map[phone.Number]store.BlacklistEntry, error) {
	stored, err := store.BlacklistOf(ctx, q, merchant, phones)
	if err != nil {
		return nil, err
	}
	entries := make(map[phone.Number]store.BlacklistEntry, len(stored))
	for _, e := range stored {
		entries[e.Phone] = e
	}
	erased, err := l.erasedOptOuts(ctx, q, merchant, len(phones), func(i int) string { return phones[i] })
	for i, scope := range erased {
		number := phone.Number(phones[i])
		entries[number] = mergeEntries(entries[number], store.BlacklistEntry{Phone: number, Scope: scope, Source: store.FromErased, CreatedAt: l.Now()})
	}
	return entries, err
}

// erasedOptOuts returns, by index, the scopes of those of some recipients whose blacklisted customer was erased.
func (l *Ledger) erasedOptOuts(ctx context.Context, q db.Querier, merchant ident.Merchant, count int, recipient func(int) string) (map[int]policy.Scope, error) {
	if some, err := store.HasErasedOptOuts(ctx, q, merchant); err != nil || !some {
		return nil, err
	}
	digests := make([][]byte, count)
	for i := range digests {
		digests[i] = l.Digest(merchant, recipient(i))
	}
	entries, err := store.ErasedOptOuts(ctx, q, merchant, digests)
	scopes := make(map[string]policy.Scope, len(entries))
	for _, entry := range entries {
		scopes[string(entry.Digest)] = entry.Scope
	}
	found := map[int]policy.Scope{}
	for i, digest := range digests {
		if scope, erased := scopes[string(digest)]; erased {
			found[i] = scope
		}
	}
	return found, err
}

// mergeEntries returns a number's entry once another is added. It blocks all that either does, and stays the record of the
// first opt-out. A dead number's entry gives way, since that one ends.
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

// BlacklistChange is a number's entry before an addition, which is zero if it had none, and after.
type BlacklistChange struct{ Before, After store.BlacklistEntry }

// Block adds to a locked merchant's blacklist, and never narrows an entry. It answers for each addition.
func (tx *Tx) Block(ctx context.Context, merchant ident.Merchant, additions ...store.BlacklistEntry) ([]BlacklistChange, error) {
	changes, err := tx.BlockWithoutEvent(ctx, merchant, additions...)
	if err != nil {
		return nil, err
	}
	return changes, tx.publishBlacklistChange(ctx, merchant, newOptOuts(changes))
}

// BlockWithoutEvent is Block for the customer service itself, which needs no event.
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
	if err := store.Block(ctx, tx.SQL, merchant, xslices.Map(changes, func(o BlacklistChange) store.BlacklistEntry { return o.After })...); err != nil {
		return nil, err
	}
	return changes, store.ClearUnclear(ctx, tx.SQL, merchant, xslices.Map(newOptOuts(changes), func(n phone.Number) string { return string(n) }))
}

func newOptOuts(changes []BlacklistChange) (numbers []phone.Number) {
	for _, o := range changes {
		if o.After.IsOptOut() && !o.Before.IsOptOut() {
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

// OptOut stops a locked merchant's marketing to a number. It counts and announces the number only as it enters the
// blacklist, since people and gateways both repeat themselves.
func (tx *Tx) OptOut(ctx context.Context, merchant ident.Merchant, number phone.Number, source, reason string) error {
	return tx.optOut(ctx, merchant, store.BlacklistEntry{Phone: number, Reason: reason, Source: source})
}

func (tx *Tx) optOut(ctx context.Context, merchant ident.Merchant, e store.BlacklistEntry) error {
	e.Scope, e.Reason, e.CreatedAt = policy.BlockMarketing, provider.Clip(e.Reason, provider.LongestCode), tx.Now
	changes, err := tx.Block(ctx, merchant, e)
	if err != nil || len(newOptOuts(changes)) == 0 {
		return err
	}
	tx.PublishEvent(merchant, messaging.OptedOut, string(e.Phone), changes[0].After)
	return store.CountOptOut(ctx, tx.SQL, merchant, tx.Now)
}

// HasOptedOut reports whether a number is on the blacklist, and not merely as dead.
func (tx *Tx) HasOptedOut(ctx context.Context, merchant ident.Merchant, number phone.Number) (bool, error) {
	entries, err := tx.ledger.Blacklisted(ctx, tx.SQL, merchant, []string{string(number)})
	return entries[number].IsOptOut(), err
}

package ledger

import (
	"context"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/optin"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// ReadBatchChecks reads what the checks need to know of a batch.
func ReadBatchChecks(ctx context.Context, q db.Querier, b *store.Batch, account *store.Account, now time.Time) (*policy.Batch, error) {
	holds, err := store.Holds(ctx, q, b)
	facts := &policy.Batch{
		Now: now.In(Zone(b.Timezone)), State: b.State, Campaign: b.Campaign != 0 || b.Test, Kind: b.Version.Kind, ExpiresAt: b.ExpiresAt,
		Holds: holds, Settings: account.Settings, Test: b.Test, Staff: b.Staff, Promotional: b.Promotional,
		OffersOptOut: b.Version.Wording().Promise() != "",
	}
	if b.Metered() {
		account.Quota = account.Quota.On(facts.Now)
		facts.Quota = account.Quota
	}
	return facts, err
}

func (b *Batch) localNow() time.Time { return b.Tx.Now.In(Zone(b.Timezone)) }

// zones remembers what time.LoadLocation would read from disk for every claim.
var zones sync.Map

// Zone returns a merchant's zone, whose name was checked when the merchant was made.
func Zone(name string) *time.Location {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location)
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return time.UTC
	}
	zones.Store(name, zone)
	return zone
}

// Candidates returns up to limit messages that are next in line, with all that the checks need. They come from the
// retries due by a time or, if that is zero, from those never claimed.
func (b *Batch) Candidates(ctx context.Context, retriesDueBy time.Time, limit int) (found []store.Candidate, err error) {
	if err := b.Flush(ctx); err != nil {
		return nil, err
	}
	if !retriesDueBy.IsZero() {
		found, err = store.RetryCandidates(ctx, b.Tx.SQL, b.Batch, retriesDueBy, limit)
	} else if b.NextSeq <= b.LastSeq {
		found, err = store.FreshCandidates(ctx, b.Tx.SQL, b.Batch, limit)
	}
	if err != nil || len(found) == 0 {
		return nil, err
	}
	for i := range found {
		found[i].Checks.Erased = found[i].Recipient == ""
		found[i].Checks.Expired = !found[i].ExpiresAt.IsZero() && !b.Tx.Now.Before(found[i].ExpiresAt)
	}
	return found, b.Tx.ledger.addErasedChecks(ctx, b.Tx.SQL, b.Merchant, found)
}

// ReadRecipientChecks gives messages that are not in the ledger what Candidates would. Each must have its own recipient.
func (l *Ledger) ReadRecipientChecks(ctx context.Context, merchant ident.Merchant, candidates []store.Candidate) error {
	if err := store.ReadRecipientChecks(ctx, l.DB, merchant, candidates); err != nil {
		return err
	}
	return l.addErasedChecks(ctx, l.DB, merchant, candidates)
}

// addErasedChecks adds the opt-outs and refusals that erasures have left.
func (l *Ledger) addErasedChecks(ctx context.Context, q db.Querier, merchant ident.Merchant, candidates []store.Candidate) error {
	recipient := func(i int) string { return candidates[i].Recipient }
	scopes, err := l.erasedOptOuts(ctx, q, merchant, len(candidates), recipient)
	if err != nil {
		return err
	}
	for i, scope := range scopes {
		if candidates[i].Checks.Blocked != policy.BlockAll {
			candidates[i].Checks.Blocked, candidates[i].Checks.OnlyDeadNumber = scope, false
		}
	}
	refusals, err := l.ErasedRefusals(ctx, q, merchant, len(candidates), recipient)
	for i := range refusals {
		candidates[i].Checks.Consent = optin.Refused
	}
	return err
}

// ErasedRefusals returns, by index, the refusals that were kept when some recipients' customers were erased.
func (l *Ledger) ErasedRefusals(ctx context.Context, q db.Querier, merchant ident.Merchant, count int, recipient func(int) string) (map[int]optin.ErasedRefusal, error) {
	if some, err := store.HasErasedRefusals(ctx, q, merchant); err != nil || !some {
		return nil, err
	}
	digests, indexes := make([][]byte, count), make(map[string][]int, count)
	for i := range digests {
		digests[i] = l.Digest(merchant, recipient(i))
		indexes[string(digests[i])] = append(indexes[string(digests[i])], i)
	}
	stored, err := store.ErasedRefusals(ctx, q, merchant, digests)
	found := map[int]optin.ErasedRefusal{}
	for _, refusal := range stored {
		for _, i := range indexes[string(refusal.Digest)] {
			refusal.Phone = phone.Number(recipient(i))
			found[i] = refusal.ErasedRefusal
		}
	}
	return found, err
}

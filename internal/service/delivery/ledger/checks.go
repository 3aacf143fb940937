package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// ReadBatchChecks is BatchChecks with the holds as they are stored.
func ReadBatchChecks(ctx context.Context, q db.Querier, b *store.Batch, account *store.Account, now time.Time) (*policy.Batch, error) {
	holds, err := store.Holds(ctx, q, b)
	if err != nil {
		return nil, fmt.Errorf("read holds: %w", err)
	}
	return BatchChecks(b, account, holds, now), nil
}

// BatchChecks returns what the policy checks need to know about a batch. For a batch that counts towards the daily
// quota, it also moves the account's quota on to the current day.
func BatchChecks(b *store.Batch, account *store.Account, holds []policy.Hold, now time.Time) *policy.Batch {
	checks := &policy.Batch{
		Now:          now.In(Zone(b.Timezone)),
		State:        b.State,
		Kind:         b.Kind,
		Template:     b.Version.Kind,
		ExpiresAt:    b.ExpiresAt,
		Holds:        holds,
		Settings:     account.Settings,
		Promotional:  b.Promotional,
		OffersOptOut: b.Version.Wording().OfferedOptOut() != "",
	}
	if b.Metered() {
		account.Quota = account.Quota.On(checks.Now)
		checks.Quota = account.Quota
	}
	return checks
}

// Candidates returns up to limit messages that are next to be sent, with what the checks need to know about their
// recipients. They are the retries that are due by retriesDueBy or, if that is zero, the messages that were never
// claimed.
func (b *Batch) Candidates(ctx context.Context, retriesDueBy time.Time, limit int) (found []store.Candidate, err error) {
	if err := b.Flush(ctx); err != nil {
		return nil, err
	}
	if !retriesDueBy.IsZero() {
		found, err = store.RetryCandidates(ctx, b.Tx.SQL, b.Batch, retriesDueBy, limit)
	} else if b.NextSeq <= b.LastSeq {
		found, err = store.FreshCandidates(ctx, b.Tx.SQL, b.Batch, limit)
	}
	if err != nil {
		return nil, fmt.Errorf("read pending messages: %w", err)
	}
	if len(found) == 0 {
		return nil, nil
	}
	for i := range found {
		c := &found[i]
		c.Checks.Erased = b.isErased(c.Recipient)
		c.Checks.Expired = !c.ExpiresAt.IsZero() && !b.Tx.Now.Before(c.ExpiresAt)
	}
	return found, b.Tx.ledger.addErasedChecks(ctx, b.Tx.SQL, b.Merchant, found)
}

// ReadRecipientChecks fills in the Checks of messages that are not in the ledger, as Candidates does for stored ones.
// No two of them may have the same recipient.
func (l *Ledger) ReadRecipientChecks(ctx context.Context, merchant ident.Merchant, candidates []store.Candidate) error {
	if err := store.ReadRecipientChecks(ctx, l.DB, merchant, candidates); err != nil {
		return fmt.Errorf("read recipient checks: %w", err)
	}
	return l.addErasedChecks(ctx, l.DB, merchant, candidates)
}

package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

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
	fresh := retriesDueBy.IsZero()
	if fresh && b.NextSeq > b.LastSeq || !fresh && b.Tx.noRetries[b.ID] {
		return nil, nil
	}
	var hasErased bool
	err = b.Tx.SQL.Together(ctx, func() (err error) {
		if fresh {
			found, err = store.FreshCandidates(ctx, b.Tx.SQL, b.Batch, limit)
		} else {
			found, err = store.RetryCandidates(ctx, b.Tx.SQL, b.Batch, retriesDueBy, limit)
		}
		return err
	}, func() (err error) {
		hasErased, err = store.HasErasedChecks(ctx, b.Tx.SQL, b.Merchant)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read pending messages: %w", err)
	}
	for i := range found {
		c := &found[i]
		c.Checks.Erased = b.isErased(c.Recipient)
		c.Checks.Expired = !c.ExpiresAt.IsZero() && !b.Tx.Now.Before(c.ExpiresAt)
	}
	if !hasErased {
		return found, nil
	}
	return found, b.Tx.SQL.Together(ctx, b.Tx.ledger.erasedCheckReads(ctx, b.Tx.SQL, b.Merchant, found)...)
}

// ReadRecipientChecks fills in the Checks of messages that are not in the ledger, as Candidates does for stored ones.
// No two of them may have the same recipient.
func (l *Ledger) ReadRecipientChecks(ctx context.Context, merchant ident.Merchant, candidates []store.Candidate) error {
	if err := store.ReadRecipientChecks(ctx, l.DB, merchant, candidates); err != nil {
		return fmt.Errorf("read recipient checks: %w", err)
	}
	if some, err := store.HasErasedChecks(ctx, l.DB, merchant); err != nil || !some {
		return err
	}
	for _, read := range l.erasedCheckReads(ctx, l.DB, merchant, candidates) {
		if err := read(); err != nil {
			return err
		}
	}
	return nil
}

package dispatch

import (
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// applyFindings applies, in one transaction, what a provider has found for some lookups.
func (d *Dispatcher) applyFindings(ctx context.Context, merchant ident.Merchant, channel store.Channel, lookups []store.Lookup, findings map[string]provider.LookupResult) error {
	if len(findings) == 0 {
		return nil
	}
	return d.Ledger.Write(ctx, merchant, func(tx *ledger.Tx) error {
		for _, lookup := range lookups {
			finding, found := findings[lookup.ID.String()]
			if !found {
				continue
			}
			if err := applyFinding(ctx, tx, channel, lookup, finding); err != nil {
				return fmt.Errorf("apply the lookup of message %s: %w", lookup.ID, err)
			}
		}
		return nil
	})
}

// applyFinding applies a provider's finding about one attempt. A receipt or an acceptance is evidence, whatever has
// happened to the message since. An "absent" counts only while the message is still unknown from that attempt.
func applyFinding(ctx context.Context, tx *ledger.Tx, channel store.Channel, lookup store.Lookup, finding provider.LookupResult) error {
	batch, err := tx.Batch(ctx, lookup.Merchant, lookup.ID.Batch)
	if err != nil {
		return err
	}
	m, found, err := batch.Message(ctx, lookup.ID.Seq)
	if err != nil || !found {
		return err
	}
	stillUnknown := m.State == messaging.Unknown && m.Attempts == lookup.Attempt
	if stillUnknown {
		// The references let a receipt find the message, and keep another message's lookup from taking the same record.
		batch.RecordReferences(&m, provider.Result{Outcome: finding.Outcome, References: finding.References})
	}
	switch {
	case finding.Receipt != nil:
		result, err := batch.ApplyLookupReceipt(ctx, new(m), lookup.Channel, *finding.Receipt)
		if err != nil || result == ledger.Dropped {
			return err
		}
		if result == ledger.Held && stillUnknown {
			// The provider's record may be that of a refused call, and asking again would find the same.
			return batch.RemoveLookup(ctx, lookup.ID.Seq)
		}
	case finding.Outcome == provider.Accepted:
		batch.Confirm(&m, messaging.Accepted, lookup.Channel, "")
	case finding.Outcome == provider.Absent && stillUnknown:
		if !m.At.After(channel.RetargetedAt) { // The attempt went to another gateway than the one that denies it.
			return batch.RemoveLookup(ctx, lookup.ID.Seq)
		}
		if err := requeueAbsent(ctx, batch, &m); err != nil {
			return err
		}
	}
	if stillUnknown {
		batch.RecordAttempt(&m, provider.Result{Outcome: finding.Outcome, Code: "lookup"})
	}
	return nil
}

// requeueAbsent requeues a message that never arrived, or fails it at maxLosses. It uses none of the channel's retries,
// so that crashes do not use them up. The message goes in a call of its own, so that it cannot make other messages get
// lost with it.
func requeueAbsent(ctx context.Context, batch *ledger.Batch, m *messaging.Message) error {
	attempts, err := store.Attempts(ctx, batch.Tx.SQL, batch.Batch, m.Seq)
	if err != nil {
		return fmt.Errorf("read attempts: %w", err)
	}
	earlierLosses := 0
	for _, attempt := range attempts {
		if attempt.Outcome == provider.Absent {
			earlierLosses++
		}
	}
	if earlierLosses+1 >= maxLosses {
		batch.Transition(m, m.To(messaging.Failed, messaging.RetriesUsedUp, ""))
	} else {
		batch.Requeue(m, m.To(messaging.Pending, messaging.NeverArrived, ""), time.Duration(earlierLosses)*time.Second, 1)
	}
	return nil
}

package ledger

import (
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Reported is the event that tells a campaign that its batch has finished, or has work again.
const Reported outbox.Topic[messaging.Report] = "batch.reported.v1"

// report puts a Reported event in the outbox if a campaign's batch has just finished, or has work again.
func (b *Batch) report(ctx context.Context) error {
	running := b.State == messaging.BatchOpen || b.State == messaging.BatchPaused
	if b.Kind != policy.CampaignBatch || !running {
		return nil
	}
	finished, err := b.isFinished(ctx)
	if err != nil || finished == b.Finished {
		return err
	}
	b.Finished = finished
	b.Reports++
	b.Tx.wroteOutbox = true
	_, err = Reported.Put(trace.With(ctx, b.TraceID), b.Tx.ledger.Outbox, b.Tx.SQL, messaging.Report{
		Merchant: b.Merchant, Campaign: b.Source, Revision: b.Revision, Serial: b.Reports,
		Finished: finished, Paused: b.State == messaging.BatchPaused,
	})
	return err
}

// isFinished reports whether no message is pending, sending or waiting for a lookup, and no resend is under way. A
// batch does not wait for receipts.
func (b *Batch) isFinished(ctx context.Context) (bool, error) {
	if b.hasUnfinished || b.ResendSeq > 0 {
		return false, nil
	}
	if b.hadReceipts && !b.hadOtherChanges && b.Revision == b.original.Revision && b.original.ResendSeq == 0 {
		return b.Finished, nil // A receipt changes nothing about that.
	}
	var (
		totals       []store.Total
		awaitsLookup bool
	)
	err := b.Tx.SQL.Together(ctx, func() (err error) {
		totals, err = store.Totals(ctx, b.Tx.SQL, b.Batch)
		return err
	}, func() (err error) {
		awaitsLookup, err = store.HasLookups(ctx, b.Tx.SQL, b.Batch)
		return err
	})
	return !awaitsLookup && !slices.ContainsFunc(totals, func(t store.Total) bool { return inProgress(t.State) }), err
}

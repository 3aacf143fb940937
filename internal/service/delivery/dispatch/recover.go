package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	recoveryInterval = 500 * time.Millisecond
	// recoveryGrace is how long after its deadline a claim is left for its own node to record.
	recoveryGrace = time.Second
)

// RecoverClaims ends the expired claims of nodes that have died or stalled. Their SMS become unknown, and their
// notifications are requeued. It is a step for loop.Run, and never reports more work.
func (d *Dispatcher) RecoverClaims(ctx context.Context) (bool, error) {
	claims, err := store.ExpiredClaims(ctx, d.Ledger.DB, d.Ledger.Now().Add(-recoveryGrace))
	if err != nil {
		return false, fmt.Errorf("list expired claims: %w", err)
	}
	var errs []error
	for _, claim := range claims {
		if _, own := d.openClaims.Load(claim.ID); own {
			continue
		}
		if err := d.recoverClaim(ctx, claim); err != nil {
			errs = append(errs, fmt.Errorf("recover claim %s: %w", claim.ID, err))
		}
	}
	return false, errors.Join(errs...)
}

func (d *Dispatcher) recoverClaim(ctx context.Context, claim store.Claim) error {
	channel, err := store.GetChannel(ctx, d.Ledger.DB, claim.Merchant, claim.Channel)
	if err != nil {
		return fmt.Errorf("read channel: %w", err)
	}
	sender, _ := d.Sender(channel) // A channel that cannot be opened gets no lookup.
	var (
		unknown int
		traceID string
	)
	err = d.Ledger.WriteBatch(ctx, claim.Merchant, claim.Batch, func(batch *ledger.Batch) error {
		sending, err := store.MessagesIn(ctx, batch.Tx.SQL, batch.Batch, claim.FirstSeq, claim.LastSeq, math.MaxInt32, messaging.Sending)
		if err != nil {
			return fmt.Errorf("read messages: %w", err)
		}
		unknown = 0
		for _, m := range sending {
			if m.Channel != claim.Channel || !m.At.Equal(claim.MarkedAt) { // It belongs to another claim.
				continue
			}
			batch.RecordAttempt(&m, provider.Result{Outcome: provider.Unknown, Code: string(messaging.Interrupted)})
			if batch.Traits().Notification {
				batch.Requeue(&m, m.To(messaging.Pending, messaging.Interrupted, ""), 0, 0)
				continue
			}
			batch.MarkUnknown(&m, messaging.Interrupted, "", firstLookupAt(claim, sender))
			unknown++
			traceID = cmp.Or(m.TraceID, batch.TraceID)
		}
		return store.SetOpenCalls(ctx, batch.Tx.SQL, map[ident.ID]int64{claim.ID: 0})
	})
	if err != nil {
		return err
	}
	if unknown > 0 {
		d.Log.WarnContext(trace.With(ctx, traceID), "calls were interrupted, and their messages are unknown", "channel", claim.Channel, "messages", unknown)
	}
	return nil
}

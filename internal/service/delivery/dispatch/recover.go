package dispatch

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	recoverEvery = 500 * time.Millisecond
	// How long after the deadline a claim's own node still has to record it.
	recoveryGrace = time.Second
)

// RecoverClaims makes unknown what a node that died or stalled had marked, and sends its notes again.
func (d *Dispatcher) RecoverClaims(ctx context.Context) (bool, error) {
	claims, err := store.ExpiredClaims(ctx, d.Ledger.DB, d.Ledger.Now().Add(-recoveryGrace))
	for _, claim := range claims {
		if _, own := d.live.Load(claim.ID); !own {
			err = errors.Join(err, d.recoverClaim(ctx, claim))
		}
	}
	return false, err
}

func (d *Dispatcher) recoverClaim(ctx context.Context, claim store.Claim) error {
	channel, err := store.GetChannel(ctx, d.Ledger.DB, claim.Merchant, claim.Channel)
	if err != nil {
		return err
	}
	sender, _ := d.Sender(channel) // One that cannot be opened has no lookup.
	doubted, traceID := 0, ""
	err = d.Ledger.WriteBatch(ctx, claim.Merchant, claim.Batch, func(batch *ledger.Batch) error {
		sending, err := store.MessagesIn(ctx, batch.Tx.SQL, batch.Batch, claim.FirstSeq, claim.LastSeq, math.MaxInt32, messaging.Sending)
		if err != nil {
			return err
		}
		doubted = 0
		for _, m := range sending {
			if m.Channel == claim.Channel && m.At.Equal(claim.MarkedAt) { // The others belong to other claims.
				batch.RecordAttempt(&m, provider.Result{Outcome: provider.Unknown, Code: string(messaging.Interrupted)})
				if batch.Staff {
					batch.Requeue(&m, m.To(messaging.Pending, messaging.Interrupted, ""), 0, 0)
					continue
				}
				batch.MarkUnknown(&m, messaging.Interrupted, "", lookUpAt(claim, sender))
				doubted, traceID = doubted+1, cmp.Or(m.TraceID, batch.TraceID)
			}
		}
		return store.SetOpenCalls(ctx, batch.Tx.SQL, claim, 0)
	})
	if err == nil && doubted > 0 {
		d.Log.WarnContext(trace.With(ctx, traceID), "calls were interrupted, and their messages are unknown", "channel", claim.Channel, "messages", doubted)
	}
	return err
}

package dispatch

import (
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	// These limit how many messages are examined for one batch, and in one round. They bound how long a code waits
	// behind campaigns.
	messagesPerBatch = 2000
	messagesPerRound = 4000
	// recheckInterval is how soon a batch or a message that has to wait is looked at again.
	recheckInterval = time.Second
)

// round is one transaction of the dispatcher. It may fail or be run again, so it collects its calls and turns here, and
// the dispatcher takes them over only after the commit.
type round struct {
	*Dispatcher
	tx *ledger.Tx
	// channels and capacities are read once in a round, and shared by its batches.
	channels   map[ident.Merchant][]store.Channel
	capacities map[ident.ID]*channelCapacity
	// budget is how many more messages the round may examine.
	budget int

	calls []*Call
	turns []turn
}

// runRound records the ended calls and serves the due batches, in one transaction. Unless reread is set, it assumes
// that the ended calls' messages are still as they were marked, and fails with db.ErrStale if one is not.
func (d *Dispatcher) runRound(ctx context.Context, due []store.BatchRef, reread bool) (*round, error) {
	merchants := make([]ident.Merchant, 0, len(due)+1)
	for _, batch := range due {
		merchants = append(merchants, batch.Merchant)
	}
	for _, c := range d.ended {
		merchants = append(merchants, c.claim.Merchant)
	}
	var r *round
	err := d.Ledger.WriteAll(ctx, merchants, func(tx *ledger.Tx) error {
		r = &round{
			Dispatcher: d, tx: tx, budget: messagesPerRound,
			channels: map[ident.Merchant][]store.Channel{}, capacities: map[ident.ID]*channelCapacity{},
		}
		return r.run(ctx, due, reread)
	})
	return r, err
}

func (r *round) run(ctx context.Context, due []store.BatchRef, reread bool) error {
	if err := r.recordEndedCalls(ctx, reread); err != nil {
		return fmt.Errorf("record ended calls: %w", err)
	}
	for _, batch := range due {
		if r.budget <= 0 {
			break
		}
		t, err := r.serve(ctx, batch)
		if err != nil {
			return fmt.Errorf("serve batch %s: %w", batch.Batch, err)
		}
		r.turns = append(r.turns, t)
	}
	return r.saveHealth(ctx)
}

// serve gives one batch its turn. A discard or a resend that is under way takes the whole turn. Otherwise the batch's
// checks decide whether its messages wait, are sent or are dropped.
func (r *round) serve(ctx context.Context, due store.BatchRef) (turn, error) {
	batch, err := r.tx.Batch(ctx, due.Merchant, due.Batch)
	if err != nil {
		return turn{}, err
	}
	underWay, err := batch.ContinueBulkOperation(ctx)
	if err != nil {
		return turn{}, err
	}
	if underWay {
		r.budget -= messagesPerBatch
		return turn{batch: due, progressed: true}, nil
	}

	checks, err := ledger.ReadBatchChecks(ctx, r.tx.SQL, batch.Batch, batch.Account, r.tx.Now)
	if err != nil {
		return turn{}, err
	}
	verdict := checks.Check()
	if verdict.Waits() {
		return turn{batch: due, next: wakeup{at: r.tx.Now.Add(recheckInterval)}}, nil
	}
	queue := &pendingQueue{batch: batch, checks: checks, batchVerdict: verdict, limit: min(messagesPerBatch, r.budget)}
	var next wakeup
	if verdict.Passes() {
		next, err = r.claimMessages(ctx, queue)
	} else {
		err = queue.drop(ctx)
	}
	if err != nil {
		return turn{}, err
	}
	r.budget -= queue.examined

	// The next batch may write to the same people, and must see the cap slots that this one has taken.
	if err := batch.Flush(ctx); err != nil {
		return turn{}, err
	}
	return turn{batch: due, progressed: queue.examined > 0, next: next}, batch.Reschedule(ctx)
}

// claimMessages marks as many of a batch's messages as its channels have room for, and stores one claim for each
// channel that it used. It returns when the batch should have its next turn.
func (r *round) claimMessages(ctx context.Context, queue *pendingQueue) (wakeup, error) {
	router, err := r.newRouter(ctx, queue.batch, queue.checks.Quota.Left())
	if err != nil {
		return wakeup{}, err
	}
	if err := queue.send(ctx, router); err != nil {
		return wakeup{}, err
	}
	for _, builder := range router.builders {
		if len(builder.calls) == 0 {
			continue
		}
		r.calls = append(r.calls, builder.calls...)
		if err := store.AddClaim(ctx, r.tx.SQL, builder.claim.Claim); err != nil {
			return wakeup{}, fmt.Errorf("save claim: %w", err)
		}
		if err := builder.capacity.saveRate(ctx, r.tx.SQL); err != nil {
			return wakeup{}, fmt.Errorf("save rate limit: %w", err)
		}
	}
	return router.nextWakeup(), nil
}

// saveHealth stores the health of the channels whose breakers have changed it, for the channels' pages and alerts.
func (r *round) saveHealth(ctx context.Context) error {
	for id, b := range r.breakers {
		if !b.healthUnsaved {
			continue
		}
		if err := store.SaveHealth(ctx, r.tx.SQL, id, b.revision, b.health); err != nil {
			return fmt.Errorf("save channel health: %w", err)
		}
	}
	return nil
}

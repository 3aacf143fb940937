package dispatch

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	// These limit how many messages are examined for one batch, and in one round. They bound how long a code waits
	// behind campaigns.
	messagesPerBatch = 2000
	messagesPerRound = 4000
	// recheckInterval is how soon a batch or a message is looked at again, if nothing would announce the end of its wait.
	recheckInterval = time.Second
	// maxSleep is how soon any waiting batch is looked at again, in case a wake-up was missed.
	maxSleep = 5 * time.Minute
)

// round is one transaction of the dispatcher. It may fail or be run again, so it collects its results here, and the
// dispatcher takes them over only after the commit.
type round struct {
	*Dispatcher
	*assignment
	tx *ledger.Tx
	roundReads
	// capacities and callsLeft, which is by merchant, are shared by the round's batches.
	capacities map[ident.ID]*channelCapacity
	callsLeft  map[ident.Merchant]*int
	// budget is how many more messages the round may examine.
	budget int

	calls       []*Call
	turns       []turn
	reports     map[ident.ID]roomReport
	savedHealth map[*breaker]store.Health
}

// commitRound records the ended calls and serves the due batches, in one transaction. Unless the assignment is to reread
// them, it assumes that the ended calls' messages are still as they were marked, and fails with db.ErrStale if one is not.
func (d *Dispatcher) commitRound(ctx context.Context, a *assignment) (*round, error) {
	r := &round{Dispatcher: d, assignment: a}
	var merchants []ident.Merchant
	for _, batch := range a.due {
		merchants = append(merchants, batch.Merchant)
	}
	for _, c := range a.ended {
		merchants = append(merchants, c.claim.Merchant)
	}
	if len(merchants) == 0 {
		return r, nil
	}
	urgent := slices.ContainsFunc(a.due, func(batch store.DueBatch) bool { return batch.Lane == policy.CodeLane })
	err := d.Ledger.WriteSteps(ctx, merchants, urgent, ledger.Steps{
		Reads: func(tx *ledger.Tx) []func() error {
			*r = round{
				Dispatcher: d, assignment: a, tx: tx, budget: messagesPerRound, capacities: map[ident.ID]*channelCapacity{},
				callsLeft: map[ident.Merchant]*int{}, reports: map[ident.ID]roomReport{}, savedHealth: map[*breaker]store.Health{},
			}
			return r.reads(ctx)
		},
		Write: func(*ledger.Tx) error { return r.write(ctx) },
	})
	return r, err
}

func (r *round) write(ctx context.Context) error {
	r.takeLateCalls()
	if err := r.recordEndedCalls(ctx); err != nil {
		return fmt.Errorf("record ended calls: %w", err)
	}
	for _, batch := range r.due {
		if r.budget <= 0 {
			break
		}
		t, err := r.serve(ctx, batch)
		if err != nil {
			return fmt.Errorf("serve batch %s: %w", batch.Batch, err)
		}
		r.turns = append(r.turns, t)
	}
	for id, capacity := range r.capacities {
		r.reports[id] = capacity.report(r.tx.Now)
	}
	r.tx.BeforeCommit(func() error { return r.saveChannels(ctx) })
	return nil
}

// serve gives one batch its turn. A discard or a resend that is under way takes the whole turn. Otherwise the batch's
// checks decide whether its messages wait, are sent or are dropped.
func (r *round) serve(ctx context.Context, due store.DueBatch) (turn, error) {
	batch := r.batches[due.Batch]
	if batch == nil { // It has been archived since it was listed.
		return turn{batch: &store.Batch{ID: due.Batch}}, nil
	}
	result := turn{batch: batch.Batch}
	underWay, err := batch.ContinueBulkOperation(ctx)
	if err != nil {
		return turn{}, err
	}
	if underWay {
		r.budget -= messagesPerBatch
		result.progressed = true
		return result, nil
	}

	checks := ledger.BatchChecks(batch.Batch, batch.Account, r.holds[batch.ID], r.tx.Now)
	verdict := checks.Check()
	queue := &pendingQueue{batch: batch, checks: checks, batchVerdict: verdict, limit: min(messagesPerBatch, r.budget)}
	switch {
	case verdict.Waits():
		result.next.at, err = queue.dropExpired(ctx, checks.WaitEnds(verdict, recheckInterval, maxSleep))
	case verdict.Passes():
		err = r.claimMessages(ctx, queue, &result)
	default:
		err = queue.drop(ctx)
	}
	if verdict.Drop == 0 && !batch.ExpiresAt.IsZero() {
		result.next.at = earlier(result.next.at, batch.ExpiresAt)
	}
	if err != nil || verdict.Waits() && queue.examined == 0 {
		return result, err
	}
	r.budget -= queue.examined
	result.progressed = queue.examined > 0

	// The next batch may write to the same people, and must see the cap slots that this one has taken.
	if err := batch.Flush(ctx); err != nil {
		return turn{}, err
	}
	return result, batch.Reschedule(ctx)
}

// claimMessages marks as many of a batch's messages as its channels have room for, and stores one claim for each
// channel that it used. It notes in the turn when the batch should have its next.
func (r *round) claimMessages(ctx context.Context, queue *pendingQueue, result *turn) error {
	router, err := r.newRouter(queue.batch, queue.checks.Quota.Left())
	if err != nil {
		return err
	}
	// A probe needs no ticket, so that campaigns whose channels are failing cause no traffic on the queue.
	result.sendable = slices.ContainsFunc(router.builders, func(b *claimBuilder) bool { return !b.capacity.breaker.open })
	if result.sendable && queue.batch.Traits().Ticketed && r.HasTicket != nil && !r.HasTicket(queue.batch.ID) {
		result.next.at = r.tx.Now.Add(recheckInterval)
		return nil
	}
	if err := queue.send(ctx, router); err != nil {
		return err
	}
	for _, builder := range router.builders {
		result.routes = append(result.routes, builder.capacity.ID)
		if len(builder.calls) == 0 {
			continue
		}
		result.used = append(result.used, builder.capacity.ID)
		r.calls = append(r.calls, builder.calls...)
		if err := store.AddClaim(ctx, r.tx.SQL, builder.claim.Claim); err != nil {
			return fmt.Errorf("save claim: %w", err)
		}
	}
	result.next = router.nextWakeup()
	return nil
}

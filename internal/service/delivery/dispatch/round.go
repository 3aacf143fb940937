package dispatch

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	// How many messages one batch, and one round, look at. They bound how long a code waits behind campaigns.
	messagesPerBatch = 2000
	messagesPerRound = 4000
	// How soon a batch that a check holds back is checked again.
	recheckAfter = time.Second
)

// round is one transaction. It changes nothing in the dispatcher, since it may fail or be run again.
type round struct {
	*Dispatcher
	tx       *ledger.Tx
	channels map[ident.Merchant][]store.Channel
	outlets  map[ident.ID]*outlet
	budget   int
	calls    []*Call
	visits   []visit
}

// transact records the ended calls and serves the due batches. Unless careful, it trusts its memory of the calls'
// messages instead of reading them again, and fails with store.ErrStale if that was wrong.
func (d *Dispatcher) transact(ctx context.Context, due []store.BatchRef, careful bool) (r *round, err error) {
	merchants := make([]ident.Merchant, 0, len(due)+1)
	for _, batch := range due {
		merchants = append(merchants, batch.Merchant)
	}
	for _, c := range d.ended {
		merchants = append(merchants, c.claim.Merchant)
	}
	err = d.Ledger.WriteAll(ctx, merchants, func(opened *ledger.Tx) error {
		r = &round{
			Dispatcher: d, tx: opened, channels: map[ident.Merchant][]store.Channel{}, outlets: map[ident.ID]*outlet{}, budget: messagesPerRound,
		}
		if err := r.settleAll(ctx, careful); err != nil {
			return err
		}
		for _, batch := range due {
			if r.budget <= 0 {
				break
			}
			if err := r.serve(ctx, batch); err != nil {
				return err
			}
		}
		return r.saveHealth(ctx)
	})
	return r, err
}

// serve gives one batch its turn.
func (r *round) serve(ctx context.Context, due store.BatchRef) error {
	batch, err := r.tx.Batch(ctx, due.Merchant, due.Batch)
	if err != nil {
		return err
	}
	turn := visit{BatchRef: due, served: true}
	defer func() { r.visits = append(r.visits, turn) }()
	if swept, err := batch.ContinueBulkOperation(ctx); swept || err != nil {
		r.budget -= messagesPerBatch
		return err
	}
	facts, err := ledger.ReadBatchChecks(ctx, r.tx.SQL, batch.Batch, batch.Account, r.tx.Now)
	if err != nil {
		return err
	}
	line := &line{batch: batch, facts: facts, verdict: facts.Check(), quantum: min(messagesPerBatch, r.budget)}
	switch {
	case line.verdict.Waits():
		turn.served, turn.rest = false, rest{until: r.tx.Now.Add(recheckAfter)}
		return nil
	case line.verdict.Passes():
		turn.rest, err = r.send(ctx, line)
	default:
		err = line.advance(ctx, nil)
	}
	if err != nil {
		return err
	}
	r.budget -= line.examined
	turn.served = line.examined > 0
	if err := batch.Flush(ctx); err != nil { // The next batch may write to the same people, under the same cap.
		return err
	}
	return batch.Reschedule(ctx)
}

// send marks as many of a line's messages as its channels have room for, with one claim on each.
func (r *round) send(ctx context.Context, line *line) (rest, error) {
	fleet, err := r.fleetOf(ctx, line.batch, line.facts.Quota.Left())
	if err != nil {
		return rest{}, err
	}
	if err := line.advance(ctx, fleet); err != nil {
		return rest{}, err
	}
	for _, load := range fleet.loads {
		if len(load.calls) == 0 {
			continue
		}
		r.calls = append(r.calls, load.calls...)
		if err := store.AddClaim(ctx, r.tx.SQL, load.claim.Claim); err != nil {
			return rest{}, err
		}
		if err := load.outlet.pace(ctx, r.tx.SQL); err != nil {
			return rest{}, err
		}
	}
	return fleet.rest(), nil
}

// saveHealth shows a breaker that has opened or closed on its channel's page.
func (r *round) saveHealth(ctx context.Context) (err error) {
	for id, b := range r.breakers {
		if b.unreported && err == nil {
			err = store.SaveHealth(ctx, r.tx.SQL, id, b.revision, b.health)
		}
	}
	return err
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

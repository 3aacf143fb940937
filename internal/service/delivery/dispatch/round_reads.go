package dispatch

import (
	"context"
	"fmt"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// roundReads is what a round reads just behind its locks, in the same round trip. The maps are by batch, apart from
// inFlight.
type roundReads struct {
	batches map[ident.ID]*ledger.Batch
	holds   map[ident.ID][]policy.Hold
	routes  *route.Reader
	// inFlight counts each channel's calls on all nodes, before the round has recorded any.
	inFlight map[ident.ID]int64
	// A round that rereads its ended calls' messages has them in stored. Another has the sorted seqs of the erased ones.
	stored map[ident.ID]map[int64]messaging.Message
	erased map[ident.ID][]int64
}

func (r *round) reads(ctx context.Context) (reads []func() error) {
	r.roundReads = roundReads{
		batches: map[ident.ID]*ledger.Batch{}, holds: map[ident.ID][]policy.Hold{}, routes: route.NewReader(), inFlight: map[ident.ID]int64{},
		stored: map[ident.ID]map[int64]messaging.Message{}, erased: map[ident.ID][]int64{},
	}
	wanted := map[store.BatchRef]bool{}
	merchants := map[ident.Merchant]bool{}
	for _, due := range r.due {
		wanted[due.BatchRef] = true
		reads = append(reads, r.dueReads(ctx, due)...)
		if !merchants[due.Merchant] {
			merchants[due.Merchant] = true
			reads = append(reads, func() error { return store.CountCallsInFlight(ctx, r.tx.SQL, due.Merchant, r.tx.Now, r.inFlight) })
		}
	}
	for batch, seqs := range r.endedSeqs() {
		if !wanted[batch] {
			reads = append(reads, func() error { return r.readBatch(ctx, batch) })
		}
		reads = append(reads, r.endedReads(ctx, batch.Batch, seqs)...)
	}
	return reads
}

func (r *round) readBatch(ctx context.Context, ref store.BatchRef) (err error) {
	r.batches[ref.Batch], err = r.tx.Batch(ctx, ref.Merchant, ref.Batch)
	return db.OrElse(err, nil)
}

func (r *round) dueReads(ctx context.Context, due store.DueBatch) []func() error {
	return append(r.routes.Reads(ctx, r.tx.SQL, due.Merchant, due.Version),
		func() error { return r.readBatch(ctx, due.BatchRef) },
		func() error { return r.tx.ReadRetries(ctx, due.Batch) },
		func() error {
			holds, err := store.Holds(ctx, r.tx.SQL, due.BatchRef)
			if err != nil {
				return fmt.Errorf("read holds: %w", err)
			}
			r.holds[due.Batch] = holds
			return nil
		})
}

// endedSeqs returns the batches of the ended calls, with the seqs to reread.
func (r *round) endedSeqs() map[store.BatchRef][]int64 {
	all := map[store.BatchRef][]int64{}
	for _, c := range r.ended {
		batch := store.BatchRef{Batch: c.claim.Batch, Merchant: c.claim.Merchant}
		seqs := all[batch]
		if r.reread {
			for i := range c.Messages {
				seqs = append(seqs, c.Messages[i].Seq)
			}
		}
		all[batch] = seqs
	}
	return all
}

func (r *round) endedReads(ctx context.Context, batch ident.ID, seqs []int64) []func() error {
	if r.reread {
		r.stored[batch] = make(map[int64]messaging.Message, len(seqs))
		return store.MessageReads(ctx, r.tx.SQL, batch, seqs, r.stored[batch])
	}
	return []func() error{func() error {
		erased, err := store.ErasedSeqs(ctx, r.tx.SQL, batch)
		if err != nil {
			return fmt.Errorf("read erased messages: %w", err)
		}
		slices.Sort(erased)
		r.erased[batch] = erased
		return nil
	}}
}

// rereadRoutes replaces what was read of the routes, after the round itself has changed a binding.
func (r *round) rereadRoutes(ctx context.Context) error {
	r.routes = route.NewReader()
	var reads []func() error
	for _, due := range r.due {
		reads = append(reads, r.routes.Reads(ctx, r.tx.SQL, due.Merchant, due.Version)...)
	}
	return r.tx.SQL.Together(ctx, reads...)
}

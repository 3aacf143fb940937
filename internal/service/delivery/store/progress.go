package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
)

// These functions read for a whole page of batches at once, since each statement is a round trip.

// BatchesByID returns those of some batches that are in the ledger, in no particular order.
func BatchesByID(ctx context.Context, q db.Querier, merchant ident.Merchant, ids []ident.ID) ([]Batch, error) {
	return allIn(ctx, q, batchFields, selectBatch+"AND b.id IN ", ids, merchant)
}

// TotalsByBatch is Totals for several batches.
func TotalsByBatch(ctx context.Context, q db.Querier, batches []Batch) (map[ident.ID][]Total, error) {
	totals := map[ident.ID][]Total{}
	err := inChunks(idsOf(batches), nil, func(list string, args []any) error {
		return db.Each(ctx, q, func(row db.Row) error {
			var batch ident.ID
			var total Total
			err := row.Scan(append(totalFields(&total), &batch)...)
			totals[batch] = append(totals[batch], total)
			return err
		}, "SELECT state, reason, channel_id, SUM(messages), SUM(parts), batch_id FROM totals WHERE batch_id IN "+list+
			" AND messages > 0 GROUP BY batch_id, state, reason, channel_id", args...)
	})
	return totals, err
}

// HoldsByBatch is Holds for several batches of one merchant.
func HoldsByBatch(ctx context.Context, q db.Querier, merchant ident.Merchant, batches []Batch) (map[ident.ID][]policy.Hold, error) {
	onAll, err := Holds(ctx, q, BatchRef{Merchant: merchant})
	if err != nil {
		return nil, err
	}
	holds := make(map[ident.ID][]policy.Hold, len(batches))
	for _, b := range batches {
		holds[b.ID] = onAll
	}
	held, err := allIn(ctx, q, db.Column[ident.ID], "SELECT batch_id FROM held_batches WHERE batch_id IN ", idsOf(batches))
	for _, id := range held {
		holds[id] = append([]policy.Hold{policy.OldCopyHold}, onAll...)
	}
	return holds, err
}

// BindingsByVersion is Bindings for several versions.
func BindingsByVersion(ctx context.Context, q db.Querier, merchant ident.Merchant, versions []ident.ID) (map[ident.ID][]Binding, error) {
	found, err := allIn(ctx, q, bindingFields, selectBinding+"WHERE merchant_id = ? AND version_id IN ", versions, merchant)
	bindings := map[ident.ID][]Binding{}
	for _, b := range found {
		bindings[b.Version] = append(bindings[b.Version], b)
	}
	return bindings, err
}

// Summaries returns the summaries of those of some batches that are archived.
func Summaries(ctx context.Context, q db.Querier, merchant ident.Merchant, ids []ident.ID) ([]Summary, error) {
	return allIn(ctx, q, summaryFields, selectSummary+"IN ", ids, merchant)
}

func idsOf(batches []Batch) []ident.ID {
	ids := make([]ident.ID, len(batches))
	for i := range batches {
		ids[i] = batches[i].ID
	}
	return ids
}

package batch

import (
	"context"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// ProgressByBatch is the progress of some batches.
type ProgressByBatch map[ident.ID]messaging.Progress

// InOrder returns the progress of each of some batches, or db.ErrNoRows if one is missing.
func (p ProgressByBatch) InOrder(ids []ident.ID) ([]messaging.Progress, error) {
	all := make([]messaging.Progress, len(ids))
	for i, id := range ids {
		progress, found := p[id]
		if !found {
			return nil, fmt.Errorf("read batch %s: %w", id, db.ErrNoRows)
		}
		all[i] = progress
	}
	return all, nil
}

// Progress returns the progress of some batches, in the same order.
func (s *Service) Progress(ctx context.Context, merchant ident.Merchant, ids []ident.ID) ([]messaging.Progress, error) {
	found, err := s.ProgressByBatch(ctx, merchant, ids)
	if err != nil {
		return nil, err
	}
	return found.InOrder(ids)
}

// ProgressByBatch returns the progress of those of some batches that are in the ledger. It reads the totals, and never
// the messages.
func (s *Service) ProgressByBatch(ctx context.Context, merchant ident.Merchant, ids []ident.ID) (ProgressByBatch, error) {
	batches, err := store.BatchesByID(ctx, s.ledger.DB, merchant, ids)
	if err != nil {
		return nil, fmt.Errorf("read batches: %w", err)
	}
	totals, err := store.TotalsByBatch(ctx, s.ledger.DB, batches)
	if err != nil {
		return nil, fmt.Errorf("read totals: %w", err)
	}
	found := make(ProgressByBatch, len(batches))
	var sending []store.Batch
	for _, batch := range batches {
		found[batch.ID] = sumTotals(&batch, totals[batch.ID])
		if batch.State == messaging.BatchOpen && found[batch.ID].Counts.Pending > 0 {
			sending = append(sending, batch)
		}
	}
	if len(sending) == 0 {
		return found, nil
	}
	states, err := s.loadSendStates(ctx, merchant, sending, s.ledger.Now())
	for i, state := range states {
		progress := found[sending[i].ID]
		progress.WaitingFor = state.waitingFor()
		if progress.WaitingFor == "" {
			progress.HeldUpBy = state.failingChannels()
		}
		found[sending[i].ID] = progress
	}
	return found, err
}

func sumTotals(batch *store.Batch, totals []store.Total) messaging.Progress {
	progress := messaging.Progress{
		Reasons: map[messaging.Reason]int64{}, Sandbox: batch.Sandbox,
		TemplateVersion: batch.Version.Number, Staging: batch.State == messaging.BatchStaging,
	}
	var cost money.Amount
	for _, total := range totals {
		progress.Counts.Add(total.State, total.Messages)
		if total.Reason != "" && total.State != messaging.Pending {
			progress.Reasons[total.Reason] += total.Messages
		}
		status := messaging.Status{State: total.State, Reason: total.Reason}
		if status.Billed() && !batch.Sandbox {
			progress.BilledParts += total.Parts
			cost += batch.Tariff.Rates[total.Channel].Price.Times(total.Parts)
		}
	}
	if batch.Tariff.Currency != "" {
		progress.Cost = cost.In(batch.Tariff.Currency)
	}
	return progress
}

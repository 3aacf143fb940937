package batch

import (
	"context"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Progress returns the progress of some batches, in the same order. It reads the totals, and never the messages.
func (s *Service) Progress(ctx context.Context, merchant ident.Merchant, ids []ident.ID) ([]messaging.Progress, error) {
	all := make([]messaging.Progress, len(ids))
	for i, id := range ids {
		batch, err := store.GetBatch(ctx, s.ledger.DB, merchant, id)
		if err != nil {
			return nil, fmt.Errorf("read batch: %w", err)
		}
		all[i], err = s.progress(ctx, &batch)
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (s *Service) progress(ctx context.Context, batch *store.Batch) (messaging.Progress, error) {
	totals, err := store.Totals(ctx, s.ledger.DB, batch)
	if err != nil {
		return messaging.Progress{}, fmt.Errorf("read totals: %w", err)
	}
	progress := sumTotals(batch, totals)
	if batch.State != messaging.BatchOpen || progress.Counts.Pending == 0 {
		return progress, nil
	}
	state, err := s.loadSendState(ctx, batch, s.ledger.Now())
	if err != nil {
		return progress, err
	}
	progress.WaitingFor = state.waitingFor()
	if progress.WaitingFor == "" {
		progress.HeldUpBy = state.failingChannels()
	}
	return progress, nil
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

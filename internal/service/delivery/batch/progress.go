package batch

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Progress returns how some batches stand, in the same order. It reads running totals, never the messages.
func (s *Service) Progress(ctx context.Context, merchant ident.Merchant, ids []ident.ID) ([]messaging.Progress, error) {
	all := make([]messaging.Progress, len(ids))
	for i, id := range ids {
		batch, err := store.GetBatch(ctx, s.ledger.DB, merchant, id)
		if err != nil {
			return nil, err
		}
		if all[i], err = s.progress(ctx, &batch); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (s *Service) progress(ctx context.Context, batch *store.Batch) (messaging.Progress, error) {
	progress := messaging.Progress{
		Reasons: map[messaging.Reason]int64{}, Sandbox: batch.Sandbox, TemplateVersion: batch.Version.Number, Staging: batch.State == messaging.BatchStaging,
	}
	totals, err := store.Totals(ctx, s.ledger.DB, batch)
	var cost money.Amount
	for _, total := range totals {
		progress.Counts.Add(total.State, total.Messages)
		if total.Reason != "" && total.State != messaging.Pending {
			progress.Reasons[total.Reason] += total.Messages
		}
		if !batch.Sandbox && (messaging.Status{State: total.State, Reason: total.Reason}).Billed() {
			progress.BilledParts += total.Parts
			cost += batch.Tariff.Rates[total.Channel].Price.Times(total.Parts)
		}
	}
	if batch.Tariff.Currency != "" {
		progress.Cost = cost.In(batch.Tariff.Currency)
	}
	if err != nil || batch.State != messaging.BatchOpen || progress.Counts.Pending == 0 {
		return progress, err
	}
	state, err := s.loadSendState(ctx, batch, s.ledger.Now())
	if err != nil {
		return progress, err
	}
	if progress.WaitingFor = state.waitingFor(); progress.WaitingFor == "" {
		progress.HeldUpBy = state.failingChannels()
	}
	return progress, nil
}

// sendState is what the dispatcher would find if it served a batch.
type sendState struct {
	account store.Account
	checks  *policy.Batch
	plan    *route.Plan
}

func (s *Service) loadSendState(ctx context.Context, batch *store.Batch, at time.Time) (state sendState, err error) {
	if state.account, err = store.GetAccount(ctx, s.ledger.DB, batch.Merchant); err != nil {
		return state, err
	}
	if state.checks, err = ledger.ReadBatchChecks(ctx, s.ledger.DB, batch, &state.account, at); err != nil {
		return state, err
	}
	channels, err := store.Channels(ctx, s.ledger.DB, batch.Merchant)
	if err == nil {
		state.plan, err = route.NewPlan(ctx, s.ledger.DB, s.channels.Sender, channels, batch)
	}
	return state, err
}

func (state sendState) waitingFor() messaging.Reason {
	if verdict := state.checks.Check(); verdict.Waits() {
		return verdict.Reason
	}
	if !state.plan.HasActiveRoute() {
		return messaging.NoChannel
	}
	if state.plan.AwaitsRecheck(state.checks.Now) {
		return messaging.Rechecking
	}
	return ""
}

// failingChannels returns the channels that are on, unless one of them works.
func (state sendState) failingChannels() (failing []messaging.FailingChannel) {
	for _, r := range state.plan.Routes {
		switch {
		case r.Inactive:
		case r.FailingSince.IsZero():
			return nil
		default:
			failing = append(failing, messaging.FailingChannel{ID: r.ID, Name: r.Name, FailureCode: r.FailureCode, FailingSince: r.FailingSince})
		}
	}
	return failing
}

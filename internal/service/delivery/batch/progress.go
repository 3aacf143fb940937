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
	outlook, err := s.outlookOf(ctx, batch, s.ledger.Now())
	if err != nil {
		return progress, err
	}
	if progress.WaitingFor = outlook.waitingFor(); progress.WaitingFor == "" {
		progress.HeldUpBy = outlook.heldUpBy()
	}
	return progress, nil
}

// outlook is what the dispatcher would find if it served a batch.
type outlook struct {
	account store.Account
	facts   *policy.Batch
	plan    *route.Plan
}

func (s *Service) outlookOf(ctx context.Context, batch *store.Batch, at time.Time) (o outlook, err error) {
	if o.account, err = store.GetAccount(ctx, s.ledger.DB, batch.Merchant); err != nil {
		return o, err
	}
	if o.facts, err = ledger.Facts(ctx, s.ledger.DB, batch, &o.account, at); err != nil {
		return o, err
	}
	channels, err := store.Channels(ctx, s.ledger.DB, batch.Merchant)
	if err == nil {
		o.plan, err = route.NewPlan(ctx, s.ledger.DB, s.channels.Sender, channels, batch)
	}
	return o, err
}

func (o outlook) waitingFor() messaging.Reason {
	if verdict := o.facts.Check(); verdict.Waits() {
		return verdict.Reason
	}
	if !o.plan.Open() {
		return messaging.NoChannel
	}
	if o.plan.AwaitsRecheck(o.facts.Now) {
		return messaging.Rechecking
	}
	return ""
}

// heldUpBy returns the channels that are on, unless one of them works.
func (o outlook) heldUpBy() (failing []messaging.FailingChannel) {
	for _, way := range o.plan.Ways {
		switch {
		case way.Off:
		case way.FailingSince.IsZero():
			return nil
		default:
			failing = append(failing, messaging.FailingChannel{ID: way.ID, Name: way.Name, FailureCode: way.FailureCode, FailingSince: way.FailingSince})
		}
	}
	return failing
}

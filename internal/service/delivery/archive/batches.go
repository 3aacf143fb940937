package archive

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/batch"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Batches serves the campaign service's calls about batches, whether they are live or archived.
type Batches struct {
	*batch.Service
	ledger *ledger.Ledger
}

// Batches returns the live batches together with the archived.
func (s *Service) Batches() Batches { return Batches{s.live, s.ledger} }

// Progress returns the progress of some batches, in the order of their IDs.
func (b Batches) Progress(ctx context.Context, merchant ident.Merchant, ids []ident.ID) ([]messaging.Progress, error) {
	found, err := b.ProgressByBatch(ctx, merchant, ids)
	if err != nil {
		return nil, err
	}
	// A batch that looks empty may have been archived while it was read.
	empty := slices.DeleteFunc(slices.Clone(ids), func(id ident.ID) bool { return found[id].Counts.Audience > 0 })
	summaries, err := store.Summaries(ctx, b.ledger.DB, merchant, empty)
	if err != nil {
		return nil, fmt.Errorf("read summaries: %w", err)
	}
	for _, summary := range summaries {
		found[summary.Batch] = summary.Progress
	}
	return found.InOrder(ids)
}

// Apply applies a command to a live batch. A command for an archived batch changes nothing. It shows that the campaign
// has not received the Archived event yet, so the event is sent again.
func (b Batches) Apply(ctx context.Context, d messaging.Command) error {
	err := b.Service.Apply(ctx, d)
	if !errors.Is(err, db.ErrNoRows) {
		return err
	}
	return b.ledger.DB.Write(ctx, func(tx *db.Tx) error {
		summary, err := store.GetSummary(ctx, tx, d.Merchant, d.Batch)
		if err != nil {
			return err
		}
		_, err = Archived.Put(ctx, b.ledger.Outbox, tx, Notice{Merchant: d.Merchant, Campaign: summary.Campaign, Batch: d.Batch})
		return err
	})
}

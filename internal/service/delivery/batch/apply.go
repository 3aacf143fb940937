package batch

import (
	"context"
	"errors"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/failpoint"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Apply gives a batch the state that a campaign's command asks for, unless it has applied a later one. Once Apply
// returns, no message that the command forbids is marked as sending.
func (s *Service) Apply(ctx context.Context, command messaging.Command) error {
	failpoint.Reach("batch.applying")
	err := s.ledger.Write(ctx, command.Merchant, func(tx *ledger.Tx) error { return applyCommand(ctx, tx, command) })
	failpoint.Reach("batch.applied")
	if err != nil {
		return err
	}
	s.log.InfoContext(ctx, "directive received", "merchant", command.Merchant, "batch", command.Batch, "state", command.State)
	return nil
}

func applyCommand(ctx context.Context, tx *ledger.Tx, command messaging.Command) error {
	discard := command.State == messaging.BatchDiscarded
	batch, err := tx.Batch(ctx, command.Merchant, command.Batch)
	if errors.Is(err, db.ErrNoRows) && discard {
		// An empty discarded batch is stored, so that a Begin which arrives late is refused.
		_, err = tx.AddBatch(ctx, store.Batch{ID: command.Batch, Merchant: command.Merchant, Kind: policy.CampaignBatch, State: messaging.BatchDiscarded})
		return err
	}
	if err != nil {
		return err
	}
	if batch.State == messaging.BatchStaging {
		if err := store.DeleteStagingErasures(ctx, tx.SQL, batch.Batch); err != nil {
			return fmt.Errorf("delete staging erasures: %w", err)
		}
		if discard {
			return batch.Discard(ctx)
		}
	}
	final := batch.State == messaging.BatchDiscarded || batch.State == messaging.BatchCancelled
	if final || discard || command.Revision <= batch.Revision {
		return nil
	}
	batch.State = command.State
	batch.Revision = command.Revision
	batch.Finished = false // The campaign counts as unfinished at each new revision, until the batch reports otherwise.
	if command.Resend.Revision > batch.Batch.Resend.Revision {
		batch.Batch.Resend = command.Resend
		batch.ResendSeq = 1
	}
	if command.State == messaging.BatchCancelled {
		batch.ResendSeq = 0
	}
	return batch.Reschedule(ctx)
}

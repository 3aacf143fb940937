package batch

import (
	"context"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/failpoint"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Apply follows a campaign's directive, unless it has seen a later one. Once it returns, no further message is marked
// that the directive forbids.
func (s *Service) Apply(ctx context.Context, command messaging.Command) error {
	failpoint.Reach("batch.steering")
	err := s.apply(ctx, command)
	failpoint.Reach("batch.steered")
	if err == nil {
		s.log.InfoContext(ctx, "directive received", "merchant", command.Merchant, "batch", command.Batch, "state", command.State)
	}
	return err
}

func (s *Service) apply(ctx context.Context, command messaging.Command) error {
	return s.ledger.Write(ctx, command.Merchant, func(tx *ledger.Tx) error {
		batch, err := tx.Batch(ctx, command.Merchant, command.Batch)
		if errors.Is(err, db.ErrNoRows) && command.State == messaging.BatchDiscarded { // It is kept, to refuse a late Begin.
			_, err = tx.AddBatch(ctx, store.Batch{ID: command.Batch, Merchant: command.Merchant, State: messaging.BatchDiscarded})
			return err
		}
		if err != nil {
			return err
		}
		if batch.State == messaging.BatchStaging {
			if err := store.DeleteStagingErasures(ctx, tx.SQL, batch.Batch); err != nil {
				return err
			}
			if command.State == messaging.BatchDiscarded {
				return batch.Discard(ctx)
			}
		}
		over := batch.State == messaging.BatchDiscarded || batch.State == messaging.BatchCancelled
		if over || command.State == messaging.BatchDiscarded || command.Revision <= batch.Revision {
			return nil
		}
		// The campaign counts as unfinished at each new revision, until the batch reports otherwise.
		batch.State, batch.Revision, batch.Finished = command.State, command.Revision, false
		if command.Resend.Revision > batch.Batch.Resend.Revision {
			batch.Batch.Resend, batch.ResendSeq = command.Resend, 1
		}
		if command.State == messaging.BatchCancelled {
			batch.ResendSeq = 0
		}
		return batch.Reschedule(ctx)
	})
}

package batch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// AllMerchants stands for every merchant in a hold.
const AllMerchants = store.AllMerchants

// Hold is one hold in force.
type Hold = store.Hold

// Hold stops campaigns from sending. Their messages stay pending, and single messages still go out.
func (s *Service) Hold(ctx context.Context, merchant ident.Merchant) error {
	return s.addHold(ctx, merchant, policy.OperatorHold)
}

func (s *Service) addHold(ctx context.Context, merchant ident.Merchant, cause policy.Hold) error {
	return s.ledger.DB.Write(ctx, func(tx *db.Tx) error {
		return store.AddHold(ctx, tx, Hold{Merchant: merchant, Cause: cause, Since: s.ledger.Now()})
	})
}

// Release lifts the operator's hold on one merchant or on AllMerchants. For AllMerchants it lifts the hold of a restore
// too.
func (s *Service) Release(ctx context.Context, merchant ident.Merchant) error {
	return s.ledger.DB.Write(ctx, func(tx *db.Tx) error {
		return store.RemoveHolds(ctx, tx, merchant, policy.OperatorHold, policy.RestoreHold)
	})
}

// SetSuspended stops or resumes all of a merchant's sending. It takes the merchant's lock, so it applies to every
// message that is marked after it returns.
func (s *Service) SetSuspended(ctx context.Context, merchant ident.Merchant, suspended bool) error {
	return s.ledger.Write(ctx, merchant, func(tx *ledger.Tx) error {
		if suspended {
			return store.AddHold(ctx, tx.SQL, Hold{Merchant: merchant, Cause: policy.Suspension, Since: tx.Now})
		}
		return store.RemoveHolds(ctx, tx.SQL, merchant, policy.Suspension)
	})
}

// Holds returns every hold in force, except the consent hold of an upgrade, which ends by itself.
func (s *Service) Holds(ctx context.Context) ([]Hold, error) {
	holds, err := store.AllHolds(ctx, s.ledger.DB)
	return slices.DeleteFunc(holds, func(h Hold) bool { return h.Cause == policy.ConsentHold }), err
}

// HoldAfterRestore holds all sending, and makes every unfinished message unknown, since it may have gone out after the backup.
// It returns how many there were.
func (s *Service) HoldAfterRestore(ctx context.Context) (int64, error) {
	if err := s.addHold(ctx, AllMerchants, policy.RestoreHold); err != nil {
		return 0, fmt.Errorf("hold sending: %w", err)
	}
	// The data is known to be a copy, and the restore's own hold replaces any hold for that.
	if err := errors.Join(ForgetHeartbeat(ctx, s.ledger.DB), s.ReleaseOldCopy(ctx)); err != nil {
		return 0, fmt.Errorf("reset the check for an old copy: %w", err)
	}
	unfinished, err := store.UnfinishedBatches(ctx, s.ledger.DB)
	if err != nil {
		return 0, fmt.Errorf("list unfinished batches: %w", err)
	}
	return s.markUnknown(ctx, unfinished)
}

// markUnknown makes the unfinished messages of some batches unknown, with one transaction for each page, and returns
// how many there were.
func (s *Service) markUnknown(ctx context.Context, batches []store.BatchRef) (marked int64, err error) {
	for _, due := range batches {
		for from := int64(1); from != 0; {
			var page ledger.RestorePage
			err := s.ledger.WriteBatch(ctx, due.Merchant, due.Batch, func(batch *ledger.Batch) (err error) {
				page, err = batch.MarkRestoredUnknown(ctx, from)
				return err
			})
			if err != nil {
				return marked, fmt.Errorf("mark the messages of batch %s unknown: %w", due.Batch, err)
			}
			marked += page.Messages
			from = page.Next
		}
	}
	return marked, nil
}

package batch

import (
	"context"
	"errors"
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

// Release lifts the hold on one merchant, or the holds on AllMerchants, that of a restore among them.
func (s *Service) Release(ctx context.Context, merchant ident.Merchant) error {
	return s.ledger.DB.Write(ctx, func(tx *db.Tx) error {
		return store.RemoveHolds(ctx, tx, merchant, policy.OperatorHold, policy.RestoreHold)
	})
}

// SetSuspended stops or frees all of a merchant's sending. It takes the merchant's lock, so it applies to every message
// marked after it is answered.
func (s *Service) SetSuspended(ctx context.Context, merchant ident.Merchant, suspended bool) error {
	return s.ledger.Write(ctx, merchant, func(tx *ledger.Tx) error {
		if suspended {
			return store.AddHold(ctx, tx.SQL, Hold{Merchant: merchant, Cause: policy.Suspension, Since: tx.Now})
		}
		return store.RemoveHolds(ctx, tx.SQL, merchant, policy.Suspension)
	})
}

// Holds returns every hold in force, but for that of an upgrade, which ends by itself.
func (s *Service) Holds(ctx context.Context) ([]Hold, error) {
	holds, err := store.AllHolds(ctx, s.ledger.DB)
	return slices.DeleteFunc(holds, func(h Hold) bool { return h.Cause == policy.ConsentHold }), err
}

// Restored holds all sending, and makes every unfinished message unknown, since it may have gone out after the backup.
// It returns how many there were.
func (s *Service) Restored(ctx context.Context) (int64, error) {
	if err := s.addHold(ctx, AllMerchants, policy.RestoreHold); err != nil {
		return 0, err
	}
	if err := errors.Join(ForgetHeartbeat(ctx, s.ledger.DB), s.ReleaseOldCopy(ctx)); err != nil { // The restore's hold covers both.
		return 0, err
	}
	unfinished, err := store.UnfinishedBatches(ctx, s.ledger.DB)
	if err != nil {
		return 0, err
	}
	return s.markUnknown(ctx, unfinished)
}

func (s *Service) markUnknown(ctx context.Context, batches []store.BatchRef) (marked int64, err error) {
	for _, due := range batches {
		for from := int64(1); from != 0; {
			var page ledger.RestorePage
			err := s.ledger.WriteBatch(ctx, due.Merchant, due.Batch, func(batch *ledger.Batch) (err error) {
				page, err = batch.MarkRestoredUnknown(ctx, from)
				return err
			})
			if err != nil {
				return marked, err
			}
			from, marked = page.Next, marked+page.Messages
		}
	}
	return marked, nil
}

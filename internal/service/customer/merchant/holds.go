package merchant

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// HoldKeys disables every existing key until it is released, and returns how many are held. It is used after a restore
// from backup, which may have lost a revocation. Keys created later work.
func (s *Service) HoldKeys(ctx context.Context) (held int64, err error) {
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		held, err = store.HoldKeys(ctx, tx)
		return err
	})
	return held, err
}

// HeldKeys returns the held keys of one merchant, or of all if merchant is 0, ordered by merchant and age.
func (s *Service) HeldKeys(ctx context.Context, merchant ident.Merchant) ([]Bearer, error) {
	keys, err := store.HeldKeys(ctx, s.db, merchant)
	if err != nil {
		return nil, err
	}
	var (
		held  []Bearer
		owner Merchant
	)
	for _, key := range keys {
		if owner.ID != key.Merchant {
			if owner, err = store.GetMerchant(ctx, s.db, key.Merchant); err != nil {
				return nil, err
			}
		}
		held = append(held, Bearer{Key: key, Merchant: owner})
	}
	return held, nil
}

// ReleaseKeys enables the held keys again, and returns them as HeldKeys does.
func (s *Service) ReleaseKeys(ctx context.Context, merchant ident.Merchant) ([]Bearer, error) {
	held, err := s.HeldKeys(ctx, merchant)
	if err != nil {
		return nil, err
	}
	return held, s.db.Write(ctx, func(tx *db.Tx) error { return store.ReleaseKeys(ctx, tx, merchant) })
}

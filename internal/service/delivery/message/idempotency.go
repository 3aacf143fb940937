package message

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const idempotencyKeyTTL = 24 * time.Hour

// findKeyUse returns what an idempotency key was used for, and whether it has been used and has not expired.
func findKeyUse(ctx context.Context, tx *ledger.Tx, merchant ident.Merchant, keyDigest []byte) (store.KeyUse, bool, error) {
	use, err := store.GetKeyUse(ctx, tx.SQL, merchant, keyDigest, tx.Now.Add(-idempotencyKeyTTL))
	if errors.Is(err, db.ErrNoRows) {
		return use, false, nil
	}
	if err != nil {
		return use, false, fmt.Errorf("read idempotency key: %w", err)
	}
	return use, true, nil
}

// DeleteExpiredKeys deletes a page of the idempotency keys that have expired.
func (s *Service) DeleteExpiredKeys(ctx context.Context) (more bool, err error) {
	return store.DeleteKeyUses(ctx, s.ledger.DB, s.ledger.Now().Add(-idempotencyKeyTTL))
}

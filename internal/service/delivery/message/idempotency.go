package message

import (
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const idempotencyKeyTTL = 24 * time.Hour

// idempotencyKeys is the keys of one merchant that a transaction deals with. It ignores a nil key.
type idempotencyKeys struct {
	merchant ident.Merchant
	wanted   [][]byte
	uses     map[string]store.KeyUse
	added    []store.KeyUse
}

// want adds keys to those that read looks for.
func (k *idempotencyKeys) want(digests ...[]byte) {
	for _, digest := range digests {
		if digest != nil {
			k.wanted = append(k.wanted, digest)
		}
	}
}

func (k *idempotencyKeys) read(ctx context.Context, tx *ledger.Tx) error {
	uses, err := store.KeyUses(ctx, tx.SQL, k.merchant, k.wanted, tx.Now.Add(-idempotencyKeyTTL))
	if err != nil {
		return fmt.Errorf("read idempotency keys: %w", err)
	}
	k.uses = make(map[string]store.KeyUse, len(k.wanted))
	for _, use := range uses {
		k.uses[string(use.KeyDigest)] = use
	}
	return nil
}

// find returns what a key was used for, and whether it has been used and has not expired.
func (k *idempotencyKeys) find(digest []byte) (store.KeyUse, bool) {
	use, used := k.uses[string(digest)]
	return use, used
}

func (k *idempotencyKeys) use(use store.KeyUse) {
	if use.KeyDigest != nil {
		k.uses[string(use.KeyDigest)] = use
		k.added = append(k.added, use)
	}
}

func (k *idempotencyKeys) save(ctx context.Context, tx *ledger.Tx) error {
	if err := store.SaveKeyUses(ctx, tx.SQL, k.merchant, k.added, tx.Now); err != nil {
		return fmt.Errorf("save idempotency keys: %w", err)
	}
	return nil
}

// DeleteExpiredKeys deletes a page of the idempotency keys that have expired.
func (s *Service) DeleteExpiredKeys(ctx context.Context) (more bool, err error) {
	return store.DeleteKeyUses(ctx, s.ledger.DB, s.ledger.Now().Add(-idempotencyKeyTTL))
}

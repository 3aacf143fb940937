package ledger

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// SetErasing records whether the erasure of a locked merchant's number is under way. While it is, the checks cancel
// every message to that number, so that none is sent before the erasure reaches it.
func (tx *Tx) SetErasing(ctx context.Context, merchant ident.Merchant, digest []byte, erasing bool) error {
	account := tx.Account(merchant)
	at := indexOfDigest(account.Erasing, digest)
	switch {
	case erasing && at < 0:
		account.Erasing = append(account.Erasing, digest)
	case !erasing && at >= 0:
		account.Erasing = slices.Delete(account.Erasing, at, at+1)
	default:
		return nil
	}
	return store.SaveErasing(ctx, tx.SQL, account)
}

// isErased reports whether a message's recipient has been erased, or is being erased.
func (b *Batch) isErased(recipient string) bool {
	erasing := b.Account.Erasing
	return recipient == "" || len(erasing) > 0 && indexOfDigest(erasing, b.Tx.ledger.Digest(b.Merchant, recipient)) >= 0
}

func indexOfDigest(digests [][]byte, digest []byte) int {
	return slices.IndexFunc(digests, func(other []byte) bool { return bytes.Equal(other, digest) })
}

// EraseMessages anonymises some of a locked merchant's messages, and cancels those that were found pending. One that has
// become pending since is cancelled by the checks. Only the cancellations cost statements of their own.
func (tx *Tx) EraseMessages(ctx context.Context, merchant ident.Merchant, messages []store.Erasable) error {
	ids := make([]messaging.MessageID, len(messages))
	for i, m := range messages {
		ids[i] = m.ID
		if !m.Pending {
			continue
		}
		if err := tx.cancelErased(ctx, merchant, m.ID); err != nil {
			return fmt.Errorf("cancel a message: %w", err)
		}
	}
	if err := store.Anonymise(ctx, tx.SQL, ids); err != nil {
		return fmt.Errorf("anonymise messages: %w", err)
	}
	if tx.ledger.Index == nil {
		return nil
	}
	ranges, err := store.IndexRangesOf(ctx, tx.SQL, merchant, ids)
	if err != nil {
		return fmt.Errorf("read ranges for search index: %w", err)
	}
	return tx.ledger.Index.Mark(ctx, tx.SQL, indexer.SettleDelay, ranges...)
}

func (tx *Tx) cancelErased(ctx context.Context, merchant ident.Merchant, id messaging.MessageID) error {
	batch, err := tx.Batch(ctx, merchant, id.Batch)
	if err != nil {
		return db.OrElse(err, nil) // It has left the ledger since the message was found.
	}
	m, _, err := batch.Message(ctx, id.Seq)
	if m.State == messaging.Pending && batch.State != messaging.BatchDiscarded {
		batch.Drop(&m, messaging.Cancelled, messaging.Erased, "")
	}
	return err
}

package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
)

// MessagesTo returns all of a merchant's messages to a number, in any batch.
func MessagesTo(ctx context.Context, q db.Querier, merchant ident.Merchant, number phone.Number) ([]LogEntry, error) {
	return db.All(ctx, q, logEntryFields, selectByRecipient, merchant, number)
}

const selectErased = "SELECT seq FROM messages WHERE batch_id = ? AND recipient IS NULL"

// ErasedSeqs returns the seqs of a batch's messages whose recipients are erased.
func ErasedSeqs(ctx context.Context, q db.Querier, batch ident.ID) ([]int64, error) {
	return db.All(ctx, q, db.Column[int64], selectErased, batch)
}

// SaveErasedOptOut stores an opt-out under a number's digest. It never narrows the scope of an earlier one.
func SaveErasedOptOut(ctx context.Context, tx *db.Tx, merchant ident.Merchant, e ErasedOptOut) error {
	columns := []string{"merchant_id", "digest", "scope"}
	return tx.QueueInsert(ctx, db.Insert{Table: "erased_opt_outs", Columns: columns, Replace: columns[2:], Keep: e.Scope != policy.BlockAll}, merchant, e.Digest, e.Scope)
}

// EraseNumber removes a number from every table except the messages. Its digest is kept if it had opted out, and for
// each batch that is staging and so may still add it.
func EraseNumber(ctx context.Context, tx *db.Tx, merchant ident.Merchant, number phone.Number, digest []byte) error {
	entries, err := BlacklistOf(ctx, tx, merchant, []string{string(number)})
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !entry.IsOptOut() {
			continue
		}
		if err := SaveErasedOptOut(ctx, tx, merchant, ErasedOptOut{digest, entry.Scope}); err != nil {
			return err
		}
	}
	for _, table := range []string{"blacklist", "cap_slots", "replies", "unclear_replies", "contacts", "dead_numbers"} {
		if err := tx.Queue(ctx, "DELETE FROM "+table+" WHERE merchant_id = ? AND phone = ?", merchant, number); err != nil {
			return err
		}
	}
	if err := tx.Queue(ctx, "DELETE FROM test_models WHERE merchant_id = ? AND digest = ?", merchant, digest); err != nil {
		return err
	}
	if err := eraseFromSaved(ctx, tx, merchant, digest); err != nil {
		return err
	}
	return tx.Queue(ctx, "REPLACE INTO staging_erasures (batch_id, digest) SELECT id, ? FROM batches WHERE merchant_id = ? AND state = ?",
		digest, merchant, messaging.BatchStaging)
}

// StagingErasures returns the digests of the numbers erased since a batch was begun.
func StagingErasures(ctx context.Context, q db.Querier, b *Batch) ([]string, error) {
	return db.All(ctx, q, db.Column[string], "SELECT digest FROM staging_erasures WHERE batch_id = ?", b.ID)
}

// DeleteStagingErasures deletes those digests, once a batch has left staging.
func DeleteStagingErasures(ctx context.Context, tx *db.Tx, b *Batch) error {
	return tx.Queue(ctx, "DELETE FROM staging_erasures WHERE batch_id = ?", b.ID)
}

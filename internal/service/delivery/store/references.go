package store

import (
	"context"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

// Reference is a provider's own ID for a message, or for one part of it.
type Reference struct {
	Channel  ident.ID
	Name     string
	Merchant ident.Merchant
	Message  messaging.MessageID
	Attempt  int64
	// Parts is how many of the attempt's references must be delivered for the message to be.
	Parts    int64
	MarkedAt time.Time
}

// MaxReferenceLength is how much of a provider's ID is stored.
const MaxReferenceLength = 128

var referenceColumns = []string{"channel_id", "reference", "merchant_id", "batch_id", "seq", "attempt", "parts", "marked_at"}

func referenceFields(r *Reference) []any {
	return []any{&r.Channel, &r.Name, &r.Merchant, &r.Message.Batch, &r.Message.Seq, &r.Attempt, &r.Parts, db.Time(&r.MarkedAt)}
}

// AddReferences stores references. If a provider uses one again, it then refers to the newer message.
func AddReferences(ctx context.Context, tx *db.Tx, references []Reference) error {
	var rows []any
	for _, r := range references {
		rows = append(append(rows, referenceFields(&r)...), false)
	}
	columns := append(slices.Clip(referenceColumns), "delivered")
	return tx.QueueInsert(ctx, db.Insert{Table: "provider_references", Columns: columns, Replace: columns[2:]}, rows...)
}

// References returns a channel's references with some names, whichever merchant they belong to.
func References(ctx context.Context, q db.Querier, channel ident.ID, names []string) ([]Reference, error) {
	return allIn(ctx, q, referenceFields, "SELECT "+joined(referenceColumns)+" FROM provider_references WHERE channel_id = ? AND reference IN ", names, channel)
}

// ReferencesOf returns the provider's IDs for one attempt at a message.
func ReferencesOf(ctx context.Context, q db.Querier, id messaging.MessageID, attempt int64) ([]string, error) {
	return db.All(ctx, q, db.Column[string], "SELECT reference FROM provider_references WHERE batch_id = ? AND seq = ? AND attempt = ?", id.Batch, id.Seq, attempt)
}

// MarkPartDelivered records that one part was delivered, and reports whether all parts of the attempt have been.
func MarkPartDelivered(ctx context.Context, tx *db.Tx, r Reference) (bool, error) {
	if err := tx.Queue(ctx, "UPDATE provider_references SET delivered = TRUE WHERE channel_id = ? AND reference = ?", r.Channel, r.Name); err != nil {
		return false, err
	}
	delivered, err := db.Get[int64](ctx, tx, "SELECT COUNT(*) FROM provider_references WHERE batch_id = ? AND seq = ? AND attempt = ? AND delivered",
		r.Message.Batch, r.Message.Seq, r.Attempt)
	return delivered >= r.Parts, err
}

// DeleteReferences removes some of every merchant's references from before a time, and reports whether more are left.
func DeleteReferences(ctx context.Context, database *db.DB, before time.Time) (more bool, err error) {
	return deleteOlder(ctx, database, "provider_references", "marked_at", before)
}

// EarlyReceipt is a receipt that came before the answer that gave its reference.
type EarlyReceipt struct {
	Owner   ident.Merchant
	Channel ident.ID
	provider.Receipt
}

// EarlyReceipts returns some of the unmatched receipts since a time whose references are known by now.
func EarlyReceipts(ctx context.Context, q db.Querier, since time.Time, limit int) ([]EarlyReceipt, error) {
	return db.All(ctx, q, func(r *EarlyReceipt) []any {
		return []any{&r.Owner, &r.Channel, &r.Reference, &r.Delivered, &r.Code, &r.Fault}
	},
		`SELECT u.merchant_id, u.channel_id, u.reference, u.delivered, u.code, u.fault FROM unmatched_receipts u
		CROSS JOIN provider_references r ON r.channel_id = u.channel_id AND r.reference = u.reference
		WHERE u.received_at >= ? AND u.received_at >= r.marked_at - 60000 LIMIT ?`, db.Millis(since), limit)
}

// DeleteMatchedReceipts deletes unmatched receipts whose messages have been found since.
func DeleteMatchedReceipts(ctx context.Context, database *db.DB, c Channel, names []string) error {
	return inChunks(names, []any{c.Merchant, c.ID}, func(list string, args []any) error {
		_, err := database.Exec(ctx, "DELETE FROM unmatched_receipts WHERE merchant_id = ? AND channel_id = ? AND reference IN "+list, args...)
		return err
	})
}

// OwnerOfBatch returns a batch's merchant, for a receipt that names only the batch.
func OwnerOfBatch(ctx context.Context, q db.Querier, batch ident.ID) (ident.Merchant, error) {
	return db.Get[ident.Merchant](ctx, q, "SELECT merchant_id FROM batches WHERE id = ?", batch)
}

// SeqOfRecipient finds a campaign's message to a number.
func SeqOfRecipient(ctx context.Context, q db.Querier, batch ident.ID, recipient string) (int64, error) {
	return db.Get[int64](ctx, q, "SELECT seq FROM messages WHERE batch_id = ? AND recipient = ? AND occasion = 0", batch, recipient)
}

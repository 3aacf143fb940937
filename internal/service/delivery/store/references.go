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

// AttemptKey names one attempt at a message of some batch.
type AttemptKey struct{ Seq, Attempt int64 }

// AttemptKey returns the attempt that the reference belongs to.
func (r *Reference) AttemptKey() AttemptKey { return AttemptKey{r.Message.Seq, r.Attempt} }

// MarkPartsDelivered records that some parts of a batch's messages were delivered, and returns how many of each
// attempt's parts have been.
func MarkPartsDelivered(ctx context.Context, tx *db.Tx, b *Batch, parts []Reference) (map[AttemptKey]int64, error) {
	names := map[ident.ID][]string{}
	seqs := make([]int64, len(parts))
	for i, part := range parts {
		names[part.Channel] = append(names[part.Channel], part.Name)
		seqs[i] = part.Message.Seq
	}
	for channel, ofChannel := range names {
		err := inChunks(ofChannel, []any{channel}, func(list string, args []any) error {
			return tx.Queue(ctx, "UPDATE provider_references SET delivered = TRUE WHERE channel_id = ? AND reference IN "+list, args...)
		})
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(seqs)
	found, err := allIn(ctx, tx, func(a *AttemptKey) []any { return []any{&a.Seq, &a.Attempt} },
		"SELECT seq, attempt FROM provider_references WHERE delivered AND batch_id = ? AND seq IN ", slices.Compact(seqs), b.ID)
	delivered := map[AttemptKey]int64{}
	for _, attempt := range found {
		delivered[attempt]++
	}
	return delivered, err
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

// SeqsOfRecipients finds a campaign's messages to some numbers.
func SeqsOfRecipients(ctx context.Context, q db.Querier, batch ident.ID, recipients []string) (map[string]int64, error) {
	found, err := allIn(ctx, q, func(m *messaging.Message) []any { return []any{&m.Recipient, &m.Seq} },
		"SELECT recipient, seq FROM messages WHERE batch_id = ? AND occasion = 0 AND recipient IN ", recipients, batch)
	seqs := make(map[string]int64, len(found))
	for _, m := range found {
		seqs[m.Recipient] = m.Seq
	}
	return seqs, err
}

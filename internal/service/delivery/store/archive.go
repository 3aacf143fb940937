package store

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Stage says where an archived batch's messages are.
type Stage string

// The stages. Each message of a Moving batch is either in the ledger or in the archive.
const (
	Moving  Stage = "moving"
	Kept    Stage = "kept"
	Deleted Stage = "deleted"
)

const archivedColumns = "batch_id, seq, recipient, occasion, variables, parts, trace_id, state, reason, code, attempts, channel_id, status_at, receipt_at"

// idleSince returns the condition that a batch b has no work, has no money reserved, and has had no message since a
// time.
func idleSince(before time.Time) (where string, args []any) {
	return `b.created_at < ? AND b.state <> ? AND b.resend_seq = 0 AND (b.due_at = 0 OR b.state = ?)
		AND NOT EXISTS (SELECT 1 FROM lookups l WHERE l.batch_id = b.id)
		AND NOT EXISTS (SELECT 1 FROM claims c WHERE c.batch_id = b.id)
		AND NOT EXISTS (SELECT 1 FROM totals t WHERE t.batch_id = b.id AND t.messages > 0
			AND (t.hour > ? OR t.state IN (?, ?) OR t.state = ? AND t.reason <> ? AND NOT ` + isNotification + ")) ",
		[]any{
			db.Millis(before), messaging.BatchStaging, messaging.BatchPaused, db.Millis(before.Add(-time.Hour)),
			messaging.Pending, messaging.Sending, messaging.Unknown, messaging.Unresolved,
		}
}

// NextIdleBatch returns the first batch after an ID, of any merchant, that has been idle since a time, or db.ErrNoRows.
func NextIdleBatch(ctx context.Context, q db.Querier, after ident.ID, since time.Time) (BatchRef, error) {
	where, args := idleSince(since)
	return db.One(ctx, q, batchRefFields, "SELECT b.id, b.merchant_id FROM batches b WHERE "+where+"AND b.id > ? ORDER BY b.id LIMIT 1", append(args, after)...)
}

// IsIdle reports whether a batch is still in the ledger, and has been idle since a time.
func IsIdle(ctx context.Context, q db.Querier, b *Batch, since time.Time) (bool, error) {
	where, args := idleSince(since)
	return db.Get[bool](ctx, q, "SELECT EXISTS (SELECT 1 FROM batches b WHERE "+where+"AND b.id = ?)", append(args, b.ID)...)
}

// ArchiveBatch copies a batch and its totals to the archive.
func ArchiveBatch(ctx context.Context, tx *db.Tx, b *Batch, progress messaging.Progress) error {
	err := tx.Queue(ctx, `INSERT INTO archived_batches
		(id, merchant_id, kind, source_id, version_id, sandbox, trace_id, last_seq, newest, ended_at, progress, stage)
		SELECT b.id, b.merchant_id, b.kind, b.source_id, b.version_id, b.sandbox, b.trace_id, b.last_seq, b.newest,
			COALESCE((SELECT MAX(t.hour) FROM totals t WHERE t.batch_id = b.id AND t.messages > 0), b.created_at) + ?, ?, ?
		FROM batches b WHERE b.id = ?`, time.Hour.Milliseconds(), db.JSON(progress), Moving, b.ID)
	if err != nil {
		return err
	}
	const columns = "batch_id, hour, channel_id, state, reason, code, merchant_id, messages, parts"
	return tx.Queue(ctx, "INSERT INTO archived_totals ("+columns+") SELECT "+columns+" FROM totals WHERE batch_id = ? AND messages > 0", b.ID)
}

// DeleteBatch removes a batch from the ledger, but leaves its messages for MovePage.
func DeleteBatch(ctx context.Context, tx *db.Tx, b *Batch) error {
	for _, table := range []string{"totals", "spans", "receipt_polls", "doubted_codes", "retries"} {
		if err := tx.Queue(ctx, "DELETE FROM "+table+" WHERE batch_id = ?", b.ID); err != nil {
			return err
		}
	}
	return tx.Queue(ctx, "DELETE FROM batches WHERE id = ?", b.ID)
}

// NextMoving returns any merchant's Moving batch, or db.ErrNoRows.
func NextMoving(ctx context.Context, q db.Querier) (BatchRef, error) {
	return db.One(ctx, q, batchRefFields, "SELECT id, merchant_id FROM archived_batches WHERE stage = ? LIMIT 1", Moving)
}

// OldestKept returns any merchant's oldest Kept batch that ended before a time, or db.ErrNoRows.
func OldestKept(ctx context.Context, q db.Querier, before time.Time) (BatchRef, error) {
	return db.One(ctx, q, batchRefFields, "SELECT id, merchant_id FROM archived_batches WHERE stage = ? AND ended_at <= ? ORDER BY ended_at LIMIT 1",
		Kept, db.Millis(before))
}

// pageEnd returns the seq that ends the first page of a batch's messages in a table, and whether that is all of them.
func pageEnd(ctx context.Context, q db.Querier, table string, batch ident.ID, size int) (seq int64, last bool, err error) {
	seq, err = db.Get[int64](ctx, q, "SELECT seq FROM "+table+" WHERE batch_id = ? ORDER BY seq LIMIT 1 OFFSET ?", batch, size-1)
	if errors.Is(err, db.ErrNoRows) {
		return math.MaxInt64, true, nil
	}
	return seq, false, err
}

// MovePage moves the next messages of a Moving batch to the archive. The last page makes it Kept.
func MovePage(ctx context.Context, tx *db.Tx, batch ident.ID, size int) error {
	end, last, err := pageEnd(ctx, tx, "messages", batch, size)
	if err != nil {
		return err
	}
	const page = " WHERE batch_id = ? AND seq <= ?"
	for _, statement := range []string{
		"INSERT INTO archived_messages (" + archivedColumns + ") SELECT " + archivedColumns + " FROM messages",
		"DELETE FROM messages", "DELETE FROM attempts", "DELETE FROM provider_references",
		"DELETE FROM held_receipts", "DELETE FROM provider_opt_outs",
	} {
		if err := tx.Queue(ctx, statement+page, batch, end); err != nil {
			return err
		}
	}
	if !last {
		return nil
	}
	return tx.Queue(ctx, "UPDATE archived_batches SET stage = ? WHERE id = ? AND stage = ?", Kept, batch, Moving)
}

// DeletePage deletes the next messages of a Kept batch. The last page makes it Deleted.
func DeletePage(ctx context.Context, tx *db.Tx, of BatchRef, size int) error {
	end, last, err := pageEnd(ctx, tx, "archived_messages", of.Batch, size)
	if err != nil {
		return err
	}
	if err := tx.Queue(ctx, "DELETE FROM archived_messages WHERE batch_id = ? AND seq <= ?", of.Batch, end); err != nil {
		return err
	}
	if !last {
		return nil
	}
	if err := tx.Queue(ctx, "DELETE FROM test_models WHERE merchant_id = ? AND batch_id = ?", of.Merchant, of.Batch); err != nil {
		return err
	}
	return tx.Queue(ctx, "UPDATE archived_batches SET stage = ? WHERE id = ?", Deleted, of.Batch)
}

// Summary is what is kept of a batch for ever.
type Summary struct {
	Batch, Campaign ident.ID
	Progress        messaging.Progress
}

const selectSummary = "SELECT id, " + campaignID + ", progress FROM archived_batches b WHERE merchant_id = ? AND id "

func summaryFields(s *Summary) []any { return []any{&s.Batch, &s.Campaign, db.JSON(&s.Progress)} }

// GetSummary returns an archived batch's summary, or db.ErrNoRows.
func GetSummary(ctx context.Context, q db.Querier, merchant ident.Merchant, batch ident.ID) (Summary, error) {
	return db.One(ctx, q, summaryFields, selectSummary+"= ?", merchant, batch)
}

// CampaignArchived reports whether a campaign's batch has been archived.
func CampaignArchived(ctx context.Context, q db.Querier, merchant ident.Merchant, campaign ident.ID) (bool, error) {
	return db.Get[bool](ctx, q, "SELECT EXISTS (SELECT 1 FROM archived_batches b WHERE source_id = ? AND merchant_id = ? AND "+isCampaign+")", campaign, merchant)
}

// EachArchivedTotal is EachTotal for the archive.
func EachArchivedTotal(ctx context.Context, q db.Querier, merchant ident.Merchant, first, last time.Time, visit func(*HourlyTotal)) error {
	where, args := inHours(merchant, first, last)
	return eachTotal(ctx, q, visit,
		"FROM archived_totals t CROSS JOIN archived_batches b ON b.id = t.batch_id WHERE NOT "+isNotification+" AND "+where, args...)
}

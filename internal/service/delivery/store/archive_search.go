package store

import (
	"context"
	"strconv"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// messageTable names a table of messages, the table of their batches b, and a condition on those batches.
type messageTable struct{ batches, batchCondition, name string }

var (
	liveTable = messageTable{"batches", launched, "messages"}
	// archiveTables hold every archived message once.
	archiveTables = []messageTable{
		{"archived_batches", notDeleted, "archived_messages"},
		{"archived_batches", "AND b.stage = '" + string(Moving) + "' ", "messages"},
	}
)

// fromRecipients returns the FROM and WHERE clauses that find a merchant's messages m through the index of their
// recipients r, as selectByRecipient does. It takes the merchant as its argument.
func (t messageTable) fromRecipients() string {
	return " FROM " + t.batches + " b CROSS JOIN " + t.name + " r ON r.batch_id = b.id CROSS JOIN " + t.name +
		" m ON m.batch_id = r.batch_id AND m.seq = r.seq WHERE b.merchant_id = ? " + t.batchCondition
}

const (
	notDeleted     = "AND b.stage IN ('" + string(Moving) + "', '" + string(Kept) + "') "
	selectArchived = "SELECT m.batch_id, " + stamp + `, m.seq, COALESCE(m.recipient, ''), m.variables, m.parts, m.trace_id,
		m.state, m.reason, m.code, m.attempts, m.channel_id, m.status_at`
)

var selectArchivedBatch = "SELECT " + archivedBatchColumns.sql() +
	" FROM archived_batches b LEFT JOIN template_versions v ON v.id = b.version_id WHERE b.merchant_id = ? "

func archivedBatchFields(b *Batch) []any { return archivedBatchColumns.fields(b) }

func archivedFields(l *LogEntry) []any {
	return []any{
		&l.Batch, &l.Stamp, &l.Seq, &l.Recipient, (*values)(&l.Values), &l.Parts, &l.TraceID,
		&l.State, &l.Reason, &l.Code, &l.Attempts, &l.Channel, db.Time(&l.At),
	}
}

// GetArchivedBatch returns as much of a batch as its messages need to be shown.
func GetArchivedBatch(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (Batch, error) {
	return db.One(ctx, q, archivedBatchFields, selectArchivedBatch+"AND b.id = ?", merchant, id)
}

// ArchivedBatchesByID is BatchesByID for the archive.
func ArchivedBatchesByID(ctx context.Context, q db.Querier, merchant ident.Merchant, ids []ident.ID) ([]Batch, error) {
	return allIn(ctx, q, archivedBatchFields, selectArchivedBatch+"AND b.id IN ", ids, merchant)
}

// inArchive runs a query on each of the archive's tables, and returns the first messages of both in the log's order.
func inArchive(ctx context.Context, q db.Querier, limit int, queryOf func(messageTable) (string, []any)) (found []LogEntry, err error) {
	for _, table := range archiveTables {
		query, args := queryOf(table)
		more, err := db.All(ctx, q, archivedFields, query, args...)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return FirstInLog(found, limit), nil
}

// ArchiveOfPhone is LogOfPhone for the archive.
func ArchiveOfPhone(ctx context.Context, q db.Querier, merchant ident.Merchant, f LogFilter, after LogPosition, limit int) ([]LogEntry, error) {
	where, args := f.whereMessages(merchant, f.Phone, f.Campaign, f.Staff, after.Stamp)
	return inArchive(ctx, q, limit, func(t messageTable) (string, []any) {
		return selectArchived + t.fromRecipients() + "AND r.recipient = ? " + inLog + "AND " + stamp + " < ? " +
			where + "ORDER BY 2 DESC LIMIT ?", append(args, limit)
	})
}

// ArchiveBatches is LogBatches for the archive.
func ArchiveBatches(ctx context.Context, q db.Querier, merchant ident.Merchant, f LogFilter, after LogPosition, below int64, limit int) ([]Batch, error) {
	where, args := f.whereStatus("t", "t.hour", "t.hour + "+strconv.FormatInt(time.Hour.Milliseconds(), 10), merchant, f.Campaign, f.Staff, after.Stamp, below)
	return db.All(ctx, q, archivedBatchFields, selectArchivedBatch+notDeleted+inLog+`
		AND b.id <= ? AND b.newest < ? AND EXISTS (SELECT 1 FROM archived_totals t WHERE t.batch_id = b.id `+where+`)
		ORDER BY b.newest DESC LIMIT ?`, append(args, limit)...)
}

// ArchiveOfBatches is LogOfBatches for the archive. That has no status index, so a rare status costs a read of the whole
// batch.
func ArchiveOfBatches(ctx context.Context, q db.Querier, batches []Batch, f LogFilter, after LogPosition, limit int) ([]LogEntry, error) {
	matches, err := maxMatchesByBatch(ctx, q, "archived_totals", batches, f)
	if err != nil {
		return nil, err
	}
	reader := newRangeReader(after, limit, func(ranges []seqRange) ([]LogEntry, error) {
		return inArchive(ctx, q, limit, func(t messageTable) (string, []any) {
			return selectRanges(selectArchived+" FROM "+t.name, ranges, f, after, limit)
		})
	})
	for i, batch := range batches {
		if _, err := reader.add(seqRange{batch: &batches[i], firstSeq: 1, lastSeq: batch.LastSeq, maxMatches: matches[batch.ID]}); err != nil {
			return nil, err
		}
	}
	return reader.finish()
}

// RecentlyContacted returns the given numbers that have replied or been sent an SMS since a time, or have an SMS
// pending. A number may be returned more than once.
func RecentlyContacted(ctx context.Context, q db.Querier, merchant ident.Merchant, numbers []phone.Number, since time.Time) ([]phone.Number, error) {
	found, err := allIn(ctx, q, db.Column[phone.Number], "SELECT DISTINCT phone FROM replies WHERE merchant_id = ? AND received_at >= ? AND phone IN ",
		numbers, merchant, db.Millis(since))
	if err != nil {
		return nil, err
	}
	for _, table := range append([]messageTable{liveTable}, archiveTables...) {
		query, args := "SELECT DISTINCT r.recipient"+table.fromRecipients(), []any{merchant}
		if table != liveTable {
			query += "AND b.ended_at >= ? "
			args = append(args, db.Millis(since))
		}
		more, err := allIn(ctx, q, db.Column[phone.Number],
			query+"AND NOT "+isNotification+" AND NOT b.sandbox AND (m.state = ? OR m.attempts > 0 AND m.status_at >= ?) AND r.recipient IN ",
			numbers, append(args, messaging.Pending, db.Millis(since))...)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return found, nil
}

package store

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// LogPosition orders the message log: newest first, and a campaign's messages by seq, which is phone order. Stamp is a
// time-ordered ID: a single message's seq, or a campaign's batch.
type LogPosition struct{ Stamp, Seq int64 }

// LogStart is the position before every message.
var LogStart = LogPosition{Stamp: math.MaxInt64}

// Compare is negative if p comes first.
func (p LogPosition) Compare(other LogPosition) int {
	return cmp.Or(cmp.Compare(other.Stamp, p.Stamp), cmp.Compare(p.Seq, other.Seq))
}

// LogEntry is a message in the log.
type LogEntry struct {
	Batch ident.ID
	Stamp int64
	messaging.Message
}

// Position returns the message's position in the log.
func (l LogEntry) Position() LogPosition { return LogPosition{Stamp: l.Stamp, Seq: l.Seq} }

const (
	stamp    = "CASE m.occasion WHEN 0 THEN m.batch_id ELSE m.occasion END"
	launched = "AND b.state NOT IN ('" + string(messaging.BatchStaging) + "', '" + string(messaging.BatchDiscarded) + "') "
)

var (
	visibleBatch    = launched + inLog
	logEntryColumns = "m.batch_id, " + stamp + ", " + messageColumns.sql()
	// selectByRecipient finds a number by searching each batch's index, since an index across batches would be
	// rewritten whole by every campaign. The alias r reads only what that index holds, and m reads the rest. If r were
	// asked for more, SQLite would scan the batch instead.
	selectByRecipient = "SELECT " + logEntryColumns + ` FROM batches b CROSS JOIN messages r ON r.batch_id = b.id
		CROSS JOIN messages m ON m.batch_id = r.batch_id AND m.seq = r.seq WHERE b.merchant_id = ? AND r.recipient = ? `
)

func logEntryFields(l *LogEntry) []any {
	fields := append(make([]any, 0, 2+len(messageColumns)), &l.Batch, &l.Stamp)
	return messageColumns.appendFields(fields, &l.Message)
}

// LogOfPhone returns the matching messages to one number that follow a position.
func LogOfPhone(ctx context.Context, q db.Querier, merchant ident.Merchant, f LogFilter, after LogPosition, limit int) ([]LogEntry, error) {
	where, args := f.whereBatches(f.whereMessages(merchant, f.Phone, f.Campaign, f.Staff))
	return db.All(ctx, q, logEntryFields, selectByRecipient+visibleBatch+where+"AND "+stamp+" < ? ORDER BY 2 DESC LIMIT ?",
		append(args, after.Stamp, limit)...)
}

// LogBatches returns the batches that may have matching messages after a position, newest first. It considers only
// batches whose Newest is less than below.
func LogBatches(ctx context.Context, q db.Querier, merchant ident.Merchant, f LogFilter, after LogPosition, below int64, limit int) ([]Batch, error) {
	where, args := f.whereStatus("t", "t.hour", "t.hour + "+strconv.FormatInt(time.Hour.Milliseconds(), 10), merchant, f.Campaign, f.Staff, after.Stamp, below)
	only, args := f.whereBatches("", args)
	return db.All(ctx, q, batchFields, selectBatch+visibleBatch+`AND b.id <= ? AND b.newest < ?
		AND EXISTS (SELECT 1 FROM totals t WHERE t.batch_id = b.id AND t.messages > 0 `+where+`) `+only+`
		ORDER BY b.newest DESC LIMIT ?`, append(args, limit)...)
}

// CountLog counts the messages of a filter that is InTotals.
func CountLog(ctx context.Context, q db.Querier, merchant ident.Merchant, f LogFilter) (int, error) {
	return f.count(ctx, q, merchant, "batches b CROSS JOIN totals t", launched)
}

// CountArchive is CountLog for the archive.
func CountArchive(ctx context.Context, q db.Querier, merchant ident.Merchant, f LogFilter) (int, error) {
	return f.count(ctx, q, merchant, "archived_batches b CROSS JOIN archived_totals t", notDeleted)
}

func (f LogFilter) count(ctx context.Context, q db.Querier, merchant ident.Merchant, tables, batchCondition string) (int, error) {
	where, args := f.whereStatus("t", "", "", merchant, f.Campaign, f.Staff)
	return db.Get[int](ctx, q, "SELECT COALESCE(SUM(t.messages), 0) FROM "+tables+" ON t.batch_id = b.id WHERE b.merchant_id = ? "+
		batchCondition+inLog+where, args...)
}

// LogOfBatches returns the first matching messages of some batches, which LogBatches gave, that follow a position. It
// reads only the ranges of seqs in which the status index has a match.
func LogOfBatches(ctx context.Context, q db.Querier, batches []Batch, f LogFilter, after LogPosition, limit int) ([]LogEntry, error) {
	reader := newRangeReader(after, limit, func(ranges []seqRange) ([]LogEntry, error) {
		query, args := selectRanges("SELECT "+logEntryColumns+" FROM messages", ranges, f, after, limit)
		return db.All(ctx, q, logEntryFields, query, args...)
	})
	ofSparse, err := rangesOfSparseBatches(ctx, q, batches, f)
	if err != nil {
		return nil, err
	}
	for i, batch := range batches {
		if ranges, sparse := ofSparse[batch.ID]; sparse {
			_, err = reader.add(ranges...)
		} else {
			err = reader.addFromIndex(ctx, q, &batches[i], f)
		}
		if err != nil {
			return nil, err
		}
	}
	return reader.finish()
}

// FirstInLog sorts messages into the log's order, and returns the first of them.
func FirstInLog(found []LogEntry, limit int) []LogEntry {
	slices.SortFunc(found, func(a, b LogEntry) int { return a.Position().Compare(b.Position()) })
	return found[:min(len(found), limit)]
}

// seqsAfter returns the range of a batch's seqs that follow a position in the log, and their SQL order there.
func (b *Batch) seqsAfter(after LogPosition) (first, last int64, order string) {
	switch {
	case !b.Traits().Staged:
		return 1, after.Stamp - 1, "DESC"
	case int64(b.ID) == after.Stamp:
		return after.Seq + 1, math.MaxInt64, "ASC"
	default:
		return 1, math.MaxInt64, "ASC"
	}
}

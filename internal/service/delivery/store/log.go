package store

import (
	"cmp"
	"context"
	"math"
	"strconv"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// LogPosition orders the message log: newest first, and a campaign's messages by phone. Stamp is an ID, so it is a time: that
// of a single message, or of a campaign's batch.
type LogPosition struct{ Stamp, Seq int64 }

// LogStart is before every message.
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

// Position returns where the message stands in the log.
func (l LogEntry) Position() LogPosition { return LogPosition{Stamp: l.Stamp, Seq: l.Seq} }

// LogFilter narrows the log. A zero field matches everything.
type LogFilter struct {
	Phone phone.Number
	// LastDigits is what the number ends in.
	LastDigits string
	Campaign   ident.ID
	Channel    ident.ID
	State      messaging.State
	Reason     messaging.Reason
	// From is the earliest At, and To is after the latest.
	From, To time.Time
	// Text is only narrowed down here. The caller renders what is left.
	Text string
	// Staff asks for the notes, instead of the SMS.
	Staff bool
	// Batches are the only ones to look in, when the search index answers for the rest.
	Batches []ident.ID
}

// whereBatches adds the condition on the batches b.
func (f LogFilter) whereBatches(where string, args []any) (string, []any) {
	if len(f.Batches) == 0 {
		return where, args
	}
	list, args := db.In(f.Batches, args...)
	return where + "AND b.id IN " + list + " ", args
}

// whereStatus returns the conditions on a table whose rows stand for messages from one time to another, and their
// arguments after the given ones.
func (f LogFilter) whereStatus(table, earliest, latest string, before ...any) (where string, args []any) {
	args = before
	add := func(given bool, condition string, value any) {
		if given {
			where, args = where+"AND "+condition+" ", append(args, value)
		}
	}
	add(f.State != 0, table+".state = ?", f.State)
	add(f.Reason != "", table+".reason = ?", f.Reason)
	add(f.Channel != 0, table+".channel_id = ?", f.Channel)
	add(!f.From.IsZero(), latest+" >= ?", db.Millis(f.From))
	add(!f.To.IsZero(), earliest+" < ?", db.Millis(f.To))
	return where, args
}

const (
	stamp           = "CASE m.occasion WHEN 0 THEN m.batch_id ELSE m.occasion END"
	logEntryColumns = "m.batch_id, " + stamp + ", " + messageColumns
	// A number is found by probing each batch. An index across batches would be rewritten whole by every campaign.
	// The probe r reads only what its index holds. Asked for more, SQLite would rather scan the batch.
	selectByRecipient = "SELECT " + logEntryColumns + ` FROM batches b CROSS JOIN messages r ON r.batch_id = b.id
		CROSS JOIN messages m ON m.batch_id = r.batch_id AND m.seq = r.seq WHERE b.merchant_id = ? AND r.recipient = ? `
	launched     = "AND b.state NOT IN ('" + string(messaging.BatchStaging) + "', '" + string(messaging.BatchDiscarded) + "') "
	visibleBatch = launched + "AND ? IN (0, b.campaign_id) AND b.staff = ? "
)

func logEntryFields(l *LogEntry) []any {
	return append([]any{&l.Batch, &l.Stamp}, messageFields(&l.Message)...)
}

// LogOfPhone returns the messages to one number that follow a place.
func LogOfPhone(ctx context.Context, q db.Querier, merchant ident.Merchant, f LogFilter, after LogPosition, limit int) ([]LogEntry, error) {
	where, args := f.whereBatches(f.whereMessages(merchant, f.Phone, f.Campaign, f.Staff))
	return db.All(ctx, q, logEntryFields, selectByRecipient+visibleBatch+where+"AND "+stamp+" < ? ORDER BY 2 DESC LIMIT ?",
		append(args, after.Stamp, limit)...)
}

// LogBatches returns the batches that may have matching messages after a place, from those whose Newest is below a
// bound, newest first.
func LogBatches(ctx context.Context, q db.Querier, merchant ident.Merchant, f LogFilter, after LogPosition, below int64, limit int) ([]Batch, error) {
	where, args := f.whereStatus("t", "t.hour", "t.hour + "+strconv.FormatInt(time.Hour.Milliseconds(), 10), merchant, f.Campaign, f.Staff, after.Stamp, below)
	only, args := f.whereBatches("", args)
	return db.All(ctx, q, batchFields, selectBatch+visibleBatch+`AND b.id <= ? AND b.newest < ?
		AND EXISTS (SELECT 1 FROM totals t WHERE t.batch_id = b.id AND t.messages > 0 `+where+`) `+only+`
		ORDER BY b.newest DESC LIMIT ?`, append(args, limit)...)
}

// InTotals reports whether the totals count exactly the messages that the filter picks.
func (f LogFilter) InTotals() bool {
	return f.Phone == "" && f.LastDigits == "" && f.Text == "" && f.From.IsZero() && f.To.IsZero()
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
		batchCondition+"AND ? IN (0, b.campaign_id) AND b.staff = ? "+where, args...)
}

// LogOfBatch returns a batch's matching messages that follow a place. It reads only the stretches that the spans name.
func LogOfBatch(ctx context.Context, q db.Querier, b *Batch, f LogFilter, after LogPosition, limit int) (found []LogEntry, err error) {
	first, last, block, step, order := int64(1), int64(math.MaxInt64), int64(0), int64(1), "ASC"
	if b.Campaign == 0 {
		last, block, step, order = after.Stamp-1, b.blockOf(after.Stamp), -1, "DESC"
	} else if int64(b.ID) == after.Stamp {
		first, block = after.Seq+1, b.blockOf(after.Seq)
	}
	where, args := f.whereMessagesOf(b)
	query := "SELECT " + logEntryColumns + " FROM messages m WHERE m.batch_id = ? " + where + "AND m.seq BETWEEN ? AND ? ORDER BY m.seq " + order + " LIMIT ?"
	for {
		next, err := matchingBlocks(ctx, q, b, f, block)
		if err != nil {
			return nil, err
		}
		for _, s := range next {
			more, err := db.All(ctx, q, logEntryFields, query, append(args, max(first, s.firstSeq), min(last, s.lastSeq), limit-len(found))...)
			if found, block = append(found, more...), s.block+step; err != nil || len(found) == limit {
				return found, err
			}
		}
		if len(next) < blocksPerRead {
			return found, nil
		}
	}
}

// whereMessages is onStatus for the messages m themselves.
func (f LogFilter) whereMessages(before ...any) (where string, args []any) {
	where, args = f.whereStatus("m", "m.status_at", "m.status_at", before...)
	if f.LastDigits != "" {
		return where + "AND m.recipient LIKE ? ", append(args, "%"+f.LastDigits)
	}
	return where, args
}

func (f LogFilter) whereMessagesOf(b *Batch) (where string, args []any) {
	where, args = f.whereMessages(b.ID)
	if substring := f.RequiredSubstring(b); substring != "" {
		return where + "AND INSTR(m.variables, ?) > 0 ", append(args, substring)
	}
	return where, args
}

// RequiredSubstring returns what the values of a batch's message must hold for its text to match, if anything.
func (f LogFilter) RequiredSubstring(b *Batch) string {
	if f.Text == "" {
		return ""
	}
	wording, err := b.Version.Parse()
	if err != nil {
		return ""
	}
	return wording.Clue(f.Text)
}

package store

import (
	"context"
	"math"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// RangeOf names some messages of one block to the search index.
func (b *Batch) RangeOf(first, last int64) indexer.Range {
	return indexer.Range{Key: indexer.Key{Group: b.ID, Block: b.blockOf(first)}, Owner: ident.ID(b.Merchant), First: first, Last: last}
}

// Ranges returns where the changes lie, one range for each block.
func (s StatusIndexDelta) Ranges(b *Batch) (ranges []indexer.Range) {
	places := map[int64]int{}
	for key, changed := range s {
		if i, known := places[key.block]; known {
			ranges[i].First, ranges[i].Last = min(ranges[i].First, changed.firstSeq), max(ranges[i].Last, changed.lastSeq)
		} else {
			places[key.block], ranges = len(ranges), append(ranges, b.RangeOf(changed.firstSeq, changed.lastSeq))
		}
	}
	return ranges
}

// AllRanges returns where all of a batch's messages lie.
func AllRanges(ctx context.Context, q db.Querier, merchant ident.Merchant, batch ident.ID) ([]indexer.Range, error) {
	return db.All(ctx, q, func(r *indexer.Range) []any {
		r.Owner, r.Group = ident.ID(merchant), batch
		return []any{&r.Block, &r.First, &r.Last}
	}, "SELECT block, MIN(first_seq), MAX(last_seq) FROM spans WHERE batch_id = ? GROUP BY block", batch)
}

// NextLaunched returns any merchant's first batch in the log after an ID, or db.ErrNoRows.
func NextLaunched(ctx context.Context, q db.Querier, after ident.ID) (BatchRef, error) {
	return db.One(ctx, q, batchRefFields, "SELECT b.id, b.merchant_id FROM batches b WHERE b.id > ? "+launched+"ORDER BY b.id LIMIT 1", after)
}

// OldestBatch returns the first ID of any merchant's batches, or a new one if there is none.
func OldestBatch(ctx context.Context, q db.Querier) (ident.ID, error) {
	return db.Get[ident.ID](ctx, q, "SELECT COALESCE(MIN(id), ?) FROM batches", ident.New())
}

// CampaignBatches returns those of a campaign's batches that are in the log.
func CampaignBatches(ctx context.Context, q db.Querier, merchant ident.Merchant, f LogFilter) ([]Batch, error) {
	return LogBatches(ctx, q, merchant, LogFilter{Campaign: f.Campaign, Staff: f.Staff}, LogStart, math.MaxInt64, maxListLength)
}

// Searchable returns what the search index needs of the messages in a range.
func Searchable(ctx context.Context, q db.Querier, b *Batch, first, last int64) ([]messaging.Message, error) {
	return db.All(ctx, q, func(m *messaging.Message) []any {
		return []any{&m.Seq, &m.Recipient, (*values)(&m.Values), &m.State, &m.Reason, &m.Channel, db.Time(&m.At)}
	}, `SELECT seq, COALESCE(recipient, ''), variables, state, reason, channel_id, status_at FROM messages
		WHERE batch_id = ? AND seq BETWEEN ? AND ? ORDER BY seq`, b.ID, first, last)
}

// LogAt returns those of some messages that are in a merchant's log and match, in no order.
func LogAt(ctx context.Context, q db.Querier, merchant ident.Merchant, f LogFilter, ids []messaging.MessageID) (found []LogEntry, err error) {
	byBatch := map[ident.ID][]int64{}
	for _, id := range ids {
		byBatch[id.Batch] = append(byBatch[id.Batch], id.Seq)
	}
	for batch, seqs := range byBatch {
		where, args := f.whereStatus("m", "m.status_at", "m.status_at", batch, merchant, f.Campaign, f.Staff, f.Phone)
		more, err := allIn(ctx, q, logEntryFields, "SELECT "+logEntryColumns+` FROM batches b CROSS JOIN messages m ON m.batch_id = b.id
			WHERE b.id = ? AND b.merchant_id = ? `+visibleBatch+"AND ? IN ('', m.recipient) "+where+"AND m.seq IN ", seqs, args...)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return found, nil
}

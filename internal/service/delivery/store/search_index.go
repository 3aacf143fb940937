package store

import (
	"context"
	"math"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// RangeOf returns the search index's range for some messages of one block.
func (b *Batch) RangeOf(first, last int64) indexer.Range {
	return indexer.Range{Key: indexer.Key{Group: b.ID, Block: b.blockOf(first)}, Owner: ident.ID(b.Merchant), First: first, Last: last}
}

// Ranges returns the seqs that the delta covers, as one range of the search index for each block.
func (s StatusIndexDelta) Ranges(b *Batch) (ranges []indexer.Range) {
	indexOfBlock := map[int64]int{}
	for key, entry := range s {
		i, known := indexOfBlock[key.block]
		if !known {
			indexOfBlock[key.block] = len(ranges)
			ranges = append(ranges, b.RangeOf(entry.firstSeq, entry.lastSeq))
			continue
		}
		ranges[i].First = min(ranges[i].First, entry.firstSeq)
		ranges[i].Last = max(ranges[i].Last, entry.lastSeq)
	}
	return ranges
}

// AllRanges returns the search index's ranges for all of a batch's messages.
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

// LogAt returns the given messages that are in a merchant's log and match a filter, in no particular order.
func LogAt(ctx context.Context, q db.Querier, merchant ident.Merchant, f LogFilter, ids []messaging.MessageID) (found []LogEntry, err error) {
	err = forMessageIDs(ids, func(idsTable string, args []any) error {
		where, args := f.whereStatus("m", "m.status_at", "m.status_at", append(args, merchant, f.Campaign, f.Staff, f.Phone)...)
		more, err := db.All(ctx, q, logEntryFields, "SELECT "+logEntryColumns+" FROM "+idsTable+` CROSS JOIN batches b ON b.id = ids.batch_id
			CROSS JOIN messages m ON m.batch_id = ids.batch_id AND m.seq = ids.seq
			WHERE b.merchant_id = ? `+visibleBatch+"AND ? IN ('', m.recipient) "+where, args...)
		found = append(found, more...)
		return err
	})
	return found, err
}

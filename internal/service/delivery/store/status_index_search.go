package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

const (
	blocksPerRead = 64
	spanColumns   = "s.block, MIN(s.first_seq), MAX(s.last_seq), SUM(s.messages)"
)

func spanFields(r *seqRange) []any { return []any{&r.block, &r.firstSeq, &r.lastSeq, &r.maxMatches} }

// rangesOfSparseBatches reads together the ranges that may match a filter, in the order of the log, of those batches that
// can have only a few.
func rangesOfSparseBatches(ctx context.Context, q db.Querier, batches []Batch, f LogFilter) (map[ident.ID][]seqRange, error) {
	matches, err := maxMatchesByBatch(ctx, q, "totals", batches, f)
	if err != nil {
		return nil, err
	}
	var ids []ident.ID
	byID, ranges := map[ident.ID]*Batch{}, map[ident.ID][]seqRange{}
	for i, b := range batches {
		if matches[b.ID] <= blocksPerRead || b.Traits().Staged && b.blockOf(b.LastSeq) < blocksPerRead {
			ids = append(ids, b.ID)
			byID[b.ID], ranges[b.ID] = &batches[i], nil
		}
	}
	err = inChunks(ids, nil, func(list string, args []any) error {
		where, args := f.whereStatus("s", "s.earliest", "s.latest", args...)
		return db.Each(ctx, q, func(row db.Row) error {
			var id ident.ID
			var r seqRange
			err := row.Scan(append(spanFields(&r), &id)...)
			r.batch = byID[id]
			ranges[id] = append(ranges[id], r)
			return err
		}, "SELECT "+spanColumns+", s.batch_id FROM spans s WHERE s.batch_id IN "+list+" AND s.messages > 0 "+where+"GROUP BY s.batch_id, s.block", args...)
	})
	if err != nil {
		return nil, fmt.Errorf("read status index: %w", err)
	}
	for _, ofBatch := range ranges {
		slices.SortFunc(ofBatch, func(a, b seqRange) int { return a.start().Compare(b.start()) })
	}
	return ranges, nil
}

// addFromIndex adds a batch's ranges that may match a filter, for as long as they could reach the page.
func (r *rangeReader) addFromIndex(ctx context.Context, q db.Querier, b *Batch, f LogFilter) error {
	if r.isPast(seqRange{batch: b, firstSeq: 1, lastSeq: b.LastSeq}) {
		return nil
	}
	block, step, rest := int64(0), int64(1), "AND s.block >= ? GROUP BY s.block ORDER BY s.block"
	if !b.Traits().Staged {
		block, step, rest = b.blockOf(r.after.Stamp), -1, "AND s.block <= ? GROUP BY s.block ORDER BY s.block DESC"
	} else if int64(b.ID) == r.after.Stamp {
		block = b.blockOf(r.after.Seq)
	}
	where, args := f.whereStatus("s", "s.earliest", "s.latest", b.ID)
	for {
		ranges, err := db.All(ctx, q, spanFields, "SELECT "+spanColumns+" FROM spans s WHERE s.batch_id = ? AND s.messages > 0 "+where+rest+" LIMIT ?",
			append(args, block, blocksPerRead)...)
		if err != nil {
			return fmt.Errorf("read status index: %w", err)
		}
		for i := range ranges {
			ranges[i].batch = b
		}
		wantsMore, err := r.add(ranges...)
		if err != nil || !wantsMore || len(ranges) < blocksPerRead {
			return err
		}
		block = ranges[blocksPerRead-1].block + step
	}
}

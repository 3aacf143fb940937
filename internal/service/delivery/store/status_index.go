package store

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// The status index is the table spans. For each block of a batch's seqs, it records how many messages have each status
// and between which seqs and times they lie, so that a filter on the log reads only those ranges.
//
// A block is 1,024 messages of a campaign, or 17 seconds of single messages, whose seqs are time-ordered IDs.
const (
	campaignBlockBits = 10
	singlesBlockBits  = 35
)

func (b *Batch) blockOf(seq int64) int64 {
	if !b.Traits().Staged {
		return seq >> singlesBlockBits
	}
	return seq >> campaignBlockBits
}

type statusKey struct {
	block, minute int64
	channel       ident.ID
	state         messaging.State
	reason        messaging.Reason
}

// statusEntry counts the messages of one block that have one status. Its bounds only ever widen.
type statusEntry struct{ messages, firstSeq, lastSeq, earliest, latest int64 }

// StatusIndexDelta is one transaction's changes to a batch's status index.
type StatusIndexDelta map[statusKey]statusEntry

// Count adds messages under a status, or subtracts them if sign is -1. A run of seqs in one block updates the map once.
func (s StatusIndexDelta) Count(b *Batch, status messaging.Status, seqs []int64, sign int64) {
	at := db.Millis(status.At)
	key := statusKey{minute: db.Millis(status.At.Truncate(time.Minute)), channel: status.Channel, state: status.State, reason: status.Reason}
	for len(seqs) > 0 {
		key.block = b.blockOf(seqs[0])
		entry, known := s[key]
		if !known {
			entry = statusEntry{firstSeq: math.MaxInt64, earliest: at}
		}
		for len(seqs) > 0 && b.blockOf(seqs[0]) == key.block {
			entry.messages += sign
			entry.firstSeq = min(entry.firstSeq, seqs[0])
			entry.lastSeq = max(entry.lastSeq, seqs[0])
			seqs = seqs[1:]
		}
		entry.earliest = min(entry.earliest, at)
		entry.latest = max(entry.latest, at)
		s[key] = entry
	}
}

// UpdateStatusIndex stores a delta. An entry whose count is 0 is stored too, since it may widen the bounds, as when two
// messages swap states.
func UpdateStatusIndex(ctx context.Context, tx *db.Tx, b *Batch, changes StatusIndexDelta) error {
	var rows []any
	for key, s := range changes {
		rows = append(rows, b.ID, key.block, key.minute, key.channel, key.state, key.reason, s.messages, s.firstSeq, s.earliest, s.lastSeq, s.latest)
	}
	columns := []string{"batch_id", "block", "minute", "channel_id", "state", "reason", "messages", "first_seq", "earliest", "last_seq", "latest"}
	return tx.QueueInsert(ctx, db.Insert{Table: "spans", Columns: columns, Add: columns[6:7], Least: columns[7:9], Greatest: columns[9:]}, rows...)
}

const blocksPerRead = 64

// firstBlockAfter returns the block at which a batch's messages that follow a position begin.
func (b *Batch) firstBlockAfter(after LogPosition) int64 {
	switch {
	case !b.Traits().Staged:
		return b.blockOf(after.Stamp)
	case int64(b.ID) == after.Stamp:
		return b.blockOf(after.Seq)
	default:
		return 0
	}
}

// nextBlock returns the start of the block that follows the range's in the log.
func (r seqRange) nextBlock() seqRange {
	if !r.batch.Traits().Staged {
		return seqRange{batch: r.batch, block: r.block - 1}
	}
	return seqRange{batch: r.batch, block: r.block + 1}
}

// matchingRanges returns, for the batch of each start and from its block on, the next ranges that may match a filter.
// They are in the order of the log.
func matchingRanges(ctx context.Context, q db.Querier, f LogFilter, starts ...seqRange) (map[ident.ID][]seqRange, error) {
	var queries []string
	var args []any
	batches := map[ident.ID]*Batch{}
	for _, start := range starts {
		batches[start.batch.ID] = start.batch
		rest := "AND s.block >= ? GROUP BY s.block ORDER BY s.block"
		if !start.batch.Traits().Staged {
			rest = "AND s.block <= ? GROUP BY s.block ORDER BY s.block DESC"
		}
		where, whereArgs := f.whereStatus("s", "s.earliest", "s.latest", start.batch.ID)
		queries = append(queries, "SELECT MIN(s.batch_id), s.block, MIN(s.first_seq), MAX(s.last_seq), SUM(s.messages) FROM spans s "+
			"WHERE s.batch_id = ? AND s.messages > 0 "+where+rest+" LIMIT ?")
		args = append(args, whereArgs...)
		args = append(args, start.block, blocksPerRead)
	}
	ranges := map[ident.ID][]seqRange{}
	err := db.Each(ctx, q, func(row db.Row) error {
		var id ident.ID
		var r seqRange
		err := row.Scan(&id, &r.block, &r.firstSeq, &r.lastSeq, &r.maxMatches)
		r.batch = batches[id]
		ranges[id] = append(ranges[id], r)
		return err
	}, unionAll(queries), args...)
	if err != nil {
		return nil, err
	}
	for _, ofBatch := range ranges {
		slices.SortFunc(ofBatch, func(a, b seqRange) int { return a.start().Compare(b.start()) })
	}
	return ranges, nil
}

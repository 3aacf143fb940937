package store

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// One statement reads at most this many ranges, and no more once they may hold this many matches.
const (
	maxRangesPerRead  = 128
	maxMatchesPerRead = 8192
)

// seqRange is a part of a batch that may have messages which match a filter.
type seqRange struct {
	batch             *Batch
	block             int64
	firstSeq, lastSeq int64
	// maxMatches is an upper bound on those messages.
	maxMatches int64
}

// start returns a position that no message of the range comes before.
func (r seqRange) start() LogPosition {
	if !r.batch.Traits().Staged {
		return LogPosition{Stamp: r.lastSeq}
	}
	return LogPosition{Stamp: int64(r.batch.ID), Seq: r.firstSeq}
}

// rangeReader finds the first messages of some ranges. It reads together as many ranges as could fill the page, so a
// page from a hundred small batches takes as few round trips as a page from a large one.
type rangeReader struct {
	after LogPosition
	limit int
	read  func([]seqRange) ([]LogEntry, error)

	found   []LogEntry
	waiting []seqRange
	// The waiting ranges are read once their maxMatches reach readAt.
	maxMatches, readAt int64
}

func newRangeReader(after LogPosition, limit int, read func([]seqRange) ([]LogEntry, error)) *rangeReader {
	return &rangeReader{after: after, limit: limit, read: read, readAt: int64(limit)}
}

// add takes ranges of one batch in the log's order, and reports whether its later ones could still reach the page.
func (r *rangeReader) add(ranges ...seqRange) (wantsMore bool, err error) {
	for _, next := range ranges {
		if first, last, _ := next.batch.seqsAfter(r.after); next.lastSeq < first || next.firstSeq > last {
			continue
		}
		if next.maxMatches >= r.readAt { // It is read alone.
			if err := r.readWaiting(); err != nil {
				return false, err
			}
		}
		if r.isPast(next) {
			return false, nil
		}
		r.waiting = append(r.waiting, next)
		r.maxMatches += next.maxMatches
		if r.maxMatches < r.readAt && len(r.waiting) < maxRangesPerRead {
			continue
		}
		if err := r.readWaiting(); err != nil {
			return false, err
		}
	}
	return true, nil
}

// isPast reports whether the page is full of messages that come before a range.
func (r *rangeReader) isPast(next seqRange) bool {
	return len(r.found) == r.limit && r.found[r.limit-1].Position().Compare(next.start()) < 0
}

func (r *rangeReader) readWaiting() error {
	if len(r.waiting) == 0 {
		return nil
	}
	more, err := r.read(r.waiting)
	if err != nil {
		return fmt.Errorf("read messages: %w", err)
	}
	r.found = FirstInLog(append(r.found, more...), r.limit)
	r.waiting, r.maxMatches = nil, 0
	// If the page is still short, the filter passes few of the messages, so the next read takes more ranges.
	r.readAt = min(4*r.readAt, maxMatchesPerRead)
	return nil
}

func (r *rangeReader) finish() ([]LogEntry, error) {
	err := r.readWaiting()
	return r.found, err
}

// selectRanges completes "SELECT … FROM table" to a query for the matches of some ranges that follow a position. Only a
// range that is read alone needs a limit, since a rangeReader puts together none that may have many.
func selectRanges(selectFrom string, ranges []seqRange, f LogFilter, after LogPosition, limit int) (query string, args []any) {
	var conditions []string
	var order string
	for _, r := range ranges {
		var first, last int64
		first, last, order = r.batch.seqsAfter(after)
		where, whereArgs := f.whereMessagesOf(r.batch)
		conditions = append(conditions, "m.batch_id = ? "+where+"AND m.seq BETWEEN ? AND ?")
		args = append(args, whereArgs...)
		args = append(args, max(first, r.firstSeq), min(last, r.lastSeq))
	}
	query = selectFrom + " m WHERE " + strings.Join(conditions, " OR ")
	if len(ranges) > 1 {
		return query, args
	}
	return query + " ORDER BY m.seq " + order + " LIMIT ?", append(args, limit)
}

// maxMatchesByBatch returns, from a table of totals, an upper bound on each batch's messages that match a filter.
func maxMatchesByBatch(ctx context.Context, q db.Querier, table string, batches []Batch, f LogFilter) (map[ident.ID]int64, error) {
	list, args := db.In(idsOf(batches))
	where, args := f.whereStatus("t", "t.hour", "t.hour + "+strconv.FormatInt(time.Hour.Milliseconds(), 10), args...)
	matches := map[ident.ID]int64{}
	err := db.Each(ctx, q, func(row db.Row) error {
		var id ident.ID
		var messages int64
		err := row.Scan(&id, &messages)
		matches[id] = messages
		return err
	}, "SELECT t.batch_id, SUM(t.messages) FROM "+table+" t WHERE t.batch_id IN "+list+" "+where+"GROUP BY t.batch_id", args...)
	if err != nil {
		return nil, fmt.Errorf("read totals: %w", err)
	}
	return matches, nil
}

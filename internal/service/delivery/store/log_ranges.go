package store

import (
	"fmt"
	"strings"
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
	limit int
	read  func([]seqRange) ([]LogEntry, error)

	found   []LogEntry
	waiting []seqRange
	// The waiting ranges are read once their maxMatches reach readAt.
	maxMatches, readAt int64
}

func newRangeReader(limit int, read func([]seqRange) ([]LogEntry, error)) *rangeReader {
	return &rangeReader{limit: limit, read: read, readAt: int64(limit)}
}

// add takes ranges of one batch in the log's order, and reports whether its later ones could still reach the page.
func (r *rangeReader) add(ranges ...seqRange) (wantsMore bool, err error) {
	for _, next := range ranges {
		if len(r.found) == r.limit && r.found[r.limit-1].Position().Compare(next.start()) < 0 {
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

// selectRanges completes "SELECT … FROM table" to a query for the first matches of each range that follow a position.
func selectRanges(selectFrom string, ranges []seqRange, f LogFilter, after LogPosition, limit int) (query string, args []any) {
	queries := make([]string, len(ranges))
	for i, r := range ranges {
		first, last, order := r.batch.seqsAfter(after)
		where, whereArgs := f.whereMessagesOf(r.batch)
		queries[i] = selectFrom + " m WHERE m.batch_id = ? " + where + "AND m.seq BETWEEN ? AND ? ORDER BY m.seq " + order + " LIMIT ?"
		args = append(args, whereArgs...)
		args = append(args, max(first, r.firstSeq), min(last, r.lastSeq), limit)
	}
	return unionAll(queries), args
}

// unionAll joins queries, each of which may have its own order and limit. The rows come in no particular order.
func unionAll(queries []string) string {
	if len(queries) == 1 {
		return queries[0]
	}
	return "SELECT * FROM (" + strings.Join(queries, ") part UNION ALL SELECT * FROM (") + ") part"
}

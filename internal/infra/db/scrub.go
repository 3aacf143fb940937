package db

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"
)

// Deleted rows linger in three places of a SQLite database: the write-ahead log, the free pages, and the unused middle
// of a page whose rows were moved, which secure_delete misses. VACUUM clears them, but stops every writer for as long as
// it takes to copy the file. So the unused bytes are zeroed in short transactions, by https://sqlite.org/fileformat2.html.

const (
	pagesPerRead, pagesPerCommit = 2048, 128
	// Pages that are not b-tree pages begin with a page number. Below this limit, that number's first byte is never a
	// b-tree page's type.
	maxPages = 1 << 25

	// How long writers wait behind one attempt to truncate the log, and how long until the next attempt.
	checkpointTimeout, checkpointInterval = 100 * time.Millisecond, 500 * time.Millisecond
	readerWaitTimeout                     = 10 * time.Minute
)

// Scrub removes from the database's files every trace of what was deleted before the call. It reads the whole database,
// and waits for older snapshots, such as a backup's, to end. On MySQL it does nothing, since the files belong to the
// server.
func (d *DB) Scrub(ctx context.Context) error {
	e, ok := d.engine.(*sqliteEngine)
	if !ok {
		return nil
	}
	if err := d.zeroUnusedBytes(ctx, e); err != nil {
		return fmt.Errorf("scrub %s: %w", e.path, err)
	}
	for deadline := time.Now().Add(readerWaitTimeout); time.Now().Before(deadline); {
		if truncated, err := e.truncateLog(ctx); truncated || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(checkpointInterval):
		}
	}
	return fmt.Errorf("scrub %s: a reader has kept its log in use for %s", e.path, readerWaitTimeout)
}

// zeroUnusedBytes runs beside writers, which renumber pages as they balance a tree, and so can move a page behind a
// pass. Such a page is in the write-ahead log, which a snapshot keeps from being reset, so the logged pages are zeroed
// last. The first pass leaves little for the second to add to that log.
func (d *DB) zeroUnusedBytes(ctx context.Context, e *sqliteEngine) error {
	if err := errors.Join(e.zeroFreePages(ctx), e.zeroGaps(ctx)); err != nil {
		return err
	}
	return d.Snapshot(ctx, func(q Querier) error {
		if _, err := Get[int](ctx, q, "SELECT COUNT(*) FROM sqlite_schema"); err != nil { // A snapshot begins at its first read.
			return err
		}
		if err := e.zeroGaps(ctx); err != nil {
			return err
		}
		return e.write(ctx, func(tx *Tx) error {
			logged, err := e.loggedPages(ctx, tx)
			if err != nil {
				return err
			}
			return zero(ctx, tx, logged, gapOf)
		})
	})
}

// loggedPages returns the pages that have a frame in the write-ahead log.
func (e *sqliteEngine) loggedPages(ctx context.Context, tx *Tx) (numbers []uint32, err error) {
	const logHeader, frameHeader = 32, 24
	type shape struct {
		size  int64
		count uint32
	}
	pages, err := One(ctx, tx, func(s *shape) []any { return []any{&s.size, &s.count} }, "SELECT page_size, page_count FROM pragma_page_size, pragma_page_count")
	if err != nil {
		return nil, err
	}
	log, err := os.Open(e.path + "-wal")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	field := make([]byte, 4)
	for at := int64(logHeader); ; at += frameHeader + pages.size {
		_, err := log.ReadAt(field, at)
		if errors.Is(err, io.EOF) {
			return slices.Compact(slices.Sorted(slices.Values(numbers))), nil
		}
		if err != nil {
			return nil, err
		}
		if number := binary.BigEndian.Uint32(field); number > 1 && number <= pages.count {
			numbers = append(numbers, number)
		}
	}
}

func (e *sqliteEngine) zeroGaps(ctx context.Context) error {
	for first := uint32(2); ; first += pagesPerRead { // The first page holds only the schema.
		count, err := Get[uint32](ctx, e, "PRAGMA page_count")
		if err != nil || first > count {
			return err
		}
		if count >= maxPages {
			return errors.New("it is too large; move the data to MySQL")
		}
		var dirty []uint32
		err = Each(ctx, e, func(row Row) error {
			var number uint32
			var page []byte
			if err := row.Scan(&number, &page); err != nil {
				return err
			}
			if !isZero(gapOf(page)) {
				dirty = append(dirty, number)
			}
			return nil
		}, "WITH RECURSIVE wanted(n) AS (SELECT ? UNION ALL SELECT n + 1 FROM wanted WHERE n < ?) "+
			"SELECT pgno, data FROM wanted CROSS JOIN sqlite_dbpage ON pgno = n", first, min(first+pagesPerRead-1, count))
		if err != nil {
			return err
		}
		for some := range slices.Chunk(dirty, pagesPerCommit) {
			if err := e.write(ctx, func(tx *Tx) error { return zero(ctx, tx, some, gapOf) }); err != nil {
				return err
			}
		}
	}
}

// gapOf returns the bytes between a b-tree page's cell pointers and its cells, and nothing of any other page.
func gapOf(page []byte) []byte {
	var header int
	switch page[0] {
	case 2, 5: // Interior pages.
		header = 12
	case 10, 13: // Leaves.
		header = 8
	default:
		return nil
	}
	from, to := header+2*int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
	if from >= to || to > len(page) {
		return nil
	}
	return page[from:to]
}

// zeroFreePages zeroes the pages that were freed before secure_delete was on. They are listed in a chain of trunk
// pages, each with the number of the next and a count. Each trunk gets a transaction, from the last backwards, since
// other writers change only the first.
func (e *sqliteEngine) zeroFreePages(ctx context.Context) error {
	for done, more := 0, true; more; done++ {
		err := e.write(ctx, func(tx *Tx) error {
			trunks, err := trunkPages(ctx, tx)
			if err != nil {
				return err
			}
			more = done+1 < len(trunks)
			if done >= len(trunks) {
				return nil
			}
			return zeroTrunk(ctx, tx, trunks[len(trunks)-1-done])
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// zeroTrunk zeroes the free pages that a trunk page lists, and the trunk's own bytes after that list.
func zeroTrunk(ctx context.Context, tx *Tx, number uint32) error {
	listEnd := func(trunk []byte) int { return 8 + 4*int(binary.BigEndian.Uint32(trunk[4:])) }
	trunk, err := readPage(ctx, tx, number)
	if err != nil {
		return err
	}
	var free []uint32
	for entry := range slices.Chunk(trunk[8:listEnd(trunk)], 4) {
		free = append(free, binary.BigEndian.Uint32(entry))
	}
	return errors.Join(zero(ctx, tx, free, func(page []byte) []byte { return page }),
		zero(ctx, tx, []uint32{number}, func(page []byte) []byte { return page[listEnd(page):] }))
}

func trunkPages(ctx context.Context, tx *Tx) ([]uint32, error) {
	// The first page names the first trunk at this offset. Each trunk names the next at its start.
	number, nextAt := uint32(1), 32
	var trunks []uint32
	for {
		page, err := readPage(ctx, tx, number)
		if err != nil {
			return nil, err
		}
		number = binary.BigEndian.Uint32(page[nextAt:])
		if number == 0 {
			return trunks, nil
		}
		trunks = append(trunks, number)
		nextAt = 0
	}
}

func readPage(ctx context.Context, tx *Tx, number uint32) ([]byte, error) {
	return Get[[]byte](ctx, tx, "SELECT data FROM sqlite_dbpage WHERE pgno = ?", number)
}

// zero clears a part of each page, as that page is now.
func zero(ctx context.Context, tx *Tx, numbers []uint32, partOf func(page []byte) []byte) error {
	for _, number := range numbers {
		page, err := readPage(ctx, tx, number)
		if err != nil {
			return err
		}
		if part := partOf(page); !isZero(part) {
			clear(part)
			if _, err := tx.Exec(ctx, "UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?", page, number); err != nil {
				return err
			}
		}
	}
	return nil
}

func isZero(part []byte) bool { return bytes.Count(part, []byte{0}) == len(part) }

// truncateLog moves the write-ahead log into the database and truncates it, unless a reader still needs it.
func (e *sqliteEngine) truncateLog(ctx context.Context) (truncated bool, err error) {
	err = e.withWriter(ctx, func(writer *sqliteConn) error {
		waitForLocks := func(timeout time.Duration) error {
			_, err := writer.conn.ExecContext(context.WithoutCancel(ctx), fmt.Sprint("PRAGMA busy_timeout = ", timeout.Milliseconds()))
			return err
		}
		if err := waitForLocks(checkpointTimeout); err != nil {
			return err
		}
		var frames, moved int
		busy, err := One(ctx, writer, func(busy *bool) []any { return []any{busy, &frames, &moved} }, "PRAGMA wal_checkpoint(TRUNCATE)")
		truncated = !busy
		return errors.Join(err, waitForLocks(sqliteBusyTimeout))
	})
	return truncated && err == nil, err
}

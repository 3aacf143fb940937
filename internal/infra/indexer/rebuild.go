package indexer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer/store"
	"github.com/hongyan-sms/hongyan/internal/infra/logindex"
)

// Invalidate abandons a service's indices, if it has any. The next Indexer to run builds new ones.
func Invalidate(ctx context.Context, database *db.DB, service string) error {
	tables := store.Tables(service)
	state, err := tables.State(ctx, database)
	if err != nil || state.Generation == 0 {
		return err
	}
	return database.Write(ctx, func(tx *db.Tx) error { return tables.End(ctx, tx, state.Generation) })
}

// rebuildIfMissing starts a rebuild if a call failed because an index that should exist is missing. It returns the
// failure.
func (ix *Indexer) rebuildIfMissing(ctx context.Context, seen store.State, failure error) error {
	if !errors.Is(failure, logindex.ErrMissing) {
		return failure
	}
	now, err := ix.tables.State(ctx, ix.db)
	if err != nil {
		return errors.Join(failure, err)
	}
	if !slices.Equal(now.Months, seen.Months) { // The index may have been dropped on purpose.
		return failure
	}
	err = ix.db.Write(ctx, func(tx *db.Tx) error { return ix.tables.End(ctx, tx, seen.Generation) })
	return errors.Join(failure, err)
}

// markAll does one step of marking every row for a new generation. Rows that are written meanwhile mark themselves.
func (ix *Indexer) markAll(ctx context.Context) (more bool, err error) {
	state, err := ix.tables.State(ctx, ix.db)
	if err != nil || state.MarkedTo == store.Never {
		return false, err
	}
	if state.Generation == 0 {
		ix.log.InfoContext(ctx, "building the search index")
		return true, ix.db.Write(ctx, func(tx *db.Tx) error { return ix.tables.Begin(ctx, tx) })
	}
	if state.MarkedTo == 0 {
		ix.warn(ctx, ix.dropUnused(ctx, ""))
	}
	ranges, last, err := ix.source.Walk(ctx, ix.db, state.MarkedTo)
	if err != nil {
		return false, fmt.Errorf("list the next blocks: %w", err)
	}
	if last == 0 {
		last = store.Never
	}
	return true, ix.db.Write(ctx, func(tx *db.Tx) error {
		if advanced, err := ix.tables.Advance(ctx, tx, state, last); err != nil || !advanced {
			return err
		}
		return ix.Mark(ctx, tx, 0, ranges...)
	})
}

// Rebuild makes new indices, and returns once they hold every row that was there. Running nodes share the work.
func (ix *Indexer) Rebuild(ctx context.Context) error {
	if err := Invalidate(ctx, ix.db, ix.source.Service); err != nil {
		return fmt.Errorf("abandon the old indices: %w", err)
	}
	for {
		more, err := ix.markAll(ctx)
		if err != nil {
			return fmt.Errorf("mark the rows: %w", err)
		}
		if !more {
			return ix.indexDue(ctx, time.Now())
		}
	}
}

// indexDue returns once every mark that was due by a time has been indexed, by this node or another.
func (ix *Indexer) indexDue(ctx context.Context, by time.Time) error {
	for {
		due, err := ix.tables.Due(ctx, ix.db, by, maxPublished)
		if err != nil {
			return fmt.Errorf("list the due marks: %w", err)
		}
		if len(due) == 0 {
			return nil
		}
		due = unclaimed(due)
		if len(due) == 0 {
			time.Sleep(publishInterval)
			continue
		}
		events, err := ix.claim(ctx, due)
		if err != nil {
			return fmt.Errorf("claim marks: %w", err)
		}
		if err := ix.indexAll(ctx, events...); err != nil {
			return err
		}
	}
}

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
func Distrust(ctx context.Context, database *db.DB, service string) error {
	tables := store.Tables(service)
	state, err := tables.State(ctx, database)
	if err != nil || state.Generation == 0 {
		return err
	}
	return database.Write(ctx, func(tx *db.Tx) error { return tables.End(ctx, tx, state.Generation) })
}

// rebuildIfMissing starts a rebuild if a call failed because an index that should exist is missing. It returns the
// failure.
func (m *Indexer) noticeLoss(ctx context.Context, seen store.State, failure error) error {
	if !errors.Is(failure, logindex.ErrMissing) {
		return failure
	}
	now, err := m.tables.State(ctx, m.db)
	if err != nil {
		return errors.Join(failure, err)
	}
	if !slices.Equal(now.Months, seen.Months) { // The index may have been dropped on purpose.
		return failure
	}
	err = m.db.Write(ctx, func(tx *db.Tx) error { return m.tables.End(ctx, tx, seen.Generation) })
	return errors.Join(failure, err)
}

// markAll does one step of marking every row for a new generation. Rows that are written meanwhile mark themselves.
func (m *Indexer) markAll(ctx context.Context) (more bool, err error) {
	state, err := m.tables.State(ctx, m.db)
	if err != nil || state.MarkedTo == store.Never {
		return false, err
	}
	if state.Generation == 0 {
		m.log.InfoContext(ctx, "building the search index")
		return true, m.db.Write(ctx, func(tx *db.Tx) error { return m.tables.Begin(ctx, tx) })
	}
	if state.MarkedTo == 0 {
		m.warn(ctx, m.dropUnused(ctx, ""))
	}
	ranges, last, err := m.source.Walk(ctx, m.db, state.MarkedTo)
	if err != nil {
		return false, fmt.Errorf("list the next blocks: %w", err)
	}
	if last == 0 {
		last = store.Never
	}
	return true, m.db.Write(ctx, func(tx *db.Tx) error {
		if mine, err := m.tables.Advance(ctx, tx, state, last); err != nil || !mine {
			return err
		}
		return m.Mark(ctx, tx, 0, ranges...)
	})
}

// Rebuild makes new indices, and returns once they hold every row that was there. Running nodes share the work.
func (m *Indexer) Rebuild(ctx context.Context) error {
	if err := Distrust(ctx, m.db, m.source.Service); err != nil {
		return fmt.Errorf("abandon the old indices: %w", err)
	}
	for {
		more, err := m.markAll(ctx)
		if err != nil {
			return fmt.Errorf("mark the rows: %w", err)
		}
		if !more {
			return m.indexDue(ctx, time.Now())
		}
	}
}

// indexDue returns once every mark that was due by a time has been indexed, by this node or another.
func (m *Indexer) indexDue(ctx context.Context, by time.Time) error {
	for {
		due, err := m.tables.Due(ctx, m.db, by, mostOut)
		if err != nil {
			return fmt.Errorf("list the due marks: %w", err)
		}
		if len(due) == 0 {
			return nil
		}
		due = notOut(due)
		if len(due) == 0 {
			time.Sleep(publishEvery)
			continue
		}
		events, err := m.take(ctx, due)
		if err != nil {
			return fmt.Errorf("claim marks: %w", err)
		}
		if err := m.indexAll(ctx, events...); err != nil {
			return err
		}
	}
}

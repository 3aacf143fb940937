package indexer

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer/store"
	"github.com/hongyan-sms/hongyan/internal/infra/logindex"
)

// Distrust gives up a service's indices, if it has any. The next Mirror to run builds new ones.
func Distrust(ctx context.Context, database *db.DB, service string) error {
	tables := store.Tables(service)
	state, err := tables.State(ctx, database)
	if err != nil || state.Generation == 0 {
		return err
	}
	return database.Write(ctx, func(tx *db.Tx) error { return tables.End(ctx, tx, state.Generation) })
}

// noticeLoss starts a rebuild if a call failed for want of an index that should be there. It returns the failure.
func (m *Indexer) noticeLoss(ctx context.Context, seen store.State, failure error) error {
	if !errors.Is(failure, logindex.ErrMissing) {
		return failure
	}
	now, err := m.tables.State(ctx, m.db)
	if err == nil && slices.Equal(now.Months, seen.Months) { // Otherwise it may have been dropped on purpose.
		err = m.db.Write(ctx, func(tx *db.Tx) error { return m.tables.End(ctx, tx, seen.Generation) })
	}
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
		return false, err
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
	err := Distrust(ctx, m.db, m.source.Service)
	for more := true; more && err == nil; {
		more, err = m.markAll(ctx)
	}
	for marked := time.Now(); err == nil; {
		var due []store.Mark
		if due, err = m.tables.Due(ctx, m.db, marked, mostOut); len(due) == 0 {
			break
		}
		if due = notOut(due); len(due) == 0 {
			time.Sleep(publishEvery)
			continue
		}
		var events []event
		if events, err = m.take(ctx, due); err == nil {
			err = m.indexAll(ctx, events...)
		}
	}
	return err
}

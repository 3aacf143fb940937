package indexer

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer/store"
	"github.com/hongyan-sms/hongyan/internal/infra/logindex"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Retire says in the caller's transaction that a group has left the log. It is behind until Remove.
func (m *Indexer) Retire(ctx context.Context, tx *db.Tx, owner, group ident.ID) error {
	if m == nil {
		return nil
	}
	return m.tables.Mark(ctx, tx, store.Never, []Range{{Key: Key{Group: group, Block: -1}, Owner: owner}})
}

// Retired returns a group that waits for Remove, that with an ID or else any for 0, or db.ErrNoRows.
func (m *Indexer) Retired(ctx context.Context, group ident.ID) (Range, error) {
	if m == nil {
		return Range{}, db.ErrNoRows
	}
	mark, err := m.tables.Retired(ctx, m.db, group)
	return mark.Range, err
}

// Remove deletes the documents of a retired group, which lie in one month, and forgets the group.
func (m *Indexer) Remove(ctx context.Context, retired Key, itsDocuments logindex.Query) error {
	state, err := m.tables.State(ctx, m.db)
	if month := m.monthOf(retired); err == nil && slices.Contains(state.Months, month) {
		err = m.noticeLoss(ctx, state, m.index.Delete(ctx, m.name(state.Generation, month), itsDocuments))
	}
	if err != nil {
		return err
	}
	return m.tables.DeleteGroup(ctx, m.db, retired.Group)
}

// DropMonths drops the indices of the months before that of a time.
func (m *Indexer) DropMonths(ctx context.Context, before time.Time) error {
	if err := m.tables.DeleteMonths(ctx, m.db, Month(before)); err != nil {
		return err
	}
	return m.dropUnused(ctx, Month(before))
}

// ForgetBlocks deletes the marks of every group's blocks below one, for a log whose blocks are times.
func (m *Indexer) ForgetBlocks(ctx context.Context, below int64) error {
	return m.tables.DeleteBlocks(ctx, m.db, below)
}

// dropUnused drops the indices of other generations, and those of the months before one.
func (m *Indexer) dropUnused(ctx context.Context, before string) error {
	start := m.source.Name + "."
	names, err := m.index.List(ctx, start)
	if err != nil {
		return err
	}
	state, err := m.tables.State(ctx, m.db) // It is read last, so no listed index is of a later generation.
	if err != nil {
		return err
	}
	for _, name := range names {
		generation, month, _ := strings.Cut(strings.TrimPrefix(name, start), ".")
		if generation != state.Generation.String() || month < before {
			err = errors.Join(err, m.index.Drop(ctx, name))
		}
	}
	return err
}

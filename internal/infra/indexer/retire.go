package indexer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer/store"
	"github.com/hongyan-sms/hongyan/internal/infra/logindex"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Retire records in the caller's transaction that a group has left the log. Searches leave the group to the database
// until Remove.
func (m *Indexer) Retire(ctx context.Context, tx *db.Tx, owner, group ident.ID) error {
	if m == nil {
		return nil
	}
	return m.tables.Mark(ctx, tx, store.Never, []Range{{Key: Key{Group: group, Block: -1}, Owner: owner}})
}

// Retired returns a group that waits for Remove, or db.ErrNoRows. It looks for the given group, or for any if that is
// 0.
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
	if err != nil {
		return fmt.Errorf("read the index's state: %w", err)
	}
	if month := m.monthOf(retired); slices.Contains(state.Months, month) {
		if err := m.index.Delete(ctx, m.name(state.Generation, month), itsDocuments); err != nil {
			return fmt.Errorf("delete from the index: %w", m.noticeLoss(ctx, state, err))
		}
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

// ForgetBlocks deletes the marks of every group's blocks below a number, for a log whose blocks are times.
func (m *Indexer) ForgetBlocks(ctx context.Context, below int64) error {
	return m.tables.DeleteBlocks(ctx, m.db, below)
}

// dropUnused drops the indices of other generations, and those of the months before a given month.
func (m *Indexer) dropUnused(ctx context.Context, before string) error {
	start := m.source.Name + "."
	names, err := m.index.List(ctx, start)
	if err != nil {
		return err
	}
	state, err := m.tables.State(ctx, m.db) // The state is read last, so no listed index is of a later generation.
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

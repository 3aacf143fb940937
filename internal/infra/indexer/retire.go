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
func (ix *Indexer) Retire(ctx context.Context, tx *db.Tx, owner, group ident.ID) error {
	if ix == nil {
		return nil
	}
	return ix.tables.Mark(ctx, tx, store.Never, []Range{{Key: Key{Group: group, Block: -1}, Owner: owner}})
}

// Retired returns a group that waits for Remove, or db.ErrNoRows. It looks for the given group, or for any if that is
// 0.
func (ix *Indexer) Retired(ctx context.Context, group ident.ID) (Range, error) {
	if ix == nil {
		return Range{}, db.ErrNoRows
	}
	mark, err := ix.tables.Retired(ctx, ix.db, group)
	return mark.Range, err
}

// Remove deletes the documents of a retired group, which lie in one month, and forgets the group.
func (ix *Indexer) Remove(ctx context.Context, retired Key, documents logindex.Query) error {
	state, err := ix.tables.State(ctx, ix.db)
	if err != nil {
		return fmt.Errorf("read the index's state: %w", err)
	}
	if month := ix.monthOf(retired); slices.Contains(state.Months, month) {
		if err := ix.index.Delete(ctx, ix.name(state.Generation, month), documents); err != nil {
			return fmt.Errorf("delete from the index: %w", ix.rebuildIfMissing(ctx, state, err))
		}
	}
	return ix.tables.DeleteGroup(ctx, ix.db, retired.Group)
}

// DropMonths drops the indices of the months before that of a time.
func (ix *Indexer) DropMonths(ctx context.Context, before time.Time) error {
	if err := ix.tables.DeleteMonths(ctx, ix.db, Month(before)); err != nil {
		return err
	}
	return ix.dropUnused(ctx, Month(before))
}

// ForgetBlocks deletes the marks of every group's blocks below a number, for a log whose blocks are times.
func (ix *Indexer) ForgetBlocks(ctx context.Context, below int64) error {
	return ix.tables.DeleteBlocks(ctx, ix.db, below)
}

// dropUnused drops the indices of other generations, and those of the months before a given month.
func (ix *Indexer) dropUnused(ctx context.Context, before string) error {
	start := ix.source.Name + "."
	names, err := ix.index.List(ctx, start)
	if err != nil {
		return err
	}
	state, err := ix.tables.State(ctx, ix.db) // The state is read last, so no listed index is of a later generation.
	if err != nil {
		return err
	}
	for _, name := range names {
		generation, month, _ := strings.Cut(strings.TrimPrefix(name, start), ".")
		if generation != state.Generation.String() || month < before {
			err = errors.Join(err, ix.index.Drop(ctx, name))
		}
	}
	return err
}

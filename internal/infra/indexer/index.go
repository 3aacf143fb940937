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

const retryDelay = 3 * time.Second

// handle indexes an event's blocks, and clears the marks that have not changed meanwhile.
func (ix *Indexer) handle(ctx context.Context, e event) error {
	indexed, failure := ix.indexBlocks(ctx, e)
	var again time.Time
	if failure != nil {
		indexed, again = nil, time.Now().Add(retryDelay)
	}
	err := ix.db.Write(ctx, func(tx *db.Tx) error {
		for _, key := range e {
			if err := ix.tables.Release(ctx, tx, key, again); err != nil {
				return fmt.Errorf("release a mark: %w", err)
			}
		}
		for _, mark := range indexed {
			if err := ix.tables.Clear(ctx, tx, mark); err != nil {
				return fmt.Errorf("clear a mark: %w", err)
			}
		}
		return nil
	})
	return errors.Join(failure, err)
}

// indexBlocks writes an event's blocks to the indices, and returns their marks. It reads the generation, the versions
// and the rows in one snapshot, so that they belong together.
func (ix *Indexer) indexBlocks(ctx context.Context, e event) (marks []store.Mark, err error) {
	var state store.State
	byMonth := map[string][]logindex.Document{}
	err = ix.db.Snapshot(ctx, func(q db.Querier) error {
		state, err = ix.tables.State(ctx, q)
		if err != nil || state.Generation == 0 {
			return err
		}
		for _, key := range e {
			mark, err := ix.tables.Get(ctx, q, key)
			if errors.Is(err, db.ErrNoRows) {
				continue
			}
			if err != nil {
				return fmt.Errorf("read a mark: %w", err)
			}
			documents, err := ix.source.Read(ctx, q, mark.Range)
			if err != nil {
				return fmt.Errorf("read a block's rows: %w", err)
			}
			month := ix.monthOf(key)
			for _, d := range documents {
				d.Version = mark.Version
				byMonth[month] = append(byMonth[month], d)
			}
			marks = append(marks, mark)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for month, documents := range byMonth {
		if err := ix.put(ctx, state, month, documents); err != nil {
			return nil, fmt.Errorf("write to the index: %w", err)
		}
	}
	return marks, nil
}

func (ix *Indexer) put(ctx context.Context, state store.State, month string, documents []logindex.Document) error {
	name := ix.name(state.Generation, month)
	if !slices.Contains(state.Months, month) {
		if err := ix.index.Create(ctx, name, ix.source.Layout); err != nil {
			return err
		}
		if err := ix.db.Write(ctx, func(tx *db.Tx) error { return ix.tables.AddMonth(ctx, tx, state.Generation, month) }); err != nil {
			return err
		}
	}
	for bulk := range slices.Chunk(documents, 2*rowsPerEvent) {
		if err := ix.index.Put(ctx, name, bulk); err != nil {
			return ix.rebuildIfMissing(ctx, state, err)
		}
	}
	return nil
}

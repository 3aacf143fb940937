package asset

import (
	"context"
	"errors"
	"fmt"
	"path"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
)

const (
	folder = "assets"
	// A file that has no row after this long was left by a crash.
	orphanedAfter = time.Hour
	sweepInterval = time.Hour
)

func fileKey(merchant ident.Merchant, id ident.ID) string {
	return path.Join(folder, merchant.String(), id.String())
}

// Run sweeps away the files that no asset has, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	loop.Run(ctx, s.deps.Log, "sweep assets", sweepInterval, nil, func(ctx context.Context) (bool, error) {
		return false, errors.Join(s.deleteLeftovers(ctx), s.deleteOrphans(ctx))
	})
}

func (s *Service) deleteLeftovers(ctx context.Context) error {
	leftovers, err := store.Leftovers(ctx, s.deps.DB)
	if err != nil {
		return fmt.Errorf("list the files of deleted assets: %w", err)
	}
	for _, leftover := range leftovers {
		if err := s.deps.Files.Delete(ctx, fileKey(leftover.Merchant, leftover.ID)); err != nil {
			return fmt.Errorf("delete an asset's file: %w", err)
		}
		if err := store.DeleteLeftover(ctx, s.deps.DB, leftover.Merchant, leftover.ID); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) deleteOrphans(ctx context.Context) error {
	orphans, _, err := s.compare(ctx)
	for key, written := range orphans {
		if s.deps.Clock().Sub(written) > orphanedAfter {
			err = errors.Join(err, s.deps.Files.Delete(ctx, key))
		}
	}
	return err
}

// DeleteWithoutFiles runs after a restore. It deletes the assets whose files the backup lacks, because they were
// deleted while it was made.
func (s *Service) DeleteWithoutFiles(ctx context.Context) error {
	_, withoutFile, err := s.compare(ctx)
	for _, lost := range withoutFile {
		err = errors.Join(err, s.write(ctx, lost.Merchant, func(tx *db.Tx) error { return store.DeleteAsset(ctx, tx, lost.Merchant, lost.ID) }))
	}
	return err
}

// compare returns the files that have no row, with when they were written, and the rows that have no file.
func (s *Service) compare(ctx context.Context) (orphans map[string]time.Time, withoutFile []store.AssetKey, err error) {
	files, err := s.deps.Files.List(ctx, folder)
	if err != nil {
		return nil, nil, fmt.Errorf("list files: %w", err)
	}
	rows, err := store.AllAssets(ctx, s.deps.DB)
	if err != nil {
		return nil, nil, fmt.Errorf("list assets: %w", err)
	}
	orphans = make(map[string]time.Time, len(files))
	for _, file := range files {
		orphans[file.Key] = file.Modified
	}
	for _, row := range rows {
		key := fileKey(row.Merchant, row.ID)
		if _, found := orphans[key]; !found {
			withoutFile = append(withoutFile, row)
		}
		delete(orphans, key)
	}
	return orphans, withoutFile, nil
}

package admin

import (
	"context"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/app"
)

// This file has the steps that a restore and a move share.

// requireEmptyDatabases accepts what an unfinished restore or move has left, and reports whether it found any.
func requireEmptyDatabases(ctx context.Context, config app.Config, advice string) (unfinished bool, err error) {
	for _, location := range config.Locations() {
		loading, err := location.Loading(ctx)
		if err != nil {
			return false, err
		}
		occupied, err := location.Occupied(ctx)
		if err != nil {
			return false, err
		}
		if occupied && !loading {
			return false, fmt.Errorf("%s is not empty; %s", location, advice)
		}
		unfinished = unfinished || loading
	}
	return unfinished, nil
}

// requireEmpty is requireEmptyDatabases for the file store too.
func requireEmpty(ctx context.Context, config app.Config, advice string) error {
	unfinished, err := requireEmptyDatabases(ctx, config, advice)
	if err != nil {
		return err
	}
	return config.WithFiles(ctx, func(files app.FileStore) error {
		stored, err := files.List(ctx, "")
		if len(stored) > 0 && !unfinished {
			return fmt.Errorf("%s is not empty; %s", files, advice)
		}
		return err
	})
}

// beginLoad marks every database as loading.
func beginLoad(ctx context.Context, config app.Config) error {
	for _, location := range config.Locations() {
		if err := location.BeginLoad(ctx); err != nil {
			return err
		}
	}
	return nil
}

package db

import (
	"context"
	"io/fs"

	"github.com/pressly/goose/v3"
)

// Inspection is a database that was opened as it is, to be read.
type Inspection struct {
	*DB
	// Stored is the version of the database's schema, and Known the last version that this release has a migration for.
	Stored, Known int64
	// Oldest is the version that a release must know to run on it.
	Oldest int64
}

// Inspect connects to an Installed location for the duration of one call, and migrates nothing.
func (p Location) Inspect(ctx context.Context, inspect func(Inspection) error) error {
	names, err := fs.Glob(p.Migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	return p.withDB(func(database *DB) (err error) {
		found := Inspection{DB: database}
		found.Known, err = goose.NumericComponent(names[len(names)-1])
		if err != nil {
			return err
		}
		found.Stored, err = Get[int64](ctx, database, "SELECT COALESCE(MAX(version_id), 0) FROM "+p.migrationsTable())
		if err != nil {
			return err
		}
		if found.Stored > 0 {
			found.Oldest, err = Get[int64](ctx, database, "SELECT MAX(version) FROM "+p.readableFromTable())
			if err != nil {
				return err
			}
		}
		return inspect(found)
	})
}

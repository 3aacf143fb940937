package backup

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/ops/export"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
)

// skippedFolders are left out of a backup. A restore fails the launches that frozen audiences belong to, and exports can
// be made again.
var skippedFolders = []string{"audiences", export.Folder}

// Source is an installation to back up.
type Source struct {
	// Databases are read in this order. The campaign service must come before delivery, so that the ledger in a backup is
	// never behind a campaign that says it was launched.
	Databases []db.Location
	// WithFiles opens the file store for the duration of use.
	WithFiles func(ctx context.Context, use func(blob.Store) error) error
	// Release is the version of this program.
	Release string
}

// Result describes a backup that was written.
type Result struct {
	Manifest
	// RecordErr says why the backup could not be recorded in the ops database, as on a read-only replica.
	RecordErr error
}

// Write copies every database and file to a new archive, which appears only once it is complete. It works beside a
// running server, needs no secret key, and migrates nothing.
func (s Source) Write(ctx context.Context, path string) (Result, error) {
	return s.write(ctx, path, func(out io.Writer) io.Writer { return out })
}

func (s Source) write(ctx context.Context, path string, limit func(io.Writer) io.Writer) (Result, error) {
	var result Result
	err := CreateFile(path, func(out io.Writer) error {
		return db.DumpAll(ctx, s.Databases, func(dumps []db.Dump) error {
			w := newWriter(limit(out), s.Release)
			err := s.WithFiles(ctx, func(files blob.Store) error { return w.write(ctx, dumps, files) })
			result.Manifest = w.manifest
			return err
		})
	})
	if err != nil {
		return result, err
	}
	result.RecordErr = s.record(ctx, result.MadeAt)
	return result, nil
}

// record stores in the ops database that a backup was made, wherever its file is.
func (s Source) record(ctx context.Context, madeAt time.Time) error {
	i := slices.IndexFunc(s.Databases, func(location db.Location) bool { return location.Service == store.Schema.Service })
	return s.Databases[i].Inspect(ctx, func(ops db.Inspection) error {
		if ops.Stored < ops.Known { // The database is about to be migrated, and may not have the table yet.
			return nil
		}
		return store.RecordBackup(ctx, ops.DB, madeAt)
	})
}

package app

import (
	"archive/zip"
	"compress/flate"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/disk"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/service/ops/backup"
	"github.com/hongyan-sms/hongyan/internal/service/ops/export"
)

// A restore fails the launches that frozen audiences belong to, and exports can be made again.
var notBackedUp = []string{"audiences", export.Folder}

// BackedUp says what a backup did.
type BackedUp struct {
	Manifest
	// Unnoted is why the installation could not be told of it, as on a read-only replica.
	Unnoted error
}

// Backup writes every database and file to a new archive, which appears only when it is whole. It works beside a
// running server, needs no secret key, and migrates nothing.
func Backup(ctx context.Context, config Config, path string) (BackedUp, error) {
	return writeBackup(ctx, config, path, func(out io.Writer) io.Writer { return out })
}

func writeBackup(ctx context.Context, config Config, path string, guard func(io.Writer) io.Writer) (made BackedUp, err error) {
	config = config.withAllRoles()
	if err := config.RequireInstalled(ctx); err != nil {
		return made, err
	}
	err = createWhole(path, func(out io.Writer) error {
		// Schemas has campaign before delivery, so the ledger is never behind a campaign that says it was launched.
		return db.DumpAll(ctx, config.Locations(), func(dumps []db.Dump) error {
			w := newBackupWriter(guard(out))
			err := config.WithFiles(ctx, func(files FileStore) error { return w.write(ctx, dumps, files) })
			made.Manifest = w.manifest
			return err
		})
	})
	if err != nil {
		return made, err
	}
	made.Unnoted = config.Location("ops").Inspect(ctx, func(ops db.Inspection) error {
		if ops.Stored < ops.Known { // It is about to be upgraded, and may have no place for the note.
			return nil
		}
		return backup.Note(ctx, ops.DB, made.MadeAt)
	})
	return made, nil
}

type backupWriter struct {
	entries  *zip.Writer
	manifest Manifest
}

func newBackupWriter(out io.Writer) *backupWriter {
	entries := zip.NewWriter(out)
	entries.RegisterCompressor(zip.Deflate, func(out io.Writer) (io.WriteCloser, error) { return flate.NewWriter(out, flate.BestSpeed) })
	return &backupWriter{entries, Manifest{Format: backupFormat, MadeAt: time.Now().UTC().Truncate(time.Second), Release: Version()}}
}

func (w *backupWriter) write(ctx context.Context, dumps []db.Dump, files blob.Store) error {
	if err := w.addFiles(ctx, files); err != nil { // They go first, since no snapshot keeps them from being deleted.
		return err
	}
	for _, dump := range dumps {
		if err := w.addService(ctx, dump); err != nil {
			return err
		}
	}
	if err := w.add(manifestEntry, func(out io.Writer) error { return json.NewEncoder(out).Encode(w.manifest) }); err != nil {
		return err
	}
	return w.entries.Close()
}

func (w *backupWriter) add(name string, write func(io.Writer) error) error {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: w.manifest.MadeAt}
	header.SetMode(0o600)
	entry, err := w.entries.CreateHeader(header)
	if err == nil {
		err = write(entry)
	}
	if err != nil {
		return fmt.Errorf("back up %s: %w", name, err)
	}
	return nil
}

func (w *backupWriter) addService(ctx context.Context, dump db.Dump) error {
	saved := SavedService{Name: dump.Service, Version: dump.Version, Partial: dump.Newer}
	for _, table := range dump.Tables {
		err := w.add(tableEntry(dump.Service, table.Name), func(out io.Writer) (err error) {
			table.Rows, err = dump.Write(ctx, table, out)
			return err
		})
		if err != nil {
			return err
		}
		saved.Tables = append(saved.Tables, table)
	}
	w.manifest.Services = append(w.manifest.Services, saved)
	return nil
}

func (w *backupWriter) addFiles(ctx context.Context, files blob.Store) error {
	stored, err := files.List(ctx, "")
	if err != nil {
		return err
	}
	for _, info := range stored {
		if folder, _, _ := strings.Cut(info.Key, "/"); slices.Contains(notBackedUp, folder) {
			continue
		}
		if err := w.addFile(ctx, files, info.Key); err != nil && !errors.Is(err, blob.ErrNotFound) {
			return err
		}
	}
	return ctx.Err()
}

// addFile copies the file aside first. One in a bucket may be deleted while it is read, and an entry cannot be taken back.
func (w *backupWriter) addFile(ctx context.Context, files blob.Store, key string) error {
	file, err := files.Open(ctx, key)
	if err != nil {
		return err
	}
	defer file.Close()
	aside, err := importing.ScratchFile()
	if err != nil {
		return fmt.Errorf("make a temporary file: %v", err) //nolint:errorlint // A missing folder must not pass for a deleted file.
	}
	defer importing.Discard(aside)
	size, err := io.Copy(aside, file)
	if err := errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	w.manifest.Files++
	return w.add(fileEntries+key, func(out io.Writer) error {
		_, err := io.Copy(out, io.NewSectionReader(aside, 0, size))
		return err
	})
}

// createWhole makes a file that only its owner can read. It never replaces one.
func createWhole(path string, write func(io.Writer) error) error {
	if err := refuseExisting(path); err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".partial-*")
	if err != nil {
		return fmt.Errorf("write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(partial.Name())
	if err := errors.Join(write(partial), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	if os.Link(partial.Name(), path) != nil { // Either the name was taken meanwhile, or this file system has no links.
		if err := refuseExisting(path); err != nil {
			return err
		}
		if err := os.Rename(partial.Name(), path); err != nil {
			return err
		}
	}
	disk.Sync(filepath.Dir(path))
	return nil
}

func refuseExisting(path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists, and a backup never replaces a file; give a new name", path)
	}
	return nil
}

package backup

import (
	"archive/zip"
	"compress/flate"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
)

// writer fills the zip archive, and builds its manifest.
type writer struct {
	entries  *zip.Writer
	manifest Manifest
}

func newWriter(out io.Writer, release string) *writer {
	entries := zip.NewWriter(out)
	entries.RegisterCompressor(zip.Deflate, func(out io.Writer) (io.WriteCloser, error) { return flate.NewWriter(out, flate.BestSpeed) })
	return &writer{entries, Manifest{Format: Format, MadeAt: time.Now().UTC().Truncate(time.Second), Release: release}}
}

func (w *writer) write(ctx context.Context, dumps []db.Dump, files blob.Store) error {
	if err := w.addFiles(ctx, files); err != nil { // Files go first, because no snapshot keeps them from being deleted meanwhile.
		return err
	}
	for _, dump := range dumps {
		if err := w.addService(ctx, dump); err != nil {
			return err
		}
	}
	if err := w.add(ManifestEntry, func(out io.Writer) error { return json.NewEncoder(out).Encode(w.manifest) }); err != nil {
		return err
	}
	return w.entries.Close()
}

func (w *writer) add(name string, write func(io.Writer) error) error {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: w.manifest.MadeAt}
	header.SetMode(0o600)
	entry, err := w.entries.CreateHeader(header)
	if err != nil {
		return fmt.Errorf("back up %s: %w", name, err)
	}
	if err := write(entry); err != nil {
		return fmt.Errorf("back up %s: %w", name, err)
	}
	return nil
}

func (w *writer) addService(ctx context.Context, dump db.Dump) error {
	saved := SavedService{Name: dump.Service, Version: dump.Version, Partial: dump.Newer}
	for _, table := range dump.Tables {
		err := w.add(TableEntry(dump.Service, table.Name), func(out io.Writer) (err error) {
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

func (w *writer) addFiles(ctx context.Context, files blob.Store) error {
	stored, err := files.List(ctx, "")
	if err != nil {
		return err
	}
	for _, info := range stored {
		if folder, _, _ := strings.Cut(info.Key, "/"); slices.Contains(skippedFolders, folder) {
			continue
		}
		if err := w.addFile(ctx, files, info.Key); err != nil && !errors.Is(err, blob.ErrNotFound) {
			return err
		}
	}
	return ctx.Err()
}

// addFile copies the file to a scratch file first. A file in a bucket may be deleted while it is read, and a zip entry
// cannot be taken back.
func (w *writer) addFile(ctx context.Context, files blob.Store, key string) error {
	file, err := files.Open(ctx, key)
	if err != nil {
		return err
	}
	defer file.Close()
	scratch, err := importing.ScratchFile()
	if err != nil {
		return fmt.Errorf("make a temporary file: %v", err) //nolint:errorlint // A missing folder must not pass for a deleted file.
	}
	defer importing.Discard(scratch)
	size, err := io.Copy(scratch, file)
	if err := errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	w.manifest.Files++
	return w.add(FilesPrefix+key, func(out io.Writer) error {
		_, err := io.Copy(out, io.NewSectionReader(scratch, 0, size))
		return err
	})
}

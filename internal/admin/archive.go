package admin

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/ops/backup"
)

const maxManifestSize = 16 << 20

// archive is an open backup that is complete, and that this release can restore.
type archive struct {
	*zip.ReadCloser
	backup.Manifest
}

// openArchive checks the whole file. The checks' errors are worded to follow the file's path.
func openArchive(ctx context.Context, path string) (*archive, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	entries, err := zip.OpenReader(path)
	if err != nil {
		return nil, fmt.Errorf("%s is not a Hongyan backup, or only the start of one: %w", path, err)
	}
	a := &archive{ReadCloser: entries}
	for _, check := range []func(context.Context) error{a.readManifest, a.checkServices, a.checkEntries} {
		if err := check(ctx); err != nil {
			return nil, errors.Join(fmt.Errorf("%s %w", path, err), a.Close())
		}
	}
	return a, nil
}

func (a *archive) read(name string, use func(io.Reader) error) error {
	entry, err := a.Open(name)
	if err != nil {
		return err
	}
	return errors.Join(use(entry), entry.Close())
}

func (a *archive) readManifest(context.Context) error {
	err := a.read(backup.ManifestEntry, func(content io.Reader) error {
		return json.NewDecoder(io.LimitReader(content, maxManifestSize)).Decode(&a.Manifest)
	})
	_, hasLedger := a.Service(keyringService)
	switch {
	case a.Format > backup.Format:
		return a.tooNew()
	case err != nil:
		return fmt.Errorf("is not a Hongyan backup: %w", err)
	case !hasLedger:
		return errors.New("is not a Hongyan backup: it has no ledger")
	}
	return nil
}

func (a *archive) tooNew() error {
	return fmt.Errorf("was made by release %q, which stores more than this one (%s) knows; restore it with that release or a later one",
		a.Release, app.Version())
}

// checkServices compares the backup's tables with this release's migrations. That also keeps a crafted file from putting
// names of its own into SQL.
func (a *archive) checkServices(ctx context.Context) error {
	for _, service := range a.Services {
		schema, known := app.SchemaOf(service.Name)
		if !known {
			return a.tooNew()
		}
		layouts, err := schema.Layouts(ctx)
		if err != nil {
			return fmt.Errorf("cannot be checked: %w", err)
		}
		if service.Version > layouts.Newest() {
			return a.tooNew()
		}
		sameColumns := func(a, b db.Table) bool { return a.Name == b.Name && slices.Equal(a.Columns, b.Columns) }
		if tables, ok := layouts[service.Version]; !ok || !slices.EqualFunc(tables, service.Tables, sameColumns) {
			return fmt.Errorf("is damaged: its %s tables are not those of version %d", service.Name, service.Version)
		}
	}
	return nil
}

// checkEntries reads everything once, so that a bad checksum is met before anything is written.
func (a *archive) checkEntries(ctx context.Context) error {
	names := a.fileEntries()
	if len(names) != a.Files {
		return fmt.Errorf("is damaged: it has %d files and should have %d", len(names), a.Files)
	}
	for _, service := range a.Services {
		for _, table := range service.Tables {
			names = append(names, backup.TableEntry(service.Name, table.Name))
		}
	}
	for _, name := range append(names, backup.ManifestEntry) {
		if err := ctx.Err(); err != nil {
			return fmt.Errorf("was not restored: %w", err)
		}
		err := a.read(name, func(content io.Reader) error {
			_, err := io.Copy(io.Discard, content)
			return err
		})
		if err != nil {
			return fmt.Errorf("is damaged: %q: %w", name, err)
		}
	}
	return nil
}

func (a *archive) fileEntries() (names []string) {
	for _, entry := range a.File {
		if strings.HasPrefix(entry.Name, backup.FilesPrefix) && fs.ValidPath(entry.Name) {
			names = append(names, entry.Name)
		}
	}
	return names
}

package app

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
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

// A backup is a zip archive of a manifest, tables/<service>/<table> and files/<key>.
const (
	backupFormat    = 1
	manifestEntry   = "hongyan-backup.json"
	fileEntries     = "files/"
	largestManifest = 16 << 20
)

func tableEntry(service, table string) string { return "tables/" + service + "/" + table }

// Manifest says what a backup holds.
type Manifest struct {
	Format   int            `json:"format"`
	MadeAt   time.Time      `json:"made_at"`
	Release  string         `json:"release"`
	Services []SavedService `json:"services"`
	Files    int            `json:"files"`
}

// SavedService is one service's part of a backup.
type SavedService struct {
	Name    string `json:"name"`
	Version int64  `json:"version"`
	// Partial says that a later release had migrated the data, and that what it added is left out.
	Partial bool       `json:"partial,omitempty"`
	Tables  []db.Table `json:"tables"`
}

// Rows is how many rows all the tables have.
func (m Manifest) Rows() (rows int64) {
	for _, service := range m.Services {
		for _, table := range service.Tables {
			rows += table.Rows
		}
	}
	return rows
}

func (m Manifest) service(name string) (SavedService, bool) {
	for _, service := range m.Services {
		if service.Name == name {
			return service, true
		}
	}
	return SavedService{}, false
}

// archive is a backup that is whole, and that this release can restore.
type archive struct {
	*zip.ReadCloser
	Manifest
}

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
	err := a.read(manifestEntry, func(content io.Reader) error {
		return json.NewDecoder(io.LimitReader(content, largestManifest)).Decode(&a.Manifest)
	})
	_, hasLedger := a.service(keyringService)
	switch {
	case a.Format > backupFormat:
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
		a.Release, Version())
}

// checkServices also keeps a file from putting names of its own into SQL.
func (a *archive) checkServices(ctx context.Context) error {
	for _, service := range a.Services {
		schema, known := schemaOf(service.Name)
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
		alike := func(a, b db.Table) bool { return a.Name == b.Name && slices.Equal(a.Columns, b.Columns) }
		if tables, ok := layouts[service.Version]; !ok || !slices.EqualFunc(tables, service.Tables, alike) {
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
			names = append(names, tableEntry(service.Name, table.Name))
		}
	}
	for _, name := range append(names, manifestEntry) {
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
		if strings.HasPrefix(entry.Name, fileEntries) && fs.ValidPath(entry.Name) {
			names = append(names, entry.Name)
		}
	}
	return names
}

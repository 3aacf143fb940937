package app

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

func (c Config) usesSQLite() bool {
	return slices.ContainsFunc(c.Locations(), func(place db.Place) bool { return place.URL == "" })
}

// FolderLock is shared by the nodes that have the folder's databases open. A move takes it alone.
func (c Config) FolderLock() *flock.Flock { return flock.New(filepath.Join(c.Data, "open.lock")) }

// lockFolderShared keeps a move away until the lock is closed.
func (c Config) lockFolderShared() (*flock.Flock, error) {
	lock := c.FolderLock()
	if !c.usesSQLite() {
		return lock, nil
	}
	if err := os.MkdirAll(c.Data, 0o700); err != nil {
		return nil, err
	}
	if locked, err := lock.TryRLock(); !locked {
		return nil, cmp.Or(err, fmt.Errorf("`hongyan migrate-data` is moving %s", c.Data))
	}
	return lock, nil
}

func (c Config) MovedFile() string { return filepath.Join(c.Data, "MOVED") }

// movedNote names each schema that the data moves to, without its password.
func (c Config) movedNote() string {
	var schemas []string
	for _, place := range c.Locations() {
		schema, _, _ := strings.Cut(place.URL[strings.LastIndex(place.URL, "@")+1:], "?")
		schemas = append(schemas, schema)
	}
	return "moved to MySQL at " + strings.Join(slices.Compact(schemas), ", ") + "\n"
}

func (c Config) markMoved() error {
	return createWhole(c.MovedFile(), func(out io.Writer) error {
		_, err := io.WriteString(out, c.movedNote())
		return err
	})
}

func (c Config) RequireNotMoved() error {
	if !c.usesSQLite() {
		return nil
	}
	note, err := os.ReadFile(c.MovedFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return cmp.Or(err, fmt.Errorf("the data in %s has %s, and using this old copy would send messages twice; give that --database",
		c.Data, bytes.TrimSpace(note)))
}

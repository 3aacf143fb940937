package app

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// FolderLock is shared by all nodes that have the data folder's databases open. `hongyan migrate-data` takes it exclusively.
func (c Config) FolderLock() *flock.Flock { return flock.New(filepath.Join(c.Data, "open.lock")) }

// lockFolderShared keeps the data from being moved until the lock is closed.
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

// MovedFile is the marker that `hongyan migrate-data` leaves in the data folder. It says where the data went.
func (c Config) MovedFile() string { return filepath.Join(c.Data, "MOVED") }

// RequireNotMoved refuses SQLite databases that have been moved to MySQL.
func (c Config) RequireNotMoved() error {
	if !c.usesSQLite() {
		return nil
	}
	marker, err := os.ReadFile(c.MovedFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return fmt.Errorf("the data in %s has %s, and using this old copy would send messages twice; give that --database", c.Data, bytes.TrimSpace(marker))
}

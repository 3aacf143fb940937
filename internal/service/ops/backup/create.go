package backup

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/hongyan-sms/hongyan/internal/infra/disk"
)

// CreateFile writes a file that only its owner can read, and that appears only once it is complete. It never replaces
// an existing file.
func CreateFile(path string, write func(io.Writer) error) error {
	if err := requireAbsent(path); err != nil {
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
		if err := requireAbsent(path); err != nil {
			return err
		}
		if err := os.Rename(partial.Name(), path); err != nil {
			return err
		}
	}
	disk.Sync(filepath.Dir(path))
	return nil
}

func requireAbsent(path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists, and a backup never replaces a file; give a new name", path)
	}
	return nil
}

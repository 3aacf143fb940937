package blob

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"runtime"
	"time"
)

const partialDir = ".partial"

// Folder keeps files in a directory. No key reaches outside it.
type Folder struct{ root *os.Root }

// OpenFolder makes the directory if it is missing.
func OpenFolder(dir string) (*Folder, error) {
	if err := os.MkdirAll(path.Join(dir, partialDir), 0o700); err != nil {
		return nil, fmt.Errorf("make the file folder: %w", err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("open the file folder: %w", err)
	}
	return &Folder{root: root}, nil
}

// String is the directory's path.
func (f *Folder) String() string { return f.root.Name() }

// Close releases the directory.
func (f *Folder) Close() error { return f.root.Close() }

// Put writes to a temporary file and renames it, so that a reader never sees half a file.
func (f *Folder) Put(_ context.Context, key string, content io.Reader) (int64, error) {
	partial := path.Join(partialDir, rand.Text())
	file, err := f.root.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return 0, err
	}
	defer func() { _ = f.root.Remove(partial) }()
	size, err := io.Copy(file, content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return 0, err
	}
	if err := f.root.MkdirAll(path.Dir(key), 0o700); err != nil {
		return 0, err
	}
	if err := f.root.Rename(partial, key); err != nil {
		return 0, err
	}
	return size, f.syncDir(path.Dir(key))
}

func (f *Folder) syncDir(name string) error {
	if runtime.GOOS == "windows" { // Windows cannot sync a directory.
		return nil
	}
	dir, err := f.root.Open(name)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Open implements Store.
func (f *Folder) Open(_ context.Context, key string) (File, error) {
	file, err := f.root.Open(key)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Delete implements Store.
func (f *Folder) Delete(_ context.Context, key string) error {
	return ignoreNotExist(f.root.Remove(key))
}

// List implements Store.
func (f *Folder) List(_ context.Context, prefix string) ([]Info, error) {
	var found []Info
	err := fs.WalkDir(f.root.FS(), path.Clean(prefix), func(key string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return ignoreNotExist(err)
		case key == partialDir && prefix != partialDir:
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		info, err := entry.Info()
		if err == nil {
			found = append(found, Info{Key: key, Size: info.Size(), Modified: info.ModTime()})
		}
		return ignoreNotExist(err)
	})
	return found, err
}

// DropUnfinished implements Store.
func (f *Folder) DropUnfinished(ctx context.Context, before time.Time) error {
	return Expire(ctx, f, partialDir, before)
}

func ignoreNotExist(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Package blob keeps whole files under keys such as "imports/<merchant>/<id>".
package blob

import (
	"context"
	"io"
	"io/fs"
	"time"
)

// ErrNotFound is returned for a key that holds no file.
var ErrNotFound = fs.ErrNotExist

// Store is a place for files.
type Store interface {
	// Put stores all of content durably, or nothing if reading it fails. It replaces what the key held.
	Put(ctx context.Context, key string, content io.Reader) (size int64, err error)
	Open(ctx context.Context, key string) (File, error)
	// Delete succeeds if the key holds nothing.
	Delete(ctx context.Context, key string) error
	// List returns the files below a prefix such as "imports", or all for "", in the order of their keys.
	List(ctx context.Context, prefix string) ([]Info, error)
}

// File is an open file. It can seek because a workbook is read from its end.
type File interface {
	io.ReadSeekCloser
	io.ReaderAt
}

// Info describes a stored file.
type Info struct {
	Key      string
	Size     int64
	Modified time.Time
}

// Package blob keeps whole files under keys such as "imports/<merchant>/<id>".
package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// ErrNotFound is returned for a key that holds no file.
var ErrNotFound = fs.ErrNotExist

// Store is a file store. Every back end passes blobtest.Run.
type Store interface {
	// Put stores all of content durably, or nothing if reading it fails. It replaces what the key held.
	Put(ctx context.Context, key string, content io.Reader) (size int64, err error)
	Open(ctx context.Context, key string) (File, error)
	// Delete succeeds if the key holds nothing.
	Delete(ctx context.Context, key string) error
	// List returns the files below a prefix such as "imports", or all for "", in the order of their keys.
	List(ctx context.Context, prefix string) ([]Info, error)
	// DropUnfinished deletes the incomplete uploads that began before a time.
	DropUnfinished(ctx context.Context, before time.Time) error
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

// ID parses the last part of the key, for a file that is named by an ID.
func (i Info) ID() ident.ID { return ident.Parse(path.Base(i.Key)) }

// CheckKey refuses a key that is empty, or could reach outside a store.
func CheckKey(key string) error {
	if key == "." || !fs.ValidPath(key) {
		return fmt.Errorf("%q is not the key of a file", key)
	}
	return nil
}

// Write stores what write writes, or nothing if it fails.
func Write(ctx context.Context, store Store, key string, write func(io.Writer) error) (size int64, err error) {
	content, writer := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		size, err = store.Put(ctx, key, content)
		_ = content.CloseWithError(err)
	}()
	defer writer.CloseWithError(io.ErrUnexpectedEOF) // This ends Put if write panics.
	if err := write(writer); err != nil {
		_ = writer.CloseWithError(fmt.Errorf("write %s: %w", key, err)) // A bare io.EOF would pass for the end.
	}
	_ = writer.Close()
	<-done
	return size, err
}

// Expire deletes the files below a prefix that were written before a time.
func Expire(ctx context.Context, store Store, prefix string, before time.Time) error {
	files, err := store.List(ctx, prefix)
	for _, file := range files {
		if file.Modified.Before(before) {
			err = errors.Join(err, store.Delete(ctx, file.Key))
		}
	}
	return err
}

// Older returns the files below a prefix whose names are IDs lower than before.
func Older(ctx context.Context, store Store, prefix string, before ident.ID) ([]Info, error) {
	files, err := store.List(ctx, prefix)
	return slices.DeleteFunc(files, func(file Info) bool { return file.ID() >= before }), err
}

// DeleteOlder deletes the files that Older returns.
func DeleteOlder(ctx context.Context, store Store, prefix string, before ident.ID) error {
	files, err := Older(ctx, store, prefix, before)
	for _, file := range files {
		err = errors.Join(err, store.Delete(ctx, file.Key))
	}
	return err
}

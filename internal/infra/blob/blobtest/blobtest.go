// Package blobtest is the suite that every blob.Store passes.
package blobtest

import (
	"bytes"
	"crypto/rand"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
)

// large is more than one part of an upload to S3.
const large = 6 << 20

// Run gives each case an empty store.
func Run(t *testing.T, open func(*testing.T) blob.Store) {
	for name, test := range map[string]func(*testing.T, blob.Store){
		"a file is whole or absent": wholeOrAbsent, "any size reads back": anySize, "lists": lists,
		"keys stay inside": keysStayInside, "unfinished uploads expire": unfinishedExpire,
	} {
		t.Run(name, func(t *testing.T) { test(t, open(t)) })
	}
}

func random(size int) []byte {
	content := make([]byte, size)
	_, _ = rand.Read(content) // It never fails.
	return content
}

func put(t *testing.T, store blob.Store, key string, content []byte) {
	size, err := store.Put(t.Context(), key, bytes.NewReader(content))
	require.NoError(t, err)
	require.EqualValues(t, len(content), size)
}

func mustOpen(t *testing.T, store blob.Store, key string) blob.File {
	file, err := store.Open(t.Context(), key)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, file.Close()) })
	return file
}

func keys(t *testing.T, store blob.Store, prefix string) (keys []string) {
	listed, err := store.List(t.Context(), prefix)
	require.NoError(t, err)
	for _, info := range listed {
		keys = append(keys, info.Key)
	}
	return keys
}

func wholeOrAbsent(t *testing.T, store blob.Store) {
	ctx := t.Context()
	put(t, store, "a/one", []byte("replaced"))
	put(t, store, "a/one", []byte("first"))
	for _, size := range []int{4, large} {
		cutOff := io.MultiReader(bytes.NewReader(random(size)), iotest.ErrReader(io.ErrUnexpectedEOF)) // As a request's body is.
		_, err := store.Put(ctx, "a/one", cutOff)
		require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	}
	require.NoError(t, iotest.TestReader(mustOpen(t, store, "a/one"), []byte("first")))

	require.NoError(t, store.Delete(ctx, "a/one"))
	require.NoError(t, store.Delete(ctx, "a/one"))
	_, err := store.Open(ctx, "a/one")
	require.ErrorIs(t, err, blob.ErrNotFound)
}

func anySize(t *testing.T, store blob.Store) {
	for _, size := range []int{0, 1, 5 << 20, 11<<20 + 7} {
		content := random(size)
		put(t, store, "file", content)
		file := mustOpen(t, store, "file")
		read, err := io.ReadAll(file)
		require.NoError(t, err)
		require.True(t, bytes.Equal(content, read), size)

		tail := make([]byte, size)
		count, _ := file.ReadAt(tail, int64(size/3))
		require.True(t, bytes.Equal(content[size/3:], tail[:count]), size)
	}
}

func lists(t *testing.T, store blob.Store) {
	for _, key := range []string{"b/海报 1+1", "a/c/two", "ab/three", "a/b/one"} {
		put(t, store, key, []byte("text"))
	}
	require.Equal(t, []string{"a/b/one", "a/c/two", "ab/three", "b/海报 1+1"}, keys(t, store, ""))
	require.Equal(t, []string{"a/b/one", "a/c/two"}, keys(t, store, "a"))
	require.Empty(t, keys(t, store, "c"))
	listed, err := store.List(t.Context(), "b")
	require.NoError(t, err)
	require.EqualValues(t, 4, listed[0].Size)
	require.WithinDuration(t, time.Now(), listed[0].Modified, time.Hour)
}

func keysStayInside(t *testing.T, store blob.Store) {
	for _, key := range []string{"../outside", "a/../../outside", "/outside", ""} {
		_, err := store.Put(t.Context(), key, strings.NewReader("x"))
		require.Error(t, err, key)
		_, err = store.Open(t.Context(), key)
		require.Error(t, err, key)
	}
}

// StartPut begins a large upload, which stays incomplete until finish is called.
func StartPut(t *testing.T, store blob.Store, key string) (finish func() error) {
	content, writer := io.Pipe()
	stored := make(chan error, 1)
	go func() {
		_, err := store.Put(t.Context(), key, content)
		_ = content.CloseWithError(err)
		stored <- err
	}()
	_, err := writer.Write(random(large))
	require.NoError(t, err)
	return func() error {
		_ = writer.Close()
		return <-stored
	}
}

func unfinishedExpire(t *testing.T, store blob.Store) {
	finish := StartPut(t, store, "recent")
	require.Empty(t, keys(t, store, ""))
	require.NoError(t, store.DropUnfinished(t.Context(), time.Now().Add(-time.Hour)))
	require.NoError(t, finish())

	finish = StartPut(t, store, "abandoned")
	require.NoError(t, store.DropUnfinished(t.Context(), time.Now().Add(time.Hour)))
	require.Error(t, finish())
	require.Equal(t, []string{"recent"}, keys(t, store, ""))
}

package blob_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
)

func TestFolder(t *testing.T) {
	folder, err := blob.OpenFolder(t.TempDir())
	require.NoError(t, err)
	defer folder.Close()
	suite(t, folder)
}

func suite(t *testing.T, store blob.Store) {
	ctx := t.Context()
	size, err := store.Put(ctx, "a/b/one", strings.NewReader("first"))
	require.NoError(t, err)
	require.EqualValues(t, 5, size)

	broken := errors.New("the upload broke")
	_, err = store.Put(ctx, "a/b/one", io.MultiReader(strings.NewReader("half"), iotest.ErrReader(broken)))
	require.ErrorIs(t, err, broken)
	_, err = store.Put(ctx, "../outside", strings.NewReader("x"))
	require.Error(t, err)

	file, err := store.Open(ctx, "a/b/one")
	require.NoError(t, err)
	require.NoError(t, iotest.TestReader(file, []byte("first")))
	require.NoError(t, file.Close())

	for prefix, want := range map[string]int{"": 1, "a": 1, "c": 0} {
		listed, err := store.List(ctx, prefix)
		require.NoError(t, err)
		require.Len(t, listed, want, prefix)
	}

	require.NoError(t, store.Delete(ctx, "a/b/one"))
	require.NoError(t, store.Delete(ctx, "a/b/one"))
	_, err = store.Open(ctx, "a/b/one")
	require.ErrorIs(t, err, blob.ErrNotFound)
}

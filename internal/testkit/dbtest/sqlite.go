package dbtest

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

// migratedFiles holds the bytes of each schema's file, by its digest.
var migratedFiles sync.Map

func copyFiles(t testing.TB, dir string, schemas []db.Schema) {
	for _, schema := range schemas {
		name, alone := schema.Service+".db", []db.Schema{schema}
		content := once(t, &migratedFiles, digest(t, alone), func() ([]byte, error) {
			scratch := t.TempDir()
			if err := migrate(db.Source{Dir: scratch}, alone); err != nil {
				return nil, err
			}
			return os.ReadFile(filepath.Join(scratch, name)) // Closing has emptied the write-ahead log into it.
		})
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
}

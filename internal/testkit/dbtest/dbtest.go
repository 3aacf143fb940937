// Package dbtest gives a test databases that no other test uses: on SQLite, or on the MySQL server that
// HONGYAN_TEST_MYSQL names. Nothing is skipped: if that server is missing, the test fails.
package dbtest

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

// Empty returns a place with no tables, for a test of a first start, a migration or a restore.
func Empty(t testing.TB) db.Source {
	t.Helper()
	source := db.Source{Dir: t.TempDir()}
	if server := mysqlServer(); server != "" {
		source.URL = createSchema(t, server)
	}
	return source
}

// Migrated returns a place that holds what the migrations of some schemas leave, and nothing else. Migrating takes
// longer than most tests do, so SQLite's files are copied and MySQL's tables are reused.
func Migrated(t testing.TB, schemas ...db.Schema) db.Source {
	t.Helper()
	source := db.Source{Dir: t.TempDir()}
	if server := mysqlServer(); server != "" {
		source.URL = leaseSchema(t, server, schemas)
	} else {
		copyFiles(t, source.Dir, schemas)
	}
	return source
}

// Open returns a Migrated database, which is closed after the test.
func Open(t testing.TB, schema db.Schema) *db.DB {
	t.Helper()
	database, err := db.Open(context.Background(), Migrated(t, schema), schema)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, database.Close()) })
	return database
}

func mysqlServer() string { return os.Getenv("HONGYAN_TEST_MYSQL") }

func migrate(source db.Source, schemas []db.Schema) error {
	for _, schema := range schemas {
		database, err := db.Open(context.Background(), source, schema)
		if err != nil {
			return err
		}
		if err := database.Close(); err != nil {
			return err
		}
	}
	return nil
}

// digest changes with any migration, so that an edited one never meets the tables of its earlier text.
func digest(t testing.TB, schemas []db.Schema) string {
	sum := sha256.New()
	for _, schema := range schemas {
		names, err := fs.Glob(schema.Migrations, "migrations/*.sql")
		for _, name := range names {
			text, readErr := fs.ReadFile(schema.Migrations, name)
			err = errors.Join(err, readErr)
			fmt.Fprintf(sum, "%q %q %q\n", schema.Service, name, text)
		}
		require.NoError(t, err)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:8])
}

// once returns what build returned the first time that this process asked for a key.
func once[T any](t testing.TB, built *sync.Map, key string, build func() (T, error)) T {
	get, _ := built.LoadOrStore(key, sync.OnceValues(build))
	value, err := get.(func() (T, error))()
	require.NoError(t, err)
	return value
}

// Package dbtest gives a test a database of its own: SQLite, or a fresh schema on the MySQL server that
// HONGYAN_TEST_MYSQL names. Nothing is skipped: if that server is missing, the test fails.
package dbtest

import (
	"context"
	"net/url"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

// Source returns an empty place for databases, which is removed after the test.
func Source(t testing.TB) db.Source {
	t.Helper()
	source := db.Source{Dir: t.TempDir()}
	server := os.Getenv("HONGYAN_TEST_MYSQL")
	if server == "" {
		return source
	}
	admin, err := db.ConnectMySQL(server, nil)
	require.NoError(t, err)
	schema := "hongyan_test_" + ident.New().String()
	_, err = admin.ExecContext(context.Background(), "CREATE DATABASE "+schema)
	require.NoError(t, err)
	t.Cleanup(func() {
		_, err := admin.ExecContext(context.Background(), "DROP DATABASE "+schema)
		require.NoError(t, err)
		require.NoError(t, admin.Close())
	})
	address, err := url.Parse(server)
	require.NoError(t, err)
	address.Path = "/" + schema
	source.URL = address.String()
	return source
}

// Open returns a migrated, empty database.
func Open(t testing.TB, schema db.Schema) *db.DB {
	t.Helper()
	database, err := db.Open(context.Background(), Source(t), schema)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, database.Close()) })
	return database
}

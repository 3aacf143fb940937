package dbtest

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

const schemaPrefix = "hongyan_test_"

// admin is one connection to the server. Its locks last until the test ends, or its process dies.
type admin struct {
	t      testing.TB
	server url.URL
	conn   *sql.Conn
}

func connect(t testing.TB, server string) admin {
	pool, err := db.ConnectMySQL(server)
	require.NoError(t, err)
	conn, err := pool.Conn(context.Background())
	require.NoError(t, err)
	t.Cleanup(func() {
		require.NoError(t, conn.Close())
		require.NoError(t, pool.Close())
	})
	address, err := url.Parse(server)
	require.NoError(t, err)
	return admin{t, *address, conn}
}

func (a admin) urlOf(schema string) string {
	a.server.Path = "/" + schema
	return a.server.String()
}

func (a admin) exec(statement string, args ...any) {
	_, err := a.conn.ExecContext(context.Background(), statement, args...)
	require.NoError(a.t, err, statement)
}

func (a admin) column(query string, args ...any) (values []string) {
	rows, err := a.conn.QueryContext(context.Background(), query, args...)
	require.NoError(a.t, err, query)
	defer rows.Close()
	for rows.Next() {
		var value string
		require.NoError(a.t, rows.Scan(&value))
		values = append(values, value)
	}
	require.NoError(a.t, rows.Err())
	return values
}

// createSchema returns the URL of a new schema, which is dropped after the test.
func createSchema(t testing.TB, server string) string {
	a, name := connect(t, server), schemaPrefix+ident.New().String()
	a.exec("CREATE DATABASE " + name)
	t.Cleanup(func() { a.exec("DROP DATABASE " + name) })
	return a.urlOf(name)
}

// template is a migrated schema that no test uses. It shows what a leased one must hold.
type template struct {
	name           string
	layout, tables []string
	// seeded is the tables in which the migrations leave rows.
	seeded []string
}

// templates is by name.
var templates sync.Map

// leaseSchema returns the URL of a schema from a pool that all test processes share, and that stays on the server. The
// schema is reset when it is taken, not when it is given back, so a test that was killed spoils no other.
func leaseSchema(t testing.TB, server string, schemas []db.Schema) string {
	a, pool := connect(t, server), schemaPrefix+digest(t, schemas)
	wanted := once(t, &templates, pool, func() (template, error) {
		a.exec("CREATE DATABASE IF NOT EXISTS " + pool)
		if err := migrate(db.Source{URL: a.urlOf(pool)}, schemas); err != nil {
			return template{}, err
		}
		tables := a.tables(pool)
		return template{name: pool, layout: a.layout(pool), tables: tables, seeded: a.withRows(pool, tables)}, nil
	})
	name := a.lockFirstFree(pool)
	a.disconnectAll(name)
	for _, table := range a.tables(name) {
		if !slices.Contains(wanted.tables, table) { // A node adds the registry's, which is no reason to make all anew.
			a.exec(fmt.Sprintf("DROP TABLE %s.%s", name, table))
		}
	}
	if slices.Equal(a.layout(name), wanted.layout) {
		a.resetRows(name, wanted)
	} else { // It is new, or its last test changed the tables.
		a.exec("DROP DATABASE IF EXISTS " + name)
		a.exec("CREATE DATABASE " + name)
		require.NoError(t, migrate(db.Source{URL: a.urlOf(name)}, schemas))
	}
	return a.urlOf(name)
}

func (a admin) lockFirstFree(pool string) string {
	for n := 1; ; n++ {
		if name := fmt.Sprint(pool, "_", n); a.column("SELECT GET_LOCK(?, 0)", name)[0] == "1" {
			a.t.Cleanup(func() { a.exec("DO RELEASE_LOCK(?)", name) }) // A closed connection frees it only a moment later.
			return name
		}
	}
}

// disconnectAll returns once nothing that the schema's last test began can still commit.
func (a admin) disconnectAll(schema string) {
	for {
		connections := a.column("SELECT id FROM information_schema.processlist WHERE db = ?", schema)
		if len(connections) == 0 {
			return
		}
		for _, id := range connections {
			_, _ = a.conn.ExecContext(context.Background(), "KILL "+id) // It may have ended by itself.
		}
	}
}

func (a admin) tables(schema string) []string {
	return a.column("SELECT table_name FROM information_schema.tables WHERE table_schema = ?", schema)
}

// layout has a line for each column, each column of an index, and each trigger.
func (a admin) layout(schema string) []string {
	lines := a.column(`
		SELECT CONCAT_WS(' ', table_name, ordinal_position, column_name, column_type, is_nullable, column_default)
			FROM information_schema.columns WHERE table_schema = ?
		UNION ALL SELECT CONCAT_WS(' ', table_name, index_name, non_unique, seq_in_index, column_name)
			FROM information_schema.statistics WHERE table_schema = ?
		UNION ALL SELECT trigger_name FROM information_schema.triggers WHERE trigger_schema = ?`, schema, schema, schema)
	slices.Sort(lines)
	return lines
}

func (a admin) withRows(schema string, tables []string) []string {
	probes := make([]string, len(tables))
	for i, table := range tables {
		probes[i] = fmt.Sprintf("(SELECT '%[2]s' FROM %[1]s.%[2]s LIMIT 1)", schema, table)
	}
	return a.column(strings.Join(probes, " UNION ALL "))
}

// resetRows deletes, because TRUNCATE would make each table anew.
func (a admin) resetRows(schema string, wanted template) {
	a.exec("BEGIN")
	for _, table := range a.withRows(schema, wanted.tables) {
		a.exec(fmt.Sprintf("DELETE FROM %s.%s", schema, table))
	}
	for _, table := range wanted.seeded {
		a.exec(fmt.Sprintf("INSERT INTO %[1]s.%[3]s SELECT * FROM %[2]s.%[3]s", schema, wanted.name, table))
	}
	a.exec("COMMIT")
}

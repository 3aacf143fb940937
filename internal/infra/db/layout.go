package db

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/pressly/goose/v3"
)

// Table describes one table of a dump.
type Table struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	Rows    int64    `json:"rows"`

	// binary says which columns are declared to hold bytes and not text.
	binary []bool
}

// Layouts holds a service's tables at each version of its schema, without those that record the migrations.
type Layouts map[int64][]Table

// Newest is the last version that this release knows.
func (l Layouts) Newest() int64 { return slices.Max(slices.Collect(maps.Keys(l))) }

// Layouts runs the migrations on a database in memory and looks at the results. The real database cannot be asked,
// because on MySQL services may share one.
func (s Schema) Layouts(ctx context.Context) (Layouts, error) {
	migrations, err := loadMigrations(s, goose.DialectSQLite3)
	if err != nil {
		return nil, err
	}
	scratch, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	defer scratch.Close()
	scratch.SetMaxOpenConns(1) // Each connection would have a database of its own.
	layouts := Layouts{}
	for _, migration := range migrations {
		if err := migrate(ctx, scratch, goose.DialectSQLite3, s.UpTo(migration.Version), func(int64) error { return nil }); err != nil {
			return nil, err
		}
		layouts[migration.Version], err = s.tablesIn(ctx, &sqliteEngine{readers: scratch})
		if err != nil {
			return nil, fmt.Errorf("list the tables of version %d: %w", migration.Version, err)
		}
	}
	return layouts, nil
}

func (s Schema) tablesIn(ctx context.Context, scratch Querier) (tables []Table, err error) {
	err = Each(ctx, scratch, func(row Row) error {
		var name, column string
		var binary bool
		if err := row.Scan(&name, &column, &binary); err != nil {
			return err
		}
		if len(tables) == 0 || tables[len(tables)-1].Name != name {
			tables = append(tables, Table{Name: name})
		}
		table := &tables[len(tables)-1]
		table.Columns = append(table.Columns, column)
		table.binary = append(table.binary, binary)
		return nil
	}, `SELECT t.name, c.name, c.type LIKE '%BLOB%' OR c.type LIKE '%BINARY%' FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' AND t.name NOT IN (?, ?) ORDER BY t.name, c.cid`,
		s.migrationsTable(), s.readableFromTable())
	return tables, err
}

func (s Schema) migrationsTable() string   { return s.Service + "_migrations" }
func (s Schema) readableFromTable() string { return s.Service + "_readable_from" }

// UpTo is the schema as an earlier release knew it.
func (s Schema) UpTo(version int64) Schema {
	return Schema{Service: s.Service, Migrations: earlierMigrations{s.Migrations, version}}
}

type earlierMigrations struct {
	fs.FS
	last int64
}

// Glob implements fs.GlobFS, through which migrations are found.
func (e earlierMigrations) Glob(pattern string) ([]string, error) {
	names, err := fs.Glob(e.FS, pattern)
	return slices.DeleteFunc(names, func(name string) bool {
		version, err := goose.NumericComponent(name)
		return err == nil && version > e.last
	}), err
}

package db

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Location is where a service's database is or will be. Unlike Open, its queries create and migrate nothing.
type Location struct {
	Source
	Schema
}

// String names the location without its password.
func (p Location) String() string {
	if p.URL == "" {
		return filepath.Join(p.Dir, p.Service+".db")
	}
	return "the MySQL schema of the " + p.Service + " service"
}

// withDB connects for the duration of one call.
func (p Location) withDB(use func(*DB) error) (err error) {
	var opened engine
	if p.URL == "" {
		opened, err = openSQLite(p.Dir, p.Service)
	} else {
		opened, err = openMySQL(p.URL, nil, false)
	}
	if err != nil {
		return err
	}
	return errors.Join(use(&DB{engine: opened}), opened.close())
}

// hasAny reports whether one of some tables exists.
func (p Location) hasAny(ctx context.Context, tables ...string) (found bool, err error) {
	query := "SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE()"
	if p.URL == "" {
		if _, err := os.Stat(p.String()); errors.Is(err, fs.ErrNotExist) {
			return false, nil
		}
		query = "SELECT name FROM sqlite_schema"
	}
	err = p.withDB(func(database *DB) error {
		present, err := All(ctx, database, Column[string], query)
		found = slices.ContainsFunc(tables, func(table string) bool { return slices.Contains(present, table) })
		return err
	})
	if err != nil {
		return false, fmt.Errorf("open the %s database: %w", p.Service, err)
	}
	return found, nil
}

// Installed reports whether the service was ever opened here.
func (p Location) Installed(ctx context.Context) (bool, error) {
	return p.hasAny(ctx, p.migrationsTable())
}

// Occupied reports whether a table is here that the service has, or once had.
func (p Location) Occupied(ctx context.Context) (bool, error) {
	tables, err := p.allTables(ctx)
	if err != nil {
		return false, err
	}
	return p.hasAny(ctx, tables...)
}

func (p Location) allTables(ctx context.Context) ([]string, error) {
	layouts, err := p.Layouts(ctx)
	names := []string{p.migrationsTable(), p.readableFromTable()}
	for _, tables := range layouts {
		for _, table := range tables {
			names = append(names, table.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// The mark of an unfinished load is a table, so that every node that reaches the database sees it.
func (p Location) loadingTable() string { return p.Service + "_loading" }

// Loading reports whether BeginLoad was called, and EndLoad was not.
func (p Location) Loading(ctx context.Context) (bool, error) { return p.hasAny(ctx, p.loadingTable()) }

// BeginLoad marks the location as loading, and then drops every table of the service.
func (p Location) BeginLoad(ctx context.Context) error {
	tables, err := p.allTables(ctx)
	if err != nil {
		return err
	}
	statements := []string{"CREATE TABLE IF NOT EXISTS " + p.loadingTable() + " (id BIGINT PRIMARY KEY)"}
	for _, table := range tables {
		statements = append(statements, "DROP TABLE IF EXISTS "+table)
	}
	return p.run(ctx, statements...)
}

// EndLoad removes the mark.
func (p Location) EndLoad(ctx context.Context) error {
	return p.run(ctx, "DROP TABLE "+p.loadingTable())
}

func (p Location) run(ctx context.Context, statements ...string) error {
	return p.withDB(func(database *DB) error {
		for _, statement := range statements {
			if _, err := database.Exec(ctx, statement); err != nil {
				return fmt.Errorf("%s: %w", statement, err)
			}
		}
		return nil
	})
}

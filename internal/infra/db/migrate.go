package db

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"github.com/pressly/goose/v3"
)

// A migration is SQL that both databases accept, with each statement ending in a semicolon at the end of a line. Every
// table has a primary key and is stored in its order. The first line is "-- Readable from version N.": a release that
// knows migration N can still run on the result, which is what lets nodes upgrade one by one and roll back.
var (
	readableFrom = regexp.MustCompile(`^-- Readable from version (\d+)\.`)
	sqlComment   = regexp.MustCompile(`(?m)--.*$`)
)

// migrate applies what is missing. The caller holds a lock against other nodes. backUp runs first, if there is data.
func migrate(ctx context.Context, pool *sql.DB, dialect goose.Dialect, schema Schema, backUp func(version int64) error) error {
	migrations, err := loadMigrations(schema, dialect)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, pool, nil, goose.WithTableName(schema.Service+"_migrations"),
		goose.WithGoMigrations(migrations...), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	switch {
	case err != nil || stored == known:
		return err
	case stored > known:
		return checkReadable(ctx, pool, schema.Service, stored, known)
	case stored > 0:
		if err := backUp(stored); err != nil {
			return fmt.Errorf("back up before migrating: %w", err)
		}
	}
	_, err = provider.Up(ctx)
	return err
}

func checkReadable(ctx context.Context, pool *sql.DB, service string, stored, known int64) error {
	var oldest int64
	if err := pool.QueryRowContext(ctx, "SELECT MAX(version) FROM "+service+"_readable_from").Scan(&oldest); err != nil {
		return err
	}
	if known < oldest {
		return fmt.Errorf("a newer release has migrated it to version %d, which needs a release that knows version %d; "+
			"this one knows %d", stored, oldest, known)
	}
	return nil
}

func loadMigrations(schema Schema, dialect goose.Dialect) ([]*goose.Migration, error) {
	names, err := fs.Glob(schema.Migrations, "migrations/*.sql")
	if err != nil {
		return nil, err
	}
	var migrations []*goose.Migration
	for _, name := range names {
		version, err := goose.NumericComponent(name)
		if err != nil {
			return nil, err
		}
		text, err := fs.ReadFile(schema.Migrations, name)
		if err != nil {
			return nil, err
		}
		header := readableFrom.FindSubmatch(text)
		if header == nil {
			return nil, fmt.Errorf("%s does not say from which version it is readable", name)
		}
		oldest, _ := strconv.Atoi(string(header[1]))
		script := fmt.Sprintf("%s\nCREATE TABLE IF NOT EXISTS %[2]s_readable_from (version BIGINT PRIMARY KEY);\n"+
			"REPLACE INTO %[2]s_readable_from VALUES (%d);\n", text, schema.Service, oldest)
		up := func(ctx context.Context, tx *sql.Tx) error { return runScript(ctx, tx, dialect, script) }
		migrations = append(migrations, goose.NewGoMigration(version, &goose.GoFunc{RunTx: up}, nil))
	}
	return migrations, nil
}

func runScript(ctx context.Context, tx *sql.Tx, dialect goose.Dialect, script string) error {
	tableOptions := " WITHOUT ROWID"
	if dialect == goose.DialectMySQL { // This collation compares as SQLite and Go do: by bytes, with no padding.
		tableOptions = " CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin"
	}
	resumed := false
	for statement := range strings.SplitSeq(sqlComment.ReplaceAllString(script, ""), ";\n") {
		statement = strings.TrimSpace(statement)
		if statement == "" {
			continue
		}
		if strings.HasPrefix(statement, "CREATE TABLE") {
			statement += tableOptions
		}
		// MySQL commits each schema change by itself, so a migration cut short meets its own first steps again.
		_, err := tx.ExecContext(ctx, statement)
		switch {
		case isMySQLError(err, mysqlTableExists, mysqlColumnExists, mysqlIndexExists):
			resumed = true
		case resumed && isMySQLError(err, mysqlNoSuchColumn, mysqlNothingToDrop):
			// The earlier run got as far as dropping or renaming the column, and so past this step.
		case err != nil:
			return fmt.Errorf("%.60s: %w", statement, err)
		}
	}
	return nil
}

// Package db opens one service's database, on SQLite or MySQL, and hides the few ways in which they differ.
//
// A transaction that Write returned from without error is on disk. On SQLite writers take turns. On MySQL they run side
// by side at READ COMMITTED, so a transaction must lock (Tx.ForUpdate) what it reads in order to decide.
package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
)

var (
	// ErrNoRows is returned by Get and One when the query finds nothing.
	ErrNoRows = sql.ErrNoRows
	// ErrStale means that a statement given to Tx.QueueExpecting has matched another number of rows.
	ErrStale = errors.New("rows have changed since they were read")
	// ErrCommit wraps the error of a commit whose outcome is not known. The transaction may be on disk.
	ErrCommit = errors.New("commit")
)

// Source says where a service's database is.
type Source struct {
	// Dir holds the SQLite files, and is used when URL is empty.
	Dir string
	// URL is mysql://user:password@host:port/schema.
	URL string
	// Pools is the connections that a MySQL database shares with the node's others. If it is nil, the database has its own.
	Pools *Pools
}

// Schema is what a service stores.
type Schema struct {
	Service string
	// Migrations holds migrations/NNN_name.sql: see migrate.go for their form.
	Migrations fs.FS
}

// Querier runs SQL: a DB outside a transaction, where it may only read, or a Tx.
type Querier interface {
	query(ctx context.Context, query string, args []any) (rows, error)
}

// rows is the result of a query, as in sql.Rows.
type rows interface {
	Row
	Next() bool
	Err() error
	Close() error
}

// Execer runs a statement that writes: a Tx, or a DB, which gives the statement a transaction of its own.
type Execer interface {
	Exec(ctx context.Context, query string, args ...any) (matched int64, err error)
}

// engine is one kind of database.
type engine interface {
	Querier
	write(ctx context.Context, work func(*Tx) error) error
	maxWriters() int
	// snapshot begins a transaction that only reads. After its end the caller must call release.
	snapshot(ctx context.Context) (tx *sql.Tx, release func(), err error)
	migrate(ctx context.Context, schema Schema) error
	close() error
}

// DB is one service's database.
type DB struct {
	engine
	listener func(ctx context.Context, name string)
}

// Open connects, and brings the schema up to date.
func Open(ctx context.Context, source Source, schema Schema) (*DB, error) {
	var (
		opened engine
		err    error
	)
	if source.URL == "" {
		opened, err = openSQLite(source.Dir, schema.Service)
	} else {
		opened, err = openMySQL(source.URL, source.Pools, true)
	}
	if err != nil {
		return nil, fmt.Errorf("open the %s database: %w", schema.Service, err)
	}
	if err := opened.migrate(ctx, schema); err != nil {
		return nil, errors.Join(fmt.Errorf("open the %s database: %w", schema.Service, err), opened.close())
	}
	return &DB{engine: opened}, nil
}

// Close waits for the transaction in progress.
func (d *DB) Close() error { return d.close() }

// Write runs work in a transaction, and commits unless it fails. After a deadlock work runs again from the start.
// Work must not wait on anything but this database: MySQL ends a transaction that is idle for a few seconds.
func (d *DB) Write(ctx context.Context, work func(*Tx) error) error {
	var last *Tx
	err := d.write(ctx, func(tx *Tx) error {
		last = tx
		return work(tx)
	})
	if err == nil && d.listener != nil {
		for _, name := range last.changed {
			d.listener(ctx, name)
		}
	}
	return err
}

// MaxWriters returns how many transactions can run at once. On MySQL that is this database's share of its Pools.
func (d *DB) MaxWriters() int { return d.maxWriters() }

// Exec runs one statement in a transaction of its own, and returns how many rows it matched.
func (d *DB) Exec(ctx context.Context, query string, args ...any) (matched int64, err error) {
	err = d.write(ctx, func(tx *Tx) error {
		matched, err = tx.Exec(ctx, query, args...)
		return err
	})
	return matched, err
}

// Snapshot runs read against the database as it is at read's first query.
func (d *DB) Snapshot(ctx context.Context, read func(Querier) error) error {
	tx, release, err := d.snapshot(ctx)
	if err != nil {
		return err
	}
	defer release()
	defer func() { _ = tx.Rollback() }()
	return read(plainTx{tx})
}

// plainTx is the transaction of a snapshot.
type plainTx struct{ tx *sql.Tx }

func (p plainTx) query(ctx context.Context, query string, args []any) (rows, error) {
	return p.tx.QueryContext(ctx, query, args...)
}

// Ping reports whether the database answers.
func (d *DB) Ping(ctx context.Context) error {
	_, err := Get[int](ctx, d, "SELECT 1")
	return err
}

package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

const (
	sqliteReaders = 8
	// sqliteBusyTimeout is how long a connection waits for another process's lock.
	sqliteBusyTimeout = 30 * time.Second
	// synchronous is FULL, because a commit lost to a power cut could send a message again. secure_delete zeroes
	// deleted rows and freed pages, which Scrub relies on. The caches are small: rows are written in order, and the
	// driver's allocator spends twice a page's size on each page.
	sqliteWriter = "&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=cache_size(-4000)" +
		"&_pragma=journal_size_limit(67108864)&_pragma=wal_autocheckpoint(4000)&_pragma=secure_delete(ON)" +
		"&_pragma=temp_store(MEMORY)&_txlock=immediate"
	sqliteReader = "&_pragma=query_only(1)&_pragma=cache_size(-1000)"

	maxPreparedStatements = 256
)

var migrationCopy = regexp.MustCompile(`^[a-z]+\.db\.v\d+\.bak$`)

type sqliteEngine struct {
	path             string
	readers, writers *sql.DB
	hot              hotStatements
	// writer holds the only writing connection. Writers queue for it here, in order, instead of polling the file's
	// lock.
	writer chan *sqliteConn
}

func openSQLite(dir, service string) (*sqliteEngine, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	e := &sqliteEngine{path: filepath.Join(dir, service+".db"), writer: make(chan *sqliteConn, 1)}
	// The busy time-out comes first, because the switch to WAL may meet another process's lock.
	name := fmt.Sprintf("file:%s?_pragma=busy_timeout(%d)", (&url.URL{Path: filepath.ToSlash(e.path)}).EscapedPath(), sqliteBusyTimeout.Milliseconds())
	var err error
	e.writers, err = sql.Open("sqlite", name+sqliteWriter)
	if err != nil {
		return nil, err
	}
	e.readers, err = sql.Open("sqlite", name+sqliteReader)
	if err != nil {
		return nil, err
	}
	e.hot.prepared = map[string]*sql.Stmt{}
	e.readers.SetMaxOpenConns(sqliteReaders)
	e.readers.SetMaxIdleConns(sqliteReaders)
	e.readers.SetConnMaxIdleTime(time.Minute)
	e.writer <- &sqliteConn{prepared: map[string]*sql.Stmt{}}
	return e, nil
}

func (e *sqliteEngine) query(ctx context.Context, query string, args []any) (rows, error) {
	if statement := e.hot.find(ctx, e.readers, query); statement != nil { //nolint:sqlclosecheck // Kept for the next call.
		return statement.QueryContext(ctx, args...)
	}
	return e.readers.QueryContext(ctx, query, args...)
}

func (e *sqliteEngine) snapshot(ctx context.Context) (tx *sql.Tx, release func(), err error) {
	tx, err = e.readers.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	return tx, func() {}, err
}

func (e *sqliteEngine) write(ctx context.Context, work func(*Tx) error) error {
	return e.withWriter(ctx, func(writer *sqliteConn) error { return writer.transact(ctx, work) })
}

func (e *sqliteEngine) maxWriters() int { return 1 }

func (e *sqliteEngine) withWriter(ctx context.Context, use func(*sqliteConn) error) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	var writer *sqliteConn
	select {
	case writer = <-e.writer:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { e.writer <- writer }()
	if writer.conn == nil {
		writer.conn, err = e.writers.Conn(ctx)
		if err != nil {
			return err
		}
	}
	if len(writer.prepared) > maxPreparedStatements {
		writer.forgetStatements()
	}
	return use(writer)
}

func (e *sqliteEngine) migrate(ctx context.Context, schema Schema) error {
	lock := flock.New(e.path + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return fmt.Errorf("take the migration lock: %w", err)
	}
	defer lock.Close()
	return migrate(ctx, e.writers, goose.DialectSQLite3, schema, func(version int64) error {
		backup := fmt.Sprintf("%s.v%d.bak", e.path, version)
		if err := os.RemoveAll(backup); err != nil {
			return err
		}
		_, err := e.writers.ExecContext(ctx, "VACUUM INTO ?", backup)
		return err
	})
}

// ExpireCopies deletes a folder's pre-migration copies that were made before a time.
func ExpireCopies(dir string, before time.Time) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if info, statErr := entry.Info(); statErr == nil && migrationCopy.MatchString(entry.Name()) && info.ModTime().Before(before) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

func (e *sqliteEngine) close() error {
	writer := <-e.writer
	defer func() { e.writer <- writer }()
	var err error
	if writer.conn != nil {
		writer.forgetStatements()
		err = writer.conn.Close()
		writer.conn = nil
	}
	return errors.Join(err, e.readers.Close(), e.writers.Close())
}

// sqliteConn is the writing connection. Its statements ignore cancellation: they are short, and watching a context
// costs the driver a goroutine for each.
type sqliteConn struct {
	conn     *sql.Conn
	prepared map[string]*sql.Stmt
}

func (c *sqliteConn) transact(ctx context.Context, work func(*Tx) error) error {
	if _, err := c.exec(ctx, "BEGIN IMMEDIATE", nil); err != nil {
		return err
	}
	committed := false
	defer func() {
		if !committed { // ROLLBACK fails only if SQLite has rolled back by itself, as on a full disk.
			_, _ = c.exec(ctx, "ROLLBACK", nil)
		}
	}()
	if err := work(&Tx{executor: c}); err != nil {
		return err
	}
	if _, err := c.exec(ctx, "COMMIT", nil); err != nil {
		return fmt.Errorf("%w: %w", ErrCommit, err)
	}
	committed = true
	return nil
}

func (c *sqliteConn) statement(query string) (*sql.Stmt, error) {
	if statement := c.prepared[query]; statement != nil {
		return statement, nil
	}
	// SQLite plans for the value of a bare "LIMIT ?", and so would parse the statement again at every call.
	statement, err := c.conn.PrepareContext(context.Background(), strings.ReplaceAll(query, "LIMIT ?", "LIMIT +?"))
	if err == nil {
		c.prepared[query] = statement
	}
	return statement, err
}

func (c *sqliteConn) query(ctx context.Context, query string, args []any) (rows, error) {
	statement, err := c.statement(query) //nolint:sqlclosecheck // Kept for the next call.
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(context.WithoutCancel(ctx), args...)
}

func (c *sqliteConn) exec(ctx context.Context, query string, args []any) (sql.Result, error) {
	statement, err := c.statement(query) //nolint:sqlclosecheck // Kept for the next call.
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(context.WithoutCancel(ctx), args...)
}

// queue runs the statement at once, since SQLite has no round trip to save.
func (c *sqliteConn) queue(ctx context.Context, statement string, args []any, matches int64) error {
	result, err := c.exec(ctx, statement, args)
	if err != nil || matches == anyMatches {
		return err
	}
	matched, err := result.RowsAffected()
	if err == nil && matched != matches {
		return ErrStale
	}
	return err
}

func (c *sqliteConn) together(_ context.Context, reads []func() error) error {
	for _, read := range reads {
		if err := read(); err != nil {
			return err
		}
	}
	return nil
}

func (c *sqliteConn) forgetStatements() {
	for _, statement := range c.prepared {
		_ = statement.Close()
	}
	clear(c.prepared)
}

func isSQLiteDuplicate(err error) bool {
	found, ok := errors.AsType[*sqlite.Error](err)
	return ok && (found.Code() == codes.SQLITE_CONSTRAINT_UNIQUE || found.Code() == codes.SQLITE_CONSTRAINT_PRIMARYKEY)
}

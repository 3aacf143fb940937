package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/pressly/goose/v3"
)

// MySQL's error numbers.
const (
	mysqlTooManyConnections     = 1040
	mysqlTableExists            = 1050
	mysqlNoSuchColumn           = 1054
	mysqlColumnExists           = 1060
	mysqlNothingToDrop          = 1091
	mysqlIndexExists            = 1061
	mysqlDuplicateKey           = 1062
	mysqlTooManyUserConnections = 1203
	mysqlDeadlock               = 1213
	mysqlUserLimitReached       = 1226
	mysqlIncorrectValue         = 1366
	mysqlOutOfRange             = 1690
)

// A node that freezes inside a transaction loses its connection, and its locks with it, after this many seconds.
const mysqlIdleSeconds = "10"

// mysqlEngine is one database's use of some Pools.
type mysqlEngine struct {
	// The sessions of longPool have no idle limit. It serves migrations and snapshots.
	pool, longPool *pool
	// A transaction counts against its database's limit and its server's.
	ownTransactions, allTransactions semaphore
	timeout                          time.Duration
	// ownPools is nil if the pools are shared, and so are for their owner to close.
	ownPools *Pools
}

// openMySQL accepts a read-only server unless primary is set. With no shared pools the database has its own.
func openMySQL(rawURL string, shared *Pools, primary bool) (*mysqlEngine, error) {
	if shared != nil {
		return shared.open(rawURL, primary)
	}
	own := NewPools(DefaultConnections)
	opened, err := own.open(rawURL, primary)
	if err != nil {
		return nil, err
	}
	opened.ownPools = own
	return opened, nil
}

// begin starts work on a connection, which the caller must release. The driver returns ErrBadConn only if it has sent
// nothing, so another connection is then tried.
func (e *mysqlEngine) begin(ctx context.Context, from *pool, start func(*sql.Conn) error) (pooledConn, error) {
	deadline := time.Now().Add(e.timeout)
	for try := 1; ; try++ {
		conn, err := from.acquire(ctx, deadline)
		if err != nil {
			return pooledConn{}, err
		}
		err = start(conn.Conn)
		if err == nil {
			return conn, nil
		}
		conn.release()
		if !errors.Is(err, driver.ErrBadConn) || try == mysqlTries {
			return pooledConn{}, busyIfAtLimit(err)
		}
	}
}

func (e *mysqlEngine) query(ctx context.Context, query string, args []any) (rows, error) {
	var found *sql.Rows
	conn, err := e.begin(ctx, e.pool, func(conn *sql.Conn) (err error) {
		found, err = conn.QueryContext(ctx, query, args...) //nolint:rowserrcheck,sqlclosecheck // The caller reads and closes them.
		return err
	})
	if err != nil {
		return nil, err
	}
	return pooledRows{found, conn}, nil
}

func (e *mysqlEngine) snapshot(ctx context.Context) (tx *sql.Tx, release func(), err error) {
	conn, err := e.begin(ctx, e.longPool, func(conn *sql.Conn) (err error) {
		tx, err = conn.BeginTx(ctx, &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead})
		return err
	})
	return tx, conn.release, err
}

// withWriteConn gives a transaction its connection.
func (e *mysqlEngine) withWriteConn(ctx context.Context, transact func(*sql.Conn) error) error {
	deadline := time.Now().Add(e.timeout)
	if err := e.ownTransactions.acquire(ctx, deadline); err != nil {
		return err
	}
	defer e.ownTransactions.release()
	if err := e.allTransactions.acquire(ctx, deadline); err != nil {
		return err
	}
	defer e.allTransactions.release()
	conn, err := e.pool.acquire(ctx, deadline)
	if err != nil {
		return err
	}
	defer conn.release()
	return busyIfAtLimit(transact(conn.Conn))
}

func (e *mysqlEngine) maxWriters() int { return cap(e.ownTransactions) }

func (e *mysqlEngine) migrate(ctx context.Context, schema Schema) error {
	conn, err := e.longPool.acquire(ctx, time.Now().Add(e.timeout))
	if err != nil {
		return err
	}
	defer conn.release()
	const lock = "MD5(CONCAT(DATABASE(), '/', ?))" // Lock names are server-wide and short.
	var locked bool
	if err := conn.QueryRowContext(ctx, "SELECT GET_LOCK("+lock+", 3600)", schema.Service).Scan(&locked); err != nil {
		return fmt.Errorf("take the migration lock: %w", err)
	}
	if !locked {
		return errors.New("another node has been migrating for an hour")
	}
	defer func() {
		_, _ = conn.ExecContext(context.WithoutCancel(ctx), "DO RELEASE_LOCK("+lock+")", schema.Service)
	}()
	return migrate(ctx, e.longPool.db, goose.DialectMySQL, schema, func(int64) error { return nil })
}

func (e *mysqlEngine) close() error {
	if e.ownPools == nil {
		return nil
	}
	return e.ownPools.Close()
}

func isMySQLError(err error, numbers ...uint16) bool {
	found, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && slices.Contains(numbers, found.Number)
}

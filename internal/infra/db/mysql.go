package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/pressly/goose/v3"
)

// MySQL's error numbers.
const (
	mysqlTableExists    = 1050
	mysqlNoSuchColumn   = 1054
	mysqlColumnExists   = 1060
	mysqlNothingToDrop  = 1091
	mysqlIndexExists    = 1061
	mysqlDuplicateKey   = 1062
	mysqlDeadlock       = 1213
	mysqlIncorrectValue = 1366
	mysqlOutOfRange     = 1690
)

const (
	mysqlConnections = 16
	// A node that freezes inside a transaction loses its connection, and its locks with it, after this many seconds.
	mysqlIdleSeconds = "10"
	// The pool drops an idle connection well before the server would.
	mysqlPoolIdleTime = 5 * time.Second
)

type mysqlEngine struct {
	pool *sql.DB
	// longPool has no idle limit. It serves migrations and snapshots, which may be slow and block no sending.
	longPool *sql.DB
}

// openMySQL accepts a read-only server unless primary is set, so that a replica can be backed up.
func openMySQL(rawURL string, primary bool) (*mysqlEngine, error) {
	var pools []*sql.DB
	for _, variables := range []map[string]string{shortSessionVariables, nil} {
		connector, err := connectorFor(rawURL, variables)
		if err != nil {
			return nil, err
		}
		if primary {
			connector = primaryOnly{connector, time.Now}
		}
		pool := sql.OpenDB(connector)
		pool.SetMaxOpenConns(mysqlConnections)
		pool.SetConnMaxIdleTime(mysqlPoolIdleTime)
		pools = append(pools, pool)
	}
	pools[0].SetMaxIdleConns(mysqlConnections)
	return &mysqlEngine{pool: pools[0], longPool: pools[1]}, nil
}

func (e *mysqlEngine) query(ctx context.Context, query string, args []any) (rows, error) {
	return e.pool.QueryContext(ctx, query, args...)
}

func (e *mysqlEngine) snapshot(ctx context.Context) (*sql.Tx, error) {
	return e.longPool.BeginTx(ctx, &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead})
}

func (e *mysqlEngine) maxWriters() int { return mysqlConnections * 3 / 4 }

func (e *mysqlEngine) migrate(ctx context.Context, schema Schema) error {
	conn, err := e.longPool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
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
	return migrate(ctx, e.longPool, goose.DialectMySQL, schema, func(int64) error { return nil })
}

func (e *mysqlEngine) close() error { return errors.Join(e.pool.Close(), e.longPool.Close()) }

func isMySQLError(err error, numbers ...uint16) bool {
	found, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && slices.Contains(numbers, found.Number)
}

package db

import (
	"context"
	"database/sql"
	"math/bits"
	"strings"
)

// Rows in one INSERT. SQLite gains nothing past a few dozen, while MySQL pays a round trip for each statement.
const (
	sqliteRowsPerInsert = 64
	mysqlRowsPerInsert  = 1024
)

type executor interface {
	Querier
	exec(ctx context.Context, query string, args []any) (sql.Result, error)
	queue(ctx context.Context, statement string, args []any, matches int64) error
	together(ctx context.Context, reads []func() error) error
}

// anyMatches is given to executor.queue for a statement that may match any number of rows.
const anyMatches = -1

// Tx is a write transaction. Once a statement has failed, the work must return an error.
type Tx struct {
	executor
	mysql   bool
	changed []string
}

// Exec runs a statement, and returns how many rows it matched, changed or not.
func (t *Tx) Exec(ctx context.Context, query string, args ...any) (int64, error) {
	result, err := t.exec(ctx, query, args)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// Queue is Exec for a statement whose result is not needed. On MySQL it is sent with the next statement that has a
// result, or with the commit, so that it costs no round trip. Its error may then come from there.
func (t *Tx) Queue(ctx context.Context, statement string, args ...any) error {
	return t.queue(ctx, statement, args, anyMatches)
}

// QueueExpecting is Queue for a statement that must match some number of rows. Otherwise the transaction fails with
// ErrStale.
func (t *Tx) QueueExpecting(ctx context.Context, matches int, statement string, args ...any) error {
	return t.queue(ctx, statement, args, int64(matches))
}

// Together calls functions that only read from the transaction, and returns the first error. On MySQL their first
// queries share one round trip, then their second ones, and so on. The server runs each round trip's queries in the
// order of the functions, and only one function runs at a time. They must not call Together themselves.
func (t *Tx) Together(ctx context.Context, reads ...func() error) error {
	return t.together(ctx, reads)
}

// ForUpdate ends a SELECT whose rows nobody else may change until the commit.
func (t *Tx) ForUpdate() string {
	if t.mysql {
		return " FOR UPDATE"
	}
	return ""
}

// Insert describes how rows go into a table.
type Insert struct {
	Table   string
	Columns []string
	// When a row with the same key exists, the Replace columns take the new values and the Add columns grow by them.
	// The Least and Greatest columns take the lesser or the greater value. With Keep the row stays as it is. With none
	// of these the insert fails: see IsDuplicate.
	Replace, Add, Least, Greatest []string
	Keep                          bool
	// Whole says that Replace has every column outside the table's only key, which lets SQLite save a search.
	Whole bool
}

// Insert writes any number of rows, given one after another in values.
func (t *Tx) Insert(ctx context.Context, insert Insert, values ...any) error {
	return t.insert(insert, values, func(statement string, args []any) error {
		_, err := t.exec(ctx, statement, args)
		return err
	})
}

// QueueInsert is to Insert what Queue is to Exec.
func (t *Tx) QueueInsert(ctx context.Context, insert Insert, values ...any) error {
	return t.insert(insert, values, func(statement string, args []any) error { return t.Queue(ctx, statement, args...) })
}

func (t *Tx) insert(insert Insert, values []any, run func(statement string, args []any) error) error {
	if len(values) == 0 {
		return nil
	}
	width := len(insert.Columns)
	row := placeholders(width)
	verb, tail := "INSERT", insert.onConflict(t.mysql)
	if insert.Whole && !t.mysql {
		verb, tail = "REPLACE", ""
	}
	head := verb + " INTO " + insert.Table + " (" + strings.Join(insert.Columns, ", ") + ") VALUES "
	var statement string
	for built := 0; len(values) > 0; {
		rows := min(len(values)/width, mysqlRowsPerInsert)
		if !t.mysql { // Powers of two keep the number of prepared statements small.
			rows = min(1<<(bits.Len(uint(rows))-1), sqliteRowsPerInsert)
		}
		if rows != built {
			statement = head + strings.Repeat(row+",", rows-1) + row + tail
			built = rows
		}
		if err := run(statement, values[:rows*width]); err != nil {
			return err
		}
		values = values[rows*width:]
	}
	return nil
}

func (i Insert) onConflict(mysql bool) string {
	least, greatest := "MIN", "MAX"
	given := func(column string) string { return "excluded." + column }
	if mysql { // An alias for the new row needs MySQL 8.0.19.
		least, greatest = "LEAST", "GREATEST"
		given = func(column string) string { return "VALUES(" + column + ")" }
	}
	var sets []string
	for _, column := range i.Replace {
		sets = append(sets, column+" = "+given(column))
	}
	for _, column := range i.Add {
		sets = append(sets, column+" = "+i.Table+"."+column+" + "+given(column))
	}
	for _, column := range i.Least {
		sets = append(sets, column+" = "+least+"("+i.Table+"."+column+", "+given(column)+")")
	}
	for _, column := range i.Greatest {
		sets = append(sets, column+" = "+greatest+"("+i.Table+"."+column+", "+given(column)+")")
	}
	switch {
	case i.Keep && mysql: // INSERT IGNORE would also swallow values that do not fit.
		return " ON DUPLICATE KEY UPDATE " + i.Columns[0] + " = " + i.Columns[0]
	case i.Keep:
		return " ON CONFLICT DO NOTHING"
	case len(sets) == 0:
		return ""
	case mysql:
		return " ON DUPLICATE KEY UPDATE " + strings.Join(sets, ", ")
	default:
		return " ON CONFLICT DO UPDATE SET " + strings.Join(sets, ", ")
	}
}

// IsDuplicate reports whether err is a clash on a unique key.
func IsDuplicate(err error) bool {
	return isSQLiteDuplicate(err) || isMySQLError(err, mysqlDuplicateKey)
}

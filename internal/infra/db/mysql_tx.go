package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"

	"github.com/go-sql-driver/mysql"
)

const (
	mysqlTries = 5
	// maxScriptSize is about how many bytes of queued statements are sent at once. Some servers take 4 MB at most.
	maxScriptSize = 1 << 20

	// expectMatches overflows, and so ends its script, unless the statement before it matched some number of rows. MySQL
	// has no plainer way to fail on a condition outside a stored program.
	expectMatches = "SET @matched = 9223372036854775807 + (ROW_COUNT() <> ?)"
)

func (e *mysqlEngine) write(ctx context.Context, work func(*Tx) error) (err error) {
	for range mysqlTries {
		err = e.withWriteConn(ctx, func(conn *sql.Conn) error { return tryWrite(ctx, conn, work) })
		// The driver returns ErrBadConn only if it has sent nothing of the statement.
		if !isMySQLError(err, mysqlDeadlock) && !errors.Is(err, driver.ErrBadConn) {
			break
		}
	}
	return err
}

func tryWrite(ctx context.Context, conn *sql.Conn, work func(*Tx) error) error {
	tx := &mysqlTx{conn: conn}
	defer tx.end(ctx)
	if err := work(&Tx{executor: tx, mysql: true}); err != nil {
		return err
	}
	return tx.commit(ctx)
}

// mysqlTx is a transaction that saves round trips. BEGIN and the statements whose results nobody needs wait in a script,
// and are sent in front of the next statement that has a result, or of COMMIT.
type mysqlTx struct {
	conn   *sql.Conn
	queued script
	// open is set from the first round trip until the commit.
	open bool
	// failure is the first error from the server. The rest of that script has not run, so nothing more may.
	failure error
	// waiting is the read that together is running, if any.
	waiting *parallelRead
}

// script is statements to send in one round trip. The driver escapes the arguments into the text.
type script struct {
	statements []string
	args       []any
	size       int
}

func (s *script) add(statement string, args []any) {
	s.statements = append(s.statements, statement)
	s.args = append(s.args, args...)
}

// take empties the script, and returns it with some statements added.
func (t *mysqlTx) take(last script) (text string, args []any) {
	all := t.queued
	t.queued = script{}
	all.statements = append(all.statements, last.statements...)
	if !t.open {
		t.open = true
		text = "BEGIN;"
	}
	return text + strings.Join(all.statements, ";"), append(all.args, last.args...)
}

func (t *mysqlTx) fail(err error) error {
	if found, ok := errors.AsType[*mysql.MySQLError](err); ok && found.Number == mysqlOutOfRange && strings.Contains(found.Message, "row_count") {
		err = ErrStale
	}
	if t.failure == nil {
		t.failure = err
	}
	return t.failure
}

func (t *mysqlTx) send(ctx context.Context, last script) (sql.Result, error) {
	if t.failure != nil {
		return nil, t.failure
	}
	text, args := t.take(last)
	result, err := t.conn.ExecContext(ctx, text, args...)
	return result, t.fail(err)
}

func (t *mysqlTx) exec(ctx context.Context, statement string, args []any) (sql.Result, error) {
	// The driver sends a statement that is too large for one packet in pieces, but only if it is alone.
	if sizeOf(args) > maxScriptSize {
		if _, err := t.send(ctx, script{statements: []string{"DO 0"}}); err != nil {
			return nil, err
		}
	}
	return t.send(ctx, script{statements: []string{statement}, args: args})
}

func (t *mysqlTx) queue(ctx context.Context, statement string, args []any, matches int64) error {
	if matches == anyMatches && sizeOf(args) > maxScriptSize {
		_, err := t.exec(ctx, statement, args)
		return err
	}
	values := make([]any, len(args))
	for i, arg := range args { // An argument may point to something that changes before the script is sent.
		value, err := driver.DefaultParameterConverter.ConvertValue(arg)
		if err != nil {
			return err
		}
		values[i] = value
	}
	t.queued.add(statement, values)
	t.queued.size += len(statement) + sizeOf(values)
	if matches != anyMatches {
		t.queued.add(expectMatches, []any{matches})
	}
	if t.queued.size < maxScriptSize {
		return t.failure
	}
	_, err := t.send(ctx, script{})
	return err
}

// sizeOf estimates how many bytes some arguments take in a statement.
func sizeOf(args []any) (size int) {
	for _, arg := range args {
		switch arg := arg.(type) {
		case string:
			size += len(arg)
		case []byte:
			size += len(arg)
		default:
			size += len("9223372036854775807")
		}
	}
	return size
}

func (t *mysqlTx) query(ctx context.Context, query string, args []any) (rows, error) {
	if t.waiting != nil {
		return t.waiting.await(query, args)
	}
	return t.sendQueries(ctx, script{statements: []string{query}, args: args})
}

func (t *mysqlTx) sendQueries(ctx context.Context, queries script) (*sql.Rows, error) {
	if t.failure != nil {
		return nil, t.failure
	}
	text, args := t.take(queries)
	found, err := t.conn.QueryContext(ctx, text, args...)
	return found, t.fail(err)
}

func (t *mysqlTx) commit(ctx context.Context) error {
	if err := errors.Join(t.failure, ctx.Err()); err != nil {
		return err
	}
	_, err := t.send(context.WithoutCancel(ctx), script{statements: []string{"COMMIT"}})
	if err == nil {
		t.open = false
	}
	if err == nil || isRefusal(err) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrCommit, err)
}

// isRefusal reports whether an error is about a statement's data, and so came before the COMMIT of its script.
func isRefusal(err error) bool {
	found, ok := errors.AsType[*mysql.MySQLError](err)
	if !ok {
		return errors.Is(err, ErrStale)
	}
	class := string(found.SQLState[:2])
	return class == "22" || class == "23" || class == "45" || found.Number == mysqlIncorrectValue || found.Number == mysqlDeadlock
}

// end rolls back unless the transaction has committed. It closes a connection that may still be in the transaction.
func (t *mysqlTx) end(ctx context.Context) {
	if t.open {
		if _, err := t.conn.ExecContext(context.WithoutCancel(ctx), "ROLLBACK"); err != nil {
			_ = t.conn.Raw(func(any) error { return driver.ErrBadConn })
		}
	}
}

package db

import (
	"context"
	"database/sql"
	"slices"
)

// maxReadsPerRoundTrip bounds the script that ReadEach sends, and the coroutines that wait for it.
const maxReadsPerRoundTrip = 256

// ReadEach calls read for every item, outside a transaction, and returns the first error. On MySQL the calls share one
// connection and their round trips, as in Tx.Together, so they must query only through the Querier that they are given.
// They must be safe to repeat.
func ReadEach[T any](ctx context.Context, d *DB, items []T, read func(Querier, *T) error) error {
	e, isMySQL := d.engine.(*mysqlEngine)
	if !isMySQL || len(items) < 2 {
		for i := range items {
			if err := read(d, &items[i]); err != nil {
				return err
			}
		}
		return nil
	}
	for chunk := range slices.Chunk(items, maxReadsPerRoundTrip) {
		conn, err := e.begin(ctx, e.pool, func(conn *sql.Conn) error {
			session := &mysqlTx{conn: conn, open: true} // It counts as open, so that no BEGIN is sent.
			reads := make([]func() error, len(chunk))
			for i := range chunk {
				reads[i] = func() error { return read(session, &chunk[i]) }
			}
			return session.together(ctx, reads)
		})
		if err != nil {
			return err
		}
		conn.release()
	}
	return nil
}

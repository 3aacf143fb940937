package db

import (
	"context"
	"database/sql"
	"errors"
	"iter"
)

var errAbandoned = errors.New("another read of the same round trip has failed")

// parallelRead is one function given to Tx.Together. It runs as a coroutine, which stops at each query until the
// queries of all the functions have been sent. So only one of them runs at a time.
type parallelRead struct {
	resume func() (struct{}, bool)
	yield  func(struct{}) bool

	// query and args are what it waits for, and result is its part of the answer.
	query  string
	args   []any
	result resultSet
	err    error
}

// resultSet is one of several results of a round trip. Closing it leaves the others open.
type resultSet struct{ *sql.Rows }

func (resultSet) Close() error { return nil }

func (r *parallelRead) await(query string, args []any) (rows, error) {
	r.query = query
	r.args = args
	if !r.yield(struct{}{}) {
		return nil, errAbandoned
	}
	return r.result, nil
}

func (t *mysqlTx) together(ctx context.Context, reads []func() error) error {
	defer func() { t.waiting = nil }()
	var waiting []*parallelRead
	for _, read := range reads {
		r := &parallelRead{}
		var stop func()
		r.resume, stop = iter.Pull(func(yield func(struct{}) bool) {
			r.yield = yield
			r.err = read()
		})
		defer stop()
		if t.advance(r) {
			waiting = append(waiting, r)
		} else if r.err != nil {
			return r.err
		}
	}
	for len(waiting) > 0 {
		var err error
		waiting, err = t.answer(ctx, waiting)
		if err != nil {
			return err
		}
	}
	return nil
}

// advance runs a read until it ends or has another query, and reports whether it has one.
func (t *mysqlTx) advance(r *parallelRead) bool {
	t.waiting = r
	_, hasQuery := r.resume()
	return hasQuery
}

// answer sends the queries of some reads in one round trip, and returns the reads that have another.
func (t *mysqlTx) answer(ctx context.Context, waiting []*parallelRead) (again []*parallelRead, err error) {
	var queries script
	for _, r := range waiting {
		queries.add(r.query, r.args)
	}
	results, err := t.sendQueries(ctx, queries)
	if err != nil {
		return nil, err
	}
	defer results.Close()
	for i, r := range waiting {
		if i > 0 && !results.NextResultSet() {
			return nil, t.fail(errors.Join(errors.New("read the next result"), results.Err()))
		}
		r.result = resultSet{results}
		if t.advance(r) {
			again = append(again, r)
		} else if r.err != nil {
			return nil, errors.Join(r.err, t.fail(results.Close()))
		}
	}
	return again, nil
}

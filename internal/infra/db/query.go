package db

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"math/bits"
	"strings"
	"time"
)

// Row is the current row of a query.
type Row interface{ Scan(into ...any) error }

// Each calls visit for every row. Visit must be quick, and must run no query of its own.
func Each(ctx context.Context, q Querier, visit func(Row) error, query string, args ...any) error {
	countQuery(ctx)
	rows, err := q.query(ctx, query, args)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// All returns every row. Fields says where in a T each column goes.
func All[T any](ctx context.Context, q Querier, fields func(*T) []any, query string, args ...any) ([]T, error) {
	var all []T
	err := Each(ctx, q, func(row Row) error {
		all = append(all, *new(T))
		return row.Scan(fields(&all[len(all)-1])...)
	}, query, args...)
	return all, err
}

// One returns the first row, or ErrNoRows.
func One[T any](ctx context.Context, q Querier, fields func(*T) []any, query string, args ...any) (T, error) {
	all, err := All(ctx, q, fields, query, args...)
	if err == nil && len(all) == 0 {
		err = ErrNoRows
	}
	if err != nil {
		return *new(T), err
	}
	return all[0], nil
}

// Get returns the single value that a query selects, or ErrNoRows.
func Get[T any](ctx context.Context, q Querier, query string, args ...any) (T, error) {
	return One(ctx, q, Column[T], query, args...)
}

// Column is the fields function for a query with one column.
func Column[T any](value *T) []any { return []any{value} }

// OrElse replaces ErrNoRows with a service's own error.
func OrElse(err, missing error) error {
	if errors.Is(err, ErrNoRows) {
		return missing
	}
	return err
}

// In returns "(?,?,…)" and its arguments after the given ones. The list is padded with its last value to a power of
// two, which keeps the number of prepared statements small. Give it at most a few thousand values.
func In[T any](values []T, before ...any) (list string, args []any) {
	if len(values) == 0 {
		return "(NULL)", before
	}
	size := 1 << bits.Len(uint(len(values)-1))
	args = append(make([]any, 0, len(before)+size), before...)
	for i := range size {
		args = append(args, values[min(i, len(values)-1)])
	}
	return placeholders(size), args
}

func placeholders(count int) string { return "(" + strings.Repeat("?,", count-1) + "?)" }

// Millis is how a time is stored: milliseconds since 1970 in UTC, and 0 for no time.
func Millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// Time scans a column written with Millis. It also writes one.
func Time(into *time.Time) any { return (*storedTime)(into) }

type storedTime time.Time

func (s *storedTime) Value() (driver.Value, error) { return Millis(time.Time(*s)), nil }

func (s *storedTime) Scan(value any) error {
	millis, ok := value.(int64)
	switch {
	case !ok && value != nil:
		return fmt.Errorf("a stored time is a %T", value)
	case millis == 0:
		*s = storedTime{}
	default:
		*s = storedTime(time.UnixMilli(millis).UTC())
	}
	return nil
}

// JSON stores a value in a text column. Given a pointer, it also scans one.
func JSON(value any) any { return storedJSON{value} }

type storedJSON struct{ value any }

func (s storedJSON) Value() (driver.Value, error) {
	raw, err := json.Marshal(s.value)
	return string(raw), err
}

func (s storedJSON) Scan(column any) error {
	switch column := column.(type) {
	case string:
		return json.Unmarshal([]byte(column), s.value)
	case []byte:
		return json.Unmarshal(column, s.value)
	default:
		return fmt.Errorf("stored JSON is a %T", column)
	}
}

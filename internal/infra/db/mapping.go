package db

import (
	"context"
	"slices"
	"strings"
)

// Bind pairs a column with a pointer to the field that holds it. Wrap the pointer in Time or JSON where that applies.
type Bind func(column string, field any)

// Mapping pairs the columns of a table with the fields of a T, so that each pair is written once for reading and writing.
type Mapping[T any] struct {
	bind           func(*T, Bind)
	selectFrom     string
	insert, upsert Insert
}

// NewMapping describes a table. Its function must bind the same columns in the same order for every row. The immutable
// columns, which include the key, are those that Save leaves as they are in an existing row.
func NewMapping[T any](table string, immutable []string, bind func(row *T, column Bind)) *Mapping[T] {
	var columns, mutable []string
	bind(new(T), func(column string, _ any) {
		columns = append(columns, column)
		if !slices.Contains(immutable, column) {
			mutable = append(mutable, column)
		}
	})
	return &Mapping[T]{
		bind:       bind,
		selectFrom: "SELECT " + strings.Join(columns, ", ") + " FROM " + table + " ",
		insert:     Insert{Table: table, Columns: columns, Keep: true},
		upsert:     Insert{Table: table, Columns: columns, Replace: mutable},
	}
}

// One returns the first row that clauses such as "WHERE id = ?" select, or ErrNoRows.
func (m *Mapping[T]) One(ctx context.Context, q Querier, clauses string, args ...any) (T, error) {
	return One(ctx, q, m.fields, m.selectFrom+clauses, args...)
}

// All returns every row that the clauses select.
func (m *Mapping[T]) All(ctx context.Context, q Querier, clauses string, args ...any) ([]T, error) {
	return All(ctx, q, m.fields, m.selectFrom+clauses, args...)
}

// Add inserts rows, and skips any row whose key exists.
func (m *Mapping[T]) Add(ctx context.Context, tx *Tx, rows ...T) error {
	return tx.Insert(ctx, m.insert, m.values(rows)...)
}

// Save inserts rows, and updates any row whose key exists.
func (m *Mapping[T]) Save(ctx context.Context, tx *Tx, rows ...T) error {
	return tx.Insert(ctx, m.upsert, m.values(rows)...)
}

func (m *Mapping[T]) fields(row *T) []any {
	fields := make([]any, 0, len(m.insert.Columns))
	m.bind(row, func(_ string, field any) { fields = append(fields, field) })
	return fields
}

func (m *Mapping[T]) values(rows []T) []any {
	values := make([]any, 0, len(rows)*len(m.insert.Columns))
	for i := range rows {
		values = append(values, m.fields(&rows[i])...)
	}
	return values
}

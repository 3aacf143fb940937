// Package store is the delivery service's SQL. A function that takes a Batch needs no merchant argument, since a Batch
// is only ever read for its own merchant. Only package ledger may call the functions that change a message's status.
package store

import (
	"context"
	"embed"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

//go:embed migrations
var migrations embed.FS

// Schema is the delivery service's tables.
var Schema = db.Schema{Service: "delivery", Migrations: migrations}

// maxListLength is the most values in one IN list.
const maxListLength = 512

// inChunks splits values into IN lists, and calls each with every list and its arguments, which follow those in before.
func inChunks[T any](values []T, before []any, each func(list string, args []any) error) error {
	for chunk := range slices.Chunk(values, maxListLength) {
		if err := each(db.In(chunk, before...)); err != nil {
			return err
		}
	}
	return nil
}

// allIn runs a query that ends in "IN " for any number of values, and returns all the rows.
func allIn[T, V any](ctx context.Context, q db.Querier, fields func(*T) []any, query string, values []V, before ...any) ([]T, error) {
	var all []T
	err := inChunks(values, before, func(list string, args []any) error {
		found, err := db.All(ctx, q, fields, query+list, args...)
		all = append(all, found...)
		return err
	})
	return all, err
}

// onSeqs splits some messages into conditions that follow "seq ". It calls each with every condition, the number of seqs
// in it, and its arguments, which follow those in before. Runs of consecutive seqs, which are the usual case, become
// ranges. It sorts seqs.
func onSeqs(seqs []int64, before []any, each func(condition string, count int, args []any) error) error {
	const minRangeLength = 8
	slices.Sort(seqs)
	var scattered []int64
	for len(seqs) > 0 {
		run := 1
		for run < len(seqs) && seqs[run] == seqs[0]+int64(run) {
			run++
		}
		if run < minRangeLength {
			scattered = append(scattered, seqs[:run]...)
		} else if err := each("BETWEEN ? AND ?", run, append(slices.Clip(before), seqs[0], seqs[run-1])); err != nil {
			return err
		}
		seqs = seqs[run:]
	}
	for chunk := range slices.Chunk(scattered, maxListLength) {
		list, args := db.In(chunk, before...)
		if err := each("IN "+list, len(chunk), args); err != nil {
			return err
		}
	}
	return nil
}

// execOnSeqs queues a statement that ends in "seq " for some messages.
func execOnSeqs(ctx context.Context, tx *db.Tx, statement string, seqs []int64, args ...any) error {
	return onSeqs(seqs, args, func(condition string, _ int, args []any) error { return tx.Queue(ctx, statement+condition, args...) })
}

func joined(columns []string) string { return strings.Join(columns, ", ") }

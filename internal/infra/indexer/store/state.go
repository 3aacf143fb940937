package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

func (t Tables) state() string  { return string(t) + "_index" }
func (t Tables) months() string { return string(t) + "_index_months" }

// State says which indices hold the log.
type State struct {
	// Generation is 0 if there are no indices. Every rebuild has a new generation.
	Generation ident.ID
	// MarkedTo is the last group that the rebuild has marked, and Never once it has marked all.
	MarkedTo ident.ID
	// Months have an index each, and are spelled 2006-01.
	Months []string
}

// State reads the state.
func (t Tables) State(ctx context.Context, q db.Querier) (State, error) {
	state, err := db.One(ctx, q, func(s *State) []any { return []any{&s.Generation, &s.MarkedTo} }, "SELECT generation, marked_to FROM "+t.state())
	if err != nil {
		return State{}, db.OrElse(err, nil)
	}
	state.Months, err = db.All(ctx, q, db.Column[string], "SELECT month FROM "+t.months()+" WHERE generation = ? ORDER BY month", state.Generation)
	return state, err
}

// Begin starts a generation, unless there is one.
func (t Tables) Begin(ctx context.Context, tx *db.Tx) error {
	return tx.Insert(ctx, db.Insert{Table: t.state(), Columns: []string{"id", "generation", "marked_to"}, Keep: true}, 1, ident.New(), 0)
}

// End gives up a generation.
func (t Tables) End(ctx context.Context, tx *db.Tx, generation ident.ID) error {
	for _, table := range []string{t.state(), t.months()} {
		if _, err := tx.Exec(ctx, "DELETE FROM "+table+" WHERE generation = ?", generation); err != nil {
			return err
		}
	}
	return nil
}

// Advance moves MarkedTo, and reports whether it was still as read.
func (t Tables) Advance(ctx context.Context, tx *db.Tx, from State, to ident.ID) (bool, error) {
	moved, err := tx.Exec(ctx, "UPDATE "+t.state()+" SET marked_to = ? WHERE generation = ? AND marked_to = ?", to, from.Generation, from.MarkedTo)
	return moved > 0, err
}

// AddMonth notes that a month's index has been made.
func (t Tables) AddMonth(ctx context.Context, tx *db.Tx, generation ident.ID, month string) error {
	return tx.Insert(ctx, db.Insert{Table: t.months(), Columns: []string{"generation", "month"}, Keep: true}, generation, month)
}

// DeleteMonths takes the months before a given month out of use.
func (t Tables) DeleteMonths(ctx context.Context, database *db.DB, before string) error {
	_, err := database.Exec(ctx, "DELETE FROM "+t.months()+" WHERE month < ?", before)
	return err
}

// DeleteBlocks deletes the versions of every group's blocks below a number.
func (t Tables) DeleteBlocks(ctx context.Context, database *db.DB, below int64) error {
	_, err := database.Exec(ctx, "DELETE FROM "+t.marks()+" WHERE block < ?", below)
	return err
}

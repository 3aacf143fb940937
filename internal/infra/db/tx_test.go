package db_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

const addThing = "INSERT INTO things (name, n, note) VALUES (?, ?, ?)"

func names(t *testing.T, q db.Querier) []string {
	found, err := db.All(t.Context(), q, db.Column[string], "SELECT name FROM things ORDER BY name")
	require.NoError(t, err)
	return found
}

func TestQueuedStatementsRunInOrderWithTheValuesTheyWereGiven(t *testing.T) {
	ctx, database := t.Context(), dbtest.Open(t, release(1))
	const awkward = `'; DELETE FROM things; -- ? \`
	require.NoError(t, database.Write(ctx, func(tx *db.Tx) error {
		name := "a"
		require.NoError(t, tx.Queue(ctx, addThing, &name, 1, awkward))
		name = "b"
		require.NoError(t, tx.Queue(ctx, addThing, &name, 1, ""))
		require.Equal(t, []string{"a", "b"}, names(t, tx))
		for i := range 40 { // Together they are more than one round trip takes.
			require.NoError(t, tx.QueueExpecting(ctx, 1, "UPDATE things SET n = n + 1, note = ? WHERE name = 'b' AND n = ?", strings.Repeat("x", 60_000), i+1))
		}
		return nil
	}))
	note, err := db.Get[string](ctx, database, "SELECT note FROM things WHERE name = 'a' AND EXISTS (SELECT 1 FROM things WHERE n = 41)")
	require.NoError(t, err)
	require.Equal(t, awkward, note)
}

func TestAQueuedStatementThatFailsCommitsNothing(t *testing.T) {
	ctx, database := t.Context(), dbtest.Open(t, release(1))
	_, err := database.Exec(ctx, addThing, "a", 1, "")
	require.NoError(t, err)
	write := func(last func(*db.Tx) error) error {
		return database.Write(ctx, func(tx *db.Tx) error { return errors.Join(tx.Queue(ctx, addThing, "b", 1, ""), last(tx)) })
	}

	for _, expected := range []int{0, 1, 3} {
		err = write(func(tx *db.Tx) error { return tx.QueueExpecting(ctx, expected, "UPDATE things SET n = 1") })
		require.ErrorIs(t, err, db.ErrStale)
		require.NotErrorIs(t, err, db.ErrCommit)
	}
	err = write(func(tx *db.Tx) error { return tx.Queue(ctx, addThing, "a", 1, "") })
	require.True(t, db.IsDuplicate(err), err)
	require.NotErrorIs(t, err, db.ErrCommit)
	require.Equal(t, []string{"a"}, names(t, database))

	require.NoError(t, write(func(tx *db.Tx) error { return tx.QueueExpecting(ctx, 2, "UPDATE things SET n = 1") }), "a row that keeps its value counts")
	require.Equal(t, []string{"a", "b"}, names(t, database))
}

func TestReadsTogetherEachGetTheirOwnRows(t *testing.T) {
	ctx, database := t.Context(), dbtest.Open(t, release(1))
	require.NoError(t, database.Write(ctx, func(tx *db.Tx) error {
		require.NoError(t, tx.QueueInsert(ctx, db.Insert{Table: "things", Columns: []string{"name", "n"}}, "a", 1, "b", 2))
		var all []string
		var next string
		get := func(query string) func() error {
			return func() error {
				_, err := db.Get[int](ctx, tx, query)
				return err
			}
		}
		require.NoError(t, tx.Together(ctx,
			func() error { return db.OrElse(get("SELECT n FROM things WHERE n = 3")(), nil) },
			func() error { return nil },
			func() error {
				n, err := db.Get[int](ctx, tx, "SELECT n FROM things WHERE name = ?", "a")
				require.NoError(t, err)
				next, err = db.Get[string](ctx, tx, "SELECT name FROM things WHERE n = ?", n+1)
				return err
			},
			func() error {
				all = names(t, tx)
				return nil
			}))
		require.Equal(t, "b", next)
		require.Equal(t, []string{"a", "b"}, all)

		require.ErrorIs(t, tx.Together(ctx, get("SELECT n FROM things WHERE n = 3"), get("SELECT 1")), db.ErrNoRows)
		require.Len(t, names(t, tx), 2, "a read that gives up leaves the transaction usable")
		return nil
	}))

	require.ErrorContains(t, database.Write(ctx, func(tx *db.Tx) error {
		read := func(column string) func() error {
			return func() error {
				_, err := db.Get[int](ctx, tx, "SELECT "+column+" FROM things")
				return err
			}
		}
		return tx.Together(ctx, read("n"), read("missing"), read("n"))
	}), "missing")
}

func TestFrequentReadsGiveTheirOwnRowsHoweverManyThereAre(t *testing.T) {
	database := dbtest.Open(t, release(1))
	for query := range 100 {
		for use := range 12 {
			sum, err := db.Get[int](t.Context(), database, fmt.Sprintf("SELECT %d + ?", query), use)
			require.NoError(t, err)
			require.Equal(t, query+use, sum)
		}
	}
}

package db_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

var releases = []string{
	"-- Readable from version 1.\nCREATE TABLE things (name VARCHAR(20) PRIMARY KEY, n BIGINT NOT NULL, note TEXT);\n",
	"-- Readable from version 1.\nALTER TABLE things ADD COLUMN extra BIGINT NOT NULL DEFAULT 7;\n",
	"-- Readable from version 2.\nALTER TABLE things DROP COLUMN note;\n",
}

func release(version int) db.Schema {
	files := fstest.MapFS{}
	for i, script := range releases[:version] {
		files[fmt.Sprintf("migrations/%03d_step.sql", i+1)] = &fstest.MapFile{Data: []byte(script)}
	}
	return db.Schema{Service: "test", Migrations: files}
}

func TestUpgradesGoBothWays(t *testing.T) {
	ctx, source := t.Context(), dbtest.Empty(t)
	run := func(version int, statement string) error {
		database, err := db.Open(ctx, source, release(version))
		if err != nil {
			return err
		}
		defer database.Close()
		matched, err := database.Exec(ctx, statement)
		require.EqualValues(t, 1, matched)
		return err
	}
	require.NoError(t, run(1, "INSERT INTO things (name, n) VALUES ('a', 1)"))
	require.NoError(t, run(2, "UPDATE things SET n = 2 WHERE extra = 7"))
	require.NoError(t, run(1, "UPDATE things SET n = 2 WHERE n = 2"), "one release back still runs")
	require.NoError(t, run(3, "UPDATE things SET n = 3"))
	require.ErrorContains(t, run(1, ""), "needs a release that knows version 2")
	if source.URL == "" {
		require.FileExists(t, filepath.Join(source.Dir, "test.db.v1.bak"))
		require.FileExists(t, filepath.Join(source.Dir, "test.db.v2.bak"))
	}
}

func TestNodesThatStartTogetherMigrateOnce(t *testing.T) {
	source := dbtest.Empty(t)
	var nodes errgroup.Group
	for range 4 {
		nodes.Go(func() error {
			database, err := db.Open(t.Context(), source, release(3))
			if err != nil {
				return err
			}
			return database.Close()
		})
	}
	require.NoError(t, nodes.Wait())
}

func TestInsertsAndConflicts(t *testing.T) {
	ctx, database := t.Context(), dbtest.Open(t, release(1))
	insert := func(how db.Insert, values ...any) error {
		how.Table, how.Columns = "things", []string{"name", "n", "note"}
		return database.Write(ctx, func(tx *db.Tx) error { return tx.Insert(ctx, how, values...) })
	}
	var many []any
	for i := range 1500 {
		many = append(many, fmt.Sprint("n", i), 1, db.JSON([]string{"鸿雁😎"}))
	}
	require.NoError(t, insert(db.Insert{}, many...))
	require.NoError(t, insert(db.Insert{}, "N1", 1, "", "n1 ", 1, ""), "case and trailing spaces matter")
	require.True(t, db.IsDuplicate(insert(db.Insert{}, "fresh", 1, "", "n1", 1, "")))
	require.NoError(t, insert(db.Insert{Keep: true}, "n1", 100, ""))
	require.NoError(t, insert(db.Insert{Add: []string{"n"}}, "n2", 10, ""))
	require.NoError(t, insert(db.Insert{Replace: []string{"n"}}, "n3", 0, ""))
	require.NoError(t, insert(db.Insert{Replace: []string{"n", "note"}, Whole: true}, "n4", 4, "", "n4", 5, ""))

	list, args := db.In([]string{"n1", "n2", "n3", "n4", "fresh", "absent"})
	counts, err := db.All(ctx, database, db.Column[int], "SELECT n FROM things WHERE name IN "+list+" ORDER BY name", args...)
	require.NoError(t, err)
	require.Equal(t, []int{1, 11, 0, 5}, counts)
	note, err := db.One(ctx, database, func(n *[]string) []any { return []any{db.JSON(n)} },
		"SELECT note FROM things WHERE name = 'n1499'")
	require.NoError(t, err)
	require.Equal(t, []string{"鸿雁😎"}, note)
}

func TestLockedReadsLoseNoUpdate(t *testing.T) {
	ctx, database := t.Context(), dbtest.Open(t, release(1))
	start := time.UnixMilli(1_800_000_000_000).UTC()
	_, err := database.Exec(ctx, "INSERT INTO things (name, n) VALUES ('a', ?)", db.Millis(start))
	require.NoError(t, err)
	var writers errgroup.Group
	for range 20 {
		writers.Go(func() error {
			return database.Write(ctx, func(tx *db.Tx) error {
				n, err := db.Get[int64](ctx, tx, "SELECT n FROM things"+tx.ForUpdate())
				_, updateErr := tx.Exec(ctx, "UPDATE things SET n = ?", n+1)
				return errors.Join(err, updateErr)
			})
		})
	}
	require.NoError(t, writers.Wait())
	end, err := db.One(ctx, database, func(at *time.Time) []any { return []any{db.Time(at)} }, "SELECT n FROM things")
	require.NoError(t, err)
	require.Equal(t, start.Add(20*time.Millisecond), end)
}

func TestABadURLDoesNotShowThePassword(t *testing.T) {
	_, err := db.Open(t.Context(), db.Source{URL: "mysql://user:hunter2%zz@host/schema"}, release(1))
	require.ErrorContains(t, err, "open the test database")
	require.NotContains(t, err.Error(), "hunter2")
}

package dbtest_test

import (
	"context"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

func seededWith(name string) db.Schema {
	return db.Schema{Service: "test", Migrations: fstest.MapFS{"migrations/001_things.sql": {Data: []byte(`-- Readable from version 1.
CREATE TABLE things (name VARCHAR(64) PRIMARY KEY, size BIGINT);
CREATE INDEX things_by_size ON things (size);
CREATE TABLE spares (name VARCHAR(64) PRIMARY KEY);
REPLACE INTO things VALUES ('` + name + `', 1);
`)}}}
}

func names(t *testing.T, database *db.DB) []string {
	all, err := db.All(t.Context(), database, db.Column[string], "SELECT name FROM things UNION ALL SELECT name FROM spares")
	require.NoError(t, err)
	return all
}

func exec(t *testing.T, database *db.DB, statement string) {
	_, err := database.Exec(t.Context(), statement)
	require.NoError(t, err)
}

func TestNothingThatATestDoesReachesTheNext(t *testing.T) {
	for _, statement := range []string{
		"INSERT INTO spares VALUES ('left')", "DELETE FROM things", "UPDATE things SET name = 'changed'", "DELETE FROM test_migrations",
		"DROP TABLE spares", "ALTER TABLE spares ADD COLUMN colour TEXT", "CREATE TABLE test_loading (id BIGINT PRIMARY KEY)",
		"CREATE UNIQUE INDEX one_of_a_size ON things (size)",
	} {
		for range 2 { // It could not be done again, or would show.
			t.Run(statement, func(t *testing.T) {
				database := dbtest.Open(t, seededWith("seed"))
				require.Equal(t, []string{"seed"}, names(t, database))
				exec(t, database, statement)
			})
		}
	}
}

func TestTablesAreMadeOnceEvenIfATestAddsToThem(t *testing.T) {
	random := "ABS(RANDOM())"
	if dbtest.Empty(t).URL != "" {
		random = "FLOOR(RAND() * 1e15)"
	}
	schema := db.Schema{Service: "test", Migrations: fstest.MapFS{"migrations/001_runs.sql": {Data: []byte(
		"-- Readable from version 1.\nCREATE TABLE runs (id BIGINT PRIMARY KEY);\nINSERT INTO runs VALUES (" + random + ");\n")}}}
	var runs []int64
	for range 3 {
		t.Run("", func(t *testing.T) {
			database := dbtest.Open(t, schema)
			run, err := db.Get[int64](t.Context(), database, "SELECT id FROM runs")
			require.NoError(t, err)
			runs = append(runs, run)
			exec(t, database, "CREATE TABLE added (id BIGINT PRIMARY KEY)")
		})
	}
	require.Equal(t, runs[1], runs[2], "the first may have had to make them")
}

func TestTwoAtOnceShareNothing(t *testing.T) {
	one, other := dbtest.Open(t, seededWith("seed")), dbtest.Open(t, seededWith("seed"))
	exec(t, one, "DELETE FROM things")
	require.Equal(t, []string{"seed"}, names(t, other))
}

func TestAnEditedMigrationIsRunAnew(t *testing.T) {
	for _, seed := range []string{"first", "second"} {
		t.Run(seed, func(t *testing.T) { require.Equal(t, []string{seed}, names(t, dbtest.Open(t, seededWith(seed)))) })
	}
}

func TestATransactionThatWasLeftOpenCommitsNothingToTheNextTest(t *testing.T) {
	written, proceed, ended := make(chan error), make(chan struct{}), make(chan struct{})
	t.Run("leaves it open", func(t *testing.T) {
		database, err := db.Open(t.Context(), dbtest.Migrated(t, seededWith("seed")), seededWith("seed"))
		require.NoError(t, err)
		go func() {
			defer close(ended)
			defer database.Close()
			_ = database.Write(context.Background(), func(tx *db.Tx) error {
				_, err := tx.Exec(context.Background(), "INSERT INTO spares VALUES ('late')")
				written <- err
				<-proceed
				return err
			})
		}()
		require.NoError(t, <-written)
	})
	database := dbtest.Open(t, seededWith("seed"))
	close(proceed)
	<-ended
	require.Equal(t, []string{"seed"}, names(t, database))
}

func TestAnEmptyPlaceHasNoTables(t *testing.T) {
	for installed, source := range map[bool]db.Source{false: dbtest.Empty(t), true: dbtest.Migrated(t, seededWith("seed"))} {
		found, err := db.Location{Source: source, Schema: seededWith("seed")}.Occupied(t.Context())
		require.NoError(t, err)
		require.Equal(t, installed, found)
	}
}

package db_test

import (
	"bytes"
	"context"
	"io"
	"math"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

var zoo = db.Schema{Service: "zoo", Migrations: fstest.MapFS{
	"migrations/001_animals.sql": {Data: []byte(`-- Readable from version 1.
CREATE TABLE animals (id BIGINT NOT NULL PRIMARY KEY, weight DOUBLE, name MEDIUMTEXT, photo MEDIUMBLOB);
CREATE TABLE cages (id BIGINT NOT NULL PRIMARY KEY);
`)},
	"migrations/002_keepers.sql": {Data: []byte(`-- Readable from version 1.
ALTER TABLE animals ADD COLUMN tame BOOLEAN NOT NULL DEFAULT 1;
CREATE TABLE keepers (id BIGINT NOT NULL PRIMARY KEY);
DROP TABLE cages;
`)},
}}

var animals = db.Insert{Table: "animals", Columns: []string{"id", "weight", "name", "photo"}}

func openAt(t *testing.T, source db.Source, schema db.Schema) *db.DB {
	database, err := db.Open(t.Context(), source, schema)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, database.Close()) })
	return database
}

func addAnimals(t *testing.T, database *db.DB, values ...any) {
	require.NoError(t, database.Write(t.Context(), func(tx *db.Tx) error { return tx.Insert(t.Context(), animals, values...) }))
}

func dumpAnimals(t *testing.T, source db.Source) (table db.Table, content []byte) {
	var out bytes.Buffer
	require.NoError(t, db.DumpAll(t.Context(), []db.Location{{Source: source, Schema: zoo.UpTo(1)}}, func(dumps []db.Dump) (err error) {
		table = dumps[0].Tables[0]
		table.Rows, err = dumps[0].Write(t.Context(), table, &out)
		return err
	}))
	return table, out.Bytes()
}

func TestValuesSurviveADumpBetweenEitherKindOfDatabase(t *testing.T) {
	values := []any{
		int64(math.MinInt64), math.SmallestNonzeroFloat64, "",
		[]byte{},
		int64(0), nil, nil, nil,
		int64(1), 0.30000000000000004, "鸿雁 🪿 '\"\\ \x00 \x1f ",
		[]byte{0, 0xff, '\'', '\\', 0xc3},
		int64(2), 3.0, "007", []byte("007"),
		int64(math.MaxInt64), -math.MaxFloat64, strings.Repeat("长", 1<<20), bytes.Repeat([]byte{0}, 5<<20),
	}
	first, second, third := db.Source{Dir: t.TempDir()}, dbtest.Empty(t), db.Source{Dir: t.TempDir()}
	addAnimals(t, openAt(t, first, zoo.UpTo(1)), values...)

	table, content := dumpAnimals(t, first)
	require.NoError(t, openAt(t, second, zoo.UpTo(1)).Load(t.Context(), table, bytes.NewReader(content)))
	table, content = dumpAnimals(t, second)
	last := openAt(t, third, zoo.UpTo(1))
	require.NoError(t, last.Load(t.Context(), table, bytes.NewReader(content)))

	var loaded []any
	require.NoError(t, db.Each(t.Context(), last, func(row db.Row) error {
		cells := make([]any, 4)
		err := row.Scan(&cells[0], &cells[1], &cells[2], &cells[3])
		if photo, isBlob := cells[3].([]byte); isBlob {
			cells[3] = append([]byte{}, photo...)
		}
		loaded = append(loaded, cells...)
		return err
	}, "SELECT id, weight, name, photo FROM animals ORDER BY id"))
	require.Equal(t, values, loaded)
}

func TestLoadSpansTransactionsAndRefusesWhatDoesNotAddUp(t *testing.T) {
	from := db.Source{Dir: t.TempDir()}
	var values []any
	for id := range 20_000 {
		values = append(values, id, nil, "goose", nil)
	}
	addAnimals(t, openAt(t, from, zoo), values...)
	table, content := dumpAnimals(t, from)
	require.EqualValues(t, 20_000, table.Rows)

	to := dbtest.Open(t, zoo)
	require.ErrorContains(t, to.Load(t.Context(), table, bytes.NewReader(content[:len(content)-3])), "a row cannot be read")
	require.ErrorContains(t, to.Load(t.Context(), table, strings.NewReader("t\xff\xff\xff\xff\x7f")), "claims to have")
	require.ErrorContains(t, to.Load(t.Context(), table, strings.NewReader("")), "it has 0 rows and should have 20000")
	require.NoError(t, to.Load(t.Context(), table, bytes.NewReader(content)))
}

func TestEverySnapshotIsBegunBeforeAnyIsRead(t *testing.T) {
	locations := []db.Location{{Source: dbtest.Empty(t), Schema: zoo}, {Source: dbtest.Empty(t), Schema: zoo}}
	var databases []*db.DB
	for _, location := range locations {
		databases = append(databases, openAt(t, location.Source, zoo))
		addAnimals(t, databases[len(databases)-1], 1, nil, "early", nil)
	}
	require.NoError(t, db.DumpAll(t.Context(), locations, func(dumps []db.Dump) error {
		for i, dump := range dumps {
			addAnimals(t, databases[i], 2, nil, "late", nil)
			rows, err := dump.Write(t.Context(), dump.Tables[0], io.Discard)
			require.NoError(t, err)
			require.EqualValues(t, 1, rows)
		}
		return nil
	}))
}

func TestADumpFollowsTheOlderOfTheDataAndTheRelease(t *testing.T) {
	source := dbtest.Empty(t)
	describe := func(release db.Schema) (described []any) {
		require.NoError(t, db.DumpAll(t.Context(), []db.Location{{Source: source, Schema: release}}, func(dumps []db.Dump) error {
			described = []any{dumps[0].Version, dumps[0].Newer, len(dumps[0].Tables[0].Columns), dumps[0].Tables[1].Name}
			return nil
		}))
		return described
	}
	openAt(t, source, zoo.UpTo(1))
	require.Equal(t, []any{int64(1), false, 4, "cages"}, describe(zoo))
	openAt(t, source, zoo)
	require.Equal(t, []any{int64(2), false, 5, "keepers"}, describe(zoo))
	require.Equal(t, []any{int64(1), true, 4, "cages"}, describe(zoo.UpTo(1)))
}

func TestBeginLoadMarksTheLocationAndDropsTheTablesOfEveryVersion(t *testing.T) {
	location := db.Location{Source: dbtest.Empty(t), Schema: zoo}
	state := func() (flags []bool) {
		for _, ask := range []func(context.Context) (bool, error){location.Installed, location.Occupied, location.Loading} {
			flag, err := ask(t.Context())
			require.NoError(t, err)
			flags = append(flags, flag)
		}
		return flags
	}
	require.Equal(t, []bool{false, false, false}, state())
	openAt(t, location.Source, zoo.UpTo(1))
	require.Equal(t, []bool{true, true, false}, state())
	require.NoError(t, location.BeginLoad(t.Context()))
	require.Equal(t, []bool{false, false, true}, state())
	openAt(t, location.Source, zoo)
	require.NoError(t, location.EndLoad(t.Context()))
	require.Equal(t, []bool{true, true, false}, state())
}

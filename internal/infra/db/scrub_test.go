package db_test

import (
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

// Without its ending, a kept name whose last digit a writer has overwritten could pass for a deleted one.
var secret = regexp.MustCompile(`secret-\d{5}-end`)

func secretsIn(t *testing.T, dir string) map[string]bool {
	found := map[string]bool{}
	files, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	for _, file := range files {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, match := range secret.FindAll(content, -1) {
			found[string(match)] = true
		}
	}
	return found
}

func openOnSQLite(t *testing.T) (*db.DB, string) {
	dir := t.TempDir()
	database, err := db.Open(t.Context(), db.Source{Dir: dir}, release(1))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, database.Close()) })
	return database, dir
}

// addSecrets writes in random order, so that pages split. Some rows spill over a page.
func addSecrets(ctx context.Context, database *db.DB, from, count int) error {
	return database.Write(ctx, func(tx *db.Tx) error {
		var rows []any
		for _, i := range rand.Perm(count) {
			name := fmt.Sprintf("secret-%05d-end", from+i)
			rows = append(rows, name, from+i, strings.Repeat(name+" ", 1+i%7+i%97/96*700))
		}
		return tx.Insert(ctx, db.Insert{Table: "things", Columns: []string{"name", "n", "note"}}, rows...)
	})
}

func TestScrubLeavesNoTraceOfDeletedRowsAndHarmsNoOthers(t *testing.T) {
	database, dir := openOnSQLite(t)
	ctx := t.Context()
	require.NoError(t, addSecrets(ctx, database, 0, 20_000))
	earlier, err := sql.Open("sqlite", filepath.Join(dir, "test.db")+"?_pragma=secure_delete(FAST)") // As the last release wrote.
	require.NoError(t, err)
	_, err = earlier.ExecContext(ctx, "INSERT INTO things SELECT 'big', 0, group_concat(printf('%.600c', 'x') || 'secret-99999-end') FROM things; "+
		"DELETE FROM things WHERE name = 'big' OR n < 5000")
	require.NoError(t, err)
	require.NoError(t, earlier.Close())
	_, err = database.Exec(ctx, "DELETE FROM things WHERE n % 3 = 0")
	require.NoError(t, err)

	var writing errgroup.Group
	writing.Go(func() (err error) {
		for from := 20_000; from < 22_000 && err == nil; from += 100 {
			if err = addSecrets(ctx, database, from, 100); err == nil { // Growing old rows has their pages renumbered.
				_, err = database.Exec(ctx, "UPDATE things SET note = note || note WHERE n % 20 = ? AND n < 20000", from/100%20)
			}
		}
		return err
	})
	require.NoError(t, database.Scrub(ctx))
	require.NoError(t, writing.Wait())

	kept, err := db.All(ctx, database, db.Column[string], "SELECT name FROM things WHERE note LIKE name || '%' || ' '")
	require.NoError(t, err)
	require.Len(t, kept, 10_000+2000)
	left := secretsIn(t, dir)
	for _, name := range kept {
		delete(left, name)
	}
	require.Empty(t, left)
	verdict, err := db.Get[string](ctx, database, "PRAGMA integrity_check")
	require.NoError(t, err)
	require.Equal(t, "ok", verdict)
}

func TestScrubWaitsForAnOlderSnapshotAndLetsWritersBy(t *testing.T) {
	database, dir := openOnSQLite(t)
	ctx := t.Context()
	require.NoError(t, addSecrets(ctx, database, 0, 1))
	require.NoError(t, database.Snapshot(ctx, func(q db.Querier) error {
		if _, err := db.Get[string](ctx, q, "SELECT name FROM things"); err != nil {
			return err
		}
		if _, err := database.Exec(ctx, "DELETE FROM things"); err != nil {
			return err
		}
		brief, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		require.ErrorIs(t, database.Scrub(brief), context.DeadlineExceeded)
		return addSecrets(ctx, database, 1, 1)
	}))
	require.NoError(t, database.Scrub(ctx))
	require.Equal(t, map[string]bool{"secret-00001-end": true}, secretsIn(t, dir))
}

func TestOnlyOldMigrationCopiesExpire(t *testing.T) {
	dir, weekAgo := t.TempDir(), time.Now().AddDate(0, 0, -7)
	for name, at := range map[string]time.Time{
		"ops.db.v1.bak": weekAgo.Add(-time.Hour), "ops.db.v2.bak": weekAgo.Add(time.Hour), "ops.db": {}, "mine.bak": {},
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
		require.NoError(t, os.Chtimes(filepath.Join(dir, name), at, time.Unix(max(at.Unix(), 1), 0)))
	}
	require.NoError(t, db.ExpireCopies(dir, weekAgo))
	require.NoFileExists(t, filepath.Join(dir, "ops.db.v1.bak"))
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, left, 3)
	require.NoError(t, db.ExpireCopies(filepath.Join(dir, "absent"), weekAgo))
}

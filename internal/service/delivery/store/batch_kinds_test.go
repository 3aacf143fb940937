package store

import (
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

// openUpTo opens a database with the migrations whose names sort before a prefix.
func openUpTo(t *testing.T, source db.Source, before string) *db.DB {
	names, err := fs.Glob(migrations, "migrations/*.sql")
	require.NoError(t, err)
	files := fstest.MapFS{}
	for _, name := range names {
		if name < "migrations/"+before {
			script, err := migrations.ReadFile(name)
			require.NoError(t, err)
			files[name] = &fstest.MapFile{Data: script}
		}
	}
	database, err := db.Open(t.Context(), source, db.Schema{Service: Schema.Service, Migrations: files})
	require.NoError(t, err)
	return database
}

func TestTheFirstReleasesBatchesGetTheirKindsAndSources(t *testing.T) {
	const merchant, campaign, version, template = 1, 20, 30, 40
	cases := []struct {
		campaign, version ident.ID
		lane              policy.Lane
		test, staff       bool
		kind, archived    policy.BatchKind
		source            ident.ID
	}{
		{campaign, version, 2, false, false, policy.CampaignBatch, policy.CampaignBatch, campaign},
		{0, 0, 0, false, false, policy.CampaignBatch, policy.CampaignBatch, 0}, // It was discarded before it was begun.
		{0, version, 2, false, false, policy.SingleBatch, policy.SingleBatch, template},
		{0, version, 1, true, false, policy.TestBatch, policy.TestBatch, template},
		{0, 0, 1, false, true, policy.StaffBatch, policy.StaffBatch, 0},
		{0, 0, 2, false, true, policy.BulkEventBatch, policy.StaffBatch, 0},
	}
	ctx, source := t.Context(), dbtest.Empty(t)
	database := openUpTo(t, source, "002")
	run := func(statement string, args ...any) {
		_, err := database.Exec(ctx, statement, args...)
		require.NoError(t, err)
	}
	run("INSERT INTO template_versions VALUES (?, ?, ?, 1, 'marketing', '', 'Sale', 0)", version, merchant, template)
	for i, c := range cases {
		run("INSERT INTO batches VALUES (?, ?, ?, ?, ?, 'null', FALSE, ?, ?, '{}', 'UTC', '', 0, 0, 'open', 0, 1, 0, 0, 0, '{}', 0, FALSE, 0)",
			i+1, merchant, c.campaign, c.version, c.lane, c.test, c.staff)
		run("INSERT INTO archived_batches VALUES (?, ?, ?, ?, FALSE, ?, ?, '', 0, 0, 0, '{}', 'kept')", i+1, merchant, c.campaign, c.version, c.test, c.staff)
	}
	require.NoError(t, database.Close())

	if source.URL != "" { // MySQL may have made every change, and been stopped before it recorded the migration.
		database = openUpTo(t, source, "012")
		run("DELETE FROM delivery_migrations WHERE version_id = 11")
		require.NoError(t, database.Close())
	}
	database, err := db.Open(ctx, source, Schema)
	require.NoError(t, err)
	defer database.Close()
	for i, c := range cases {
		live, err := GetBatch(ctx, database, merchant, ident.ID(i+1))
		require.NoError(t, err)
		archived, err := db.One(ctx, database, archivedBatchFields, selectArchivedBatch+"AND b.id = ?", merchant, i+1)
		require.NoError(t, err)
		require.Equal(t, []any{c.kind, c.source, c.campaign}, []any{live.Kind, live.Source, live.Campaign()}, "%+v", c)
		require.Equal(t, []any{c.archived, c.source, c.campaign}, []any{archived.Kind, archived.Source, archived.Campaign()}, "%+v", c)
	}
}

//go:build cluster

package clustertest

import (
	"io"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/ops"
	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

func TestNodesThatStartTogetherMigrateOnce(t *testing.T) {
	t.Parallel()
	ctx, config := t.Context(), onMySQLAndS3(t)
	require.Error(t, config.RequireInstalled(ctx), "there must be something to migrate")
	var nodes errgroup.Group
	for range 4 {
		own := anotherNode(t, config)
		nodes.Go(func() error {
			node, err := app.Open(ctx, own, io.Discard)
			if err != nil {
				return err
			}
			return node.Close()
		})
	}
	require.NoError(t, nodes.Wait())

	database, err := db.Open(ctx, config.Source("ops"), ops.Schema)
	require.NoError(t, err)
	defer database.Close()
	for _, schema := range app.Schemas {
		runs, err := db.All(ctx, database, db.Column[int], "SELECT DISTINCT COUNT(*) FROM "+schema.Service+"_migrations GROUP BY version_id")
		require.NoError(t, err)
		require.Equal(t, []int{1}, runs, schema.Service)
	}
}

func TestAWrongURLFailsTheStartAndNamesTheFlagButNotTheSecret(t *testing.T) {
	t.Parallel()
	config := onMySQLAndS3(t)
	database, err := url.Parse(config.Database)
	require.NoError(t, err)
	at := "@" + database.Host + database.Path
	for raw, why := range map[string]string{
		"mysql://root:hunter2" + at:                                   "Access denied",
		"mysql://root:hunter2@" + servertest.ReserveAddress(t) + "/a": "refused",
		"mysql://root:hunter2" + at + "?tls=perhaps":                  "options",
		"postgres://root:hunter2" + at:                                "must look like",
		"mysql://root:hunter2%" + at:                                  "must look like",
		"mysql://" + database.Host + "/hunter2" + at:                  "must look like", // A password with a slash in it.
	} {
		wrong := config
		wrong.Databases = map[string]string{"delivery": raw}
		_, err := app.Open(t.Context(), wrong, io.Discard)
		require.ErrorContains(t, err, "--database-delivery")
		require.ErrorContains(t, err, why)
		require.NotContains(t, err.Error(), "hunter2")
	}

	bucket, err := url.Parse(config.S3)
	require.NoError(t, err)
	bucket.User = url.UserPassword(bucket.User.Username(), "hunter2")
	config.S3 = bucket.String()
	_, err = app.Open(t.Context(), config, io.Discard)
	require.ErrorContains(t, err, "--s3: ")
	require.NotContains(t, err.Error(), "hunter2")
}

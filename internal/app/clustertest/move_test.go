//go:build cluster

package clustertest

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/cli"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/service/ops"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// embedded keeps its secret key in its folder.
func embedded(t *testing.T) app.Config {
	return app.Config{Data: t.TempDir(), Listen: "127.0.0.1:0", AllowPrivateTargets: true}
}

func migrateData(t *testing.T, from, to app.Config) (printed string, err error) {
	var out bytes.Buffer
	root := cli.Root()
	root.SetOut(&out)
	root.SetArgs([]string{"migrate-data", "--data", from.Data, "--secret-key", from.SecretKey, "--database", to.Database, "--s3", to.S3})
	err = root.ExecuteContext(t.Context())
	return out.String(), err
}

func withKeyOf(t *testing.T, from, to app.Config) app.Config {
	key, err := os.ReadFile(filepath.Join(from.Data, "secret.key"))
	require.NoError(t, err)
	to.SecretKey = strings.TrimSpace(string(key))
	return to
}

func execute(t *testing.T, config app.Config, statement string) {
	database, err := db.Open(t.Context(), config.Source("ops"), ops.Schema)
	require.NoError(t, err)
	defer database.Close()
	_, err = database.Exec(t.Context(), statement)
	require.NoError(t, err)
}

func refusedToOpen(t *testing.T, config app.Config, why string) {
	t.Helper()
	_, err := app.Open(t.Context(), config, io.Discard)
	require.ErrorContains(t, err, why)
}

func TestAHalfSentCampaignGoesOnAfterAMove(t *testing.T) {
	t.Parallel()
	from, to := embedded(t), onMySQLAndS3(t)
	source, gateway := apptest.StartWith(t, from), gatewaytest.Start(t)
	shop := source.Shop().Unlimited()
	channel := "/channels/" + shop.Channel(gateway, apptest.Object{"rate_per_second": 2})["id"].(string)
	numbers, asset := shop.AddCustomers(100), addPoster(shop)
	campaign := shop.Launch(nil)
	apptest.Until(t, "some are sent", func() bool { return len(gateway.Taken()) >= 3 })

	_, err := migrateData(t, from, to)
	require.ErrorContains(t, err, "is in use; stop the server")
	source.Stop()
	require.Less(t, len(gateway.Taken()), len(numbers))
	printed, err := migrateData(t, from, to)
	require.NoError(t, err)
	to = withKeyOf(t, from, to)
	require.Regexp(t, `verified [\d,]+ rows in \d+ tables, and \d files?\.`, printed)
	require.Contains(t, printed, "secret.key")
	require.NotContains(t, printed, to.SecretKey)

	refusedToOpen(t, from, "has moved to MySQL")
	_, err = migrateData(t, from, onMySQLAndS3(t))
	require.ErrorContains(t, err, "has moved to MySQL")

	shop.URL = apptest.StartWith(t, to).URL
	shop.Call("PATCH "+channel, apptest.Object{"rate_per_second": 1000})
	require.Equal(t, apptest.Counts{"accepted": 100}, shop.Await(campaign, "finished"))
	require.ElementsMatch(t, numbers, gateway.Recipients())
	requirePoster(t, shop, asset)
}

func TestAMoveThatIsRefusedOrCutShortLosesNothing(t *testing.T) {
	t.Parallel()
	from, to := embedded(t), onMySQLAndS3(t)
	source, inUse := apptest.StartWith(t, from), apptest.StartWith(t, onMySQLAndS3(t))
	shop := source.Shop()
	asset := addPoster(shop)
	addPoster(inUse.Shop())
	source.Stop()
	for why, move := range map[string][2]app.Config{
		"give --database":               {from, {S3: to.S3}},
		"there is no data":              {embedded(t), to},
		"secret key":                    {{Data: from.Data, SecretKey: strings.Repeat("cd", 32)}, to},
		"customer service is not empty": {from, {Database: inUse.Config.Database, S3: to.S3}},
		"an empty prefix":               {from, {Database: to.Database, S3: inUse.Config.S3}},
	} {
		_, err := migrateData(t, move[0], move[1])
		require.ErrorContains(t, err, why)
	}
	to = withKeyOf(t, from, to)

	execute(t, from, "INSERT INTO setting_changes (version, name, value) VALUES (1, '"+strings.Repeat("too long for MySQL ", 9)+"', '')")
	_, err := migrateData(t, from, to)
	require.ErrorContains(t, err, "can still be served")
	refusedToOpen(t, to, "has not finished")
	execute(t, from, "DELETE FROM setting_changes")
	source.Restart()
	shop.AddCustomers(3)
	source.Stop()
	_, err = migrateData(t, from, to)
	require.NoError(t, err)

	execute(t, to, "CREATE TABLE ops_loading (id BIGINT PRIMARY KEY)") // As a kill just before the last step leaves it.
	refusedToOpen(t, to, "has not finished")
	printed, err := migrateData(t, from, to)
	require.NoError(t, err)
	require.Contains(t, printed, "Ended the move")
	shop.URL = apptest.StartWith(t, to).URL
	require.Len(t, shop.Items("/customers"), 3)
	requirePoster(t, shop, asset)
}

func TestWithNoBucketTheFilesStay(t *testing.T) {
	t.Parallel()
	from, to := embedded(t), onMySQLAndS3(t)
	source := apptest.StartWith(t, from)
	shop := source.Shop()
	asset := addPoster(shop)
	source.Stop()
	to.Data, to.S3 = from.Data, ""
	_, err := migrateData(t, from, to)
	require.NoError(t, err)
	shop.URL = apptest.StartWith(t, withKeyOf(t, from, to)).URL
	requirePoster(t, shop, asset)
}

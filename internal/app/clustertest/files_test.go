//go:build cluster

// Package clustertest tests whole nodes on MySQL and S3.
package clustertest

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/admin"
	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

// poster is large enough to need a multipart upload.
var poster = bytes.Repeat([]byte("新茶上市"), 600_000)

func onMySQLAndS3(t *testing.T) app.Config {
	config := apptest.EmptyConfig(t)
	require.NotEmpty(t, config.Database, "run `make test-cluster`")
	config.Redis, config.AMQP, config.Search, config.S3 = "", "", "", servertest.Shared(t, servertest.MinIO)
	return config
}

// anotherNode shares no folder with the others.
func anotherNode(t *testing.T, config app.Config) app.Config {
	config.Data, config.Listen = t.TempDir(), "127.0.0.1:0"
	return config
}

func addPoster(shop *apptest.Shop) (id string) {
	return shop.Call("POST /assets?filename=poster.txt", poster)["id"].(string)
}

func requirePoster(t *testing.T, shop *apptest.Shop, id string) {
	link := shop.Call("POST /assets/"+id+"/link", nil)["path"].(string)
	require.True(t, bytes.Equal(poster, apptest.Exchange(t, "GET", shop.URL+link, nil).Raw))
}

func TestANodeGoesOnWithWhatAnotherBegan(t *testing.T) {
	t.Parallel()
	ctx, config := t.Context(), onMySQLAndS3(t)
	first := apptest.StartWith(t, config)
	shop := first.Shop()
	shop.AddCustomers(10)
	asset, audience := addPoster(shop), ident.New()
	_, err := first.Customer.Segments.Freeze(ctx, shop.ID, audience, rule.Audience{Include: []rule.Segment{{Rule: "true"}}}, nil)
	require.NoError(t, err)
	exported := shop.Try("GET /customers/export", nil).Raw
	link := strings.TrimPrefix(shop.Call("GET /customers/export?link=true", nil)["url"].(string), first.URL)
	job := "/imports/" + shop.Call("POST /imports", []byte("phone\nbad\n"+strings.Repeat("19911110000\n", 300_000)))["id"].(string)
	first.Stop()
	require.NoDirExists(t, filepath.Join(config.Data, "files"))

	second := apptest.StartWith(t, anotherNode(t, config))
	shop.URL = second.URL
	requirePoster(t, shop, asset)
	recipients, err := second.Customer.Segments.Page(ctx, shop.ID, audience, 0)
	require.NoError(t, err)
	require.Len(t, recipients, 10)
	rest := apptest.Exchange(t, "GET", second.URL+link, nil, "Range", "bytes=20-")
	require.Equal(t, http.StatusPartialContent, rest.Status)
	require.Equal(t, exported[20:], rest.Raw)
	apptest.Until(t, "the second node ends the import", func() bool { return strings.Contains(second.Logged(), "import ended") })
	require.Contains(t, string(shop.Try("GET "+job+"/rejects", nil).Raw), "bad")
}

func TestABackupOfABucketRestoresIntoABucketOrAFolder(t *testing.T) {
	t.Parallel()
	ctx, node := t.Context(), apptest.StartWith(t, onMySQLAndS3(t))
	shop := node.Shop()
	asset := addPoster(shop)
	shop.Call("GET /customers/export?link=true", nil)
	backup := filepath.Join(t.TempDir(), "backup.zip")
	manifest, err := admin.Backup(ctx, node.Config, backup)
	require.NoError(t, err)
	require.Equal(t, 1, manifest.Files, "an export is left out")

	inUse := app.Config{Data: t.TempDir(), SecretKey: node.Config.SecretKey, S3: node.Config.S3}
	_, err = admin.Restore(ctx, inUse, backup, io.Discard)
	require.ErrorContains(t, err, "is not empty")

	for _, bucket := range []string{servertest.Shared(t, servertest.MinIO), ""} {
		into := anotherNode(t, inUse)
		into.S3 = bucket
		_, err = admin.Restore(ctx, into, backup, io.Discard)
		require.NoError(t, err)
		shop.URL = apptest.StartWith(t, into).WithKeysReleased().URL
		requirePoster(t, shop, asset)
	}
}

func TestWhileTheBucketIsDownMessagesGoOutAndALaunchWaits(t *testing.T) {
	t.Parallel()
	minio, gateway, config := servertest.Start(t, servertest.MinIO), gatewaytest.Start(t), embedded(t)
	config.S3 = minio.URL
	node := apptest.StartWith(t, config)
	node.Tolerate(fmt.Sprint("127.0.0.1:", minio.Port), "Server not initialized") // It listens before it is ready.
	shop, admin := node.Shop().Unlimited(), node.Admin()
	shop.Channel(gateway, apptest.Object{})
	shop.AddCustomers(10)

	minio.Kill()
	campaign := shop.Launch(nil)
	shop.Create("/messages", apptest.Object{"phone": "19911110000", "template_id": shop.Template("notice", "你好")})
	apptest.Until(t, "the message is sent", func() bool { return len(gateway.Taken()) == 1 })
	apptest.Until(t, "the launch has had a try", func() bool { return strings.Contains(node.Logged(), "will be made again") })
	apptest.Until(t, "the operator is told", func() bool { return bytes.Contains(admin.Try("GET /admin/alerts", nil).Raw, []byte("--s3")) })

	require.NoError(t, minio.Start())
	require.Equal(t, apptest.Counts{"accepted": 10}, shop.Await(campaign, "finished"))
	require.NotContains(t, node.Logged(), "loopback-only")
}

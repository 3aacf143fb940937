package asset_test

import (
	"net/http"
	"net/url"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/admin"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

func TestAttachmentsGoWithWhatTheyAreAttachedTo(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop, other := node.Shop(), node.Shop()
	shop.Channel(gatewaytest.Start(t), nil)
	kept, deleted, id := shop.Draft(nil), shop.Draft(nil), shop.Create("/customers", object{"phone": "13800138000"})
	customer := "/customers/" + id
	for name, holders := range map[string][]string{"own": {customer, customer}, "shared": {customer, kept}, "once shared": {customer, deleted}} {
		asset := "/assets/" + shop.Call("POST /assets?customer_id="+id+"&filename="+url.QueryEscape(name), []byte(name))["id"].(string)
		for _, holder := range holders {
			require.Equal(t, name, shop.Call("PUT "+holder+asset, nil)["name"])
		}
	}
	loose := shop.UploadAsset("loose", "loose")
	shop.Call("PUT "+customer+loose, nil)
	shop.Call("DELETE "+customer+loose, nil)
	names := func(query string) []any { return apptest.Pluck(shop.Items("/assets?limit=2&"+query), "name") }
	require.ElementsMatch(t, []any{"own", "shared", "once shared"}, names("customer_id="+id))
	require.Equal(t, []any{"shared"}, names("customer_id="+id+"&campaign_id="+filepath.Base(kept)))
	other.Refused(http.StatusNotFound, "campaign_not_found", "PUT "+kept+other.UploadAsset("theirs", "a"), nil)
	other.Refused(http.StatusNotFound, "asset_not_found", "PUT /customers/"+other.Create("/customers", object{"phone": "13800138000"})+loose, nil)

	shop.Call("DELETE "+deleted, nil)
	require.Len(t, names(""), 4)
	require.Equal(t, "done", shop.Call("DELETE "+customer, nil)["state"])
	require.Equal(t, []any{"loose", "shared"}, names(""))
}

func TestAssetsComeBackFromABackup(t *testing.T) {
	t.Parallel()
	node, path, config := apptest.Start(t), filepath.Join(t.TempDir(), "backup.zip"), apptest.EmptyConfig(t)
	shop := node.Shop()
	asset := shop.UploadAsset("poster.png", apptest.PosterPNG)
	_, err := admin.Backup(t.Context(), node.Config, path)
	require.NoError(t, err)
	_, err = admin.Restore(t.Context(), config, path, t.Output())
	require.NoError(t, err)
	shop.URL = apptest.StartWith(t, config).WithKeysReleased().URL
	require.Equal(t, apptest.PosterPNG, string(apptest.Exchange(t, "GET", shop.AssetLink(asset), nil).Raw))
}

func TestErasureDeletesACustomersOwnFilesAndOnlyDetachesTheLibrarys(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	customer := shop.Create("/customers", object{"phone": "13955550000"})
	poster := shop.Call("POST /assets?filename=poster", []byte("八折"))["id"].(string)
	shop.Call("PUT /customers/"+customer+"/assets/"+poster, nil)
	upload := "POST /assets?filename=contract&customer_id="
	shop.Call(upload+customer, []byte("合同"))
	shop.Refused(http.StatusNotFound, "customer_not_found", upload+"nobody", []byte("合同"))
	marketing := &apptest.Shop{T: t, URL: shop.URL, Key: shop.Call("POST /keys", object{"name": "k", "scopes": []string{"campaigns:write"}})["key"].(string)}
	marketing.Refused(http.StatusForbidden, "forbidden", upload+customer, []byte("合同"))
	require.Len(t, shop.Items("/assets?customer_id="+customer), 2)

	shop.EraseCustomers(customer)
	left := shop.Items("/assets")
	require.Len(t, left, 1)
	require.Equal(t, poster, left[0]["id"])
}

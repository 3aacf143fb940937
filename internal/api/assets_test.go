package api_test

import (
	"bytes"
	"mime"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

const poster = "\x89PNG\r\n\x1a\nposter"

func upload(shop *apptest.Shop, name, content string) string {
	return "/assets/" + shop.Call("POST /assets?filename="+url.QueryEscape(name), []byte(content), "Content-Type", "image/png")["id"].(string)
}

func linkTo(shop *apptest.Shop, asset string) string {
	return shop.Call("POST "+asset+"/link", nil)["url"].(string)
}

func TestAnAssetFromUploadToDeletion(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop, other := node.Shop(), node.Shop()
	asset := upload(shop, "C:\\海报\\新茶\r\n\u202e\".png", poster)
	found := shop.Call("GET "+asset, nil)
	require.Subset(t, found, object{"name": `新茶".png`, "content_type": "image/png", "size": float64(len(poster)), "preview": "image"})
	require.Equal(t, poster, string(apptest.Exchange(t, "GET", node.URL+found["preview_path"].(string), nil).Raw))

	link := linkTo(shop, asset)
	part := apptest.Exchange(t, "GET", link+"?download=true", nil, "Range", "bytes=8-")
	require.Equal(t, []any{http.StatusPartialContent, "poster"}, []any{part.Status, string(part.Raw)})
	disposition, parameters, err := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
	require.NoError(t, err)
	require.Equal(t, []string{"attachment", `新茶".png`}, []string{disposition, parameters["filename"]})
	require.Equal(t, "link_invalid", apptest.Exchange(t, "GET", link[:len(link)-4], nil).Body["code"])

	shop.Refused(http.StatusUnprocessableEntity, "invalid_field", "POST "+asset+"/link", object{"expires_in_seconds": 8 * 24 * 3600})
	require.Greater(t, shop.Call("POST "+asset+"/link", object{"expires_in_seconds": 3600})["expires_at"], shop.Call("POST "+asset+"/link", nil)["expires_at"])
	for _, request := range []string{"GET " + asset, "DELETE " + asset, "POST " + asset + "/link"} {
		other.Refused(http.StatusNotFound, "asset_not_found", request, nil)
	}
	require.Empty(t, other.Items("/assets"))
	shop.Refused(http.StatusUnprocessableEntity, "file_empty", "POST /assets", []byte{})
	shop.Refused(http.StatusRequestEntityTooLarge, "file_too_large", "POST /assets", bytes.Repeat([]byte("a"), 20<<20+1))

	shop.Call("DELETE "+asset, nil)
	require.Equal(t, http.StatusNotFound, apptest.Exchange(t, "GET", link, nil).Status)
	require.Empty(t, shop.Items("/assets"))
}

func TestOnlyImagesAndPDFsAreShownInABrowser(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	const saved = "application/octet-stream attachment sandbox"
	for content, want := range map[string]string{
		poster: "image/png inline sandbox", "%PDF-1.7": "application/pdf inline script-src 'none'",
		"<!DOCTYPE html><script>1</script>": saved, `<svg xmlns="http://www.w3.org/2000/svg" onload="1"/>`: saved,
		`<?xml version="1.0"?><svg/>`: saved, "BM a bitmap": saved,
	} {
		header := apptest.Exchange(t, "GET", linkTo(shop, upload(shop, "a.png", content)), nil).Header
		var got []string
		for _, name := range []string{"Content-Type", "Content-Disposition", "Content-Security-Policy"} {
			got = append(got, strings.Split(header.Get(name), ";")[0])
		}
		require.Equal(t, want, strings.Join(got, " "), content)
		require.Equal(t, "nosniff", header.Get("X-Content-Type-Options"))
	}
}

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
	loose := upload(shop, "loose", "loose")
	shop.Call("PUT "+customer+loose, nil)
	shop.Call("DELETE "+customer+loose, nil)
	names := func(query string) []any { return pluck(shop.Items("/assets?limit=2&"+query), "name") }
	require.ElementsMatch(t, []any{"own", "shared", "once shared"}, names("customer_id="+id))
	require.Equal(t, []any{"shared"}, names("customer_id="+id+"&campaign_id="+filepath.Base(kept)))
	other.Refused(http.StatusNotFound, "campaign_not_found", "PUT "+kept+upload(other, "theirs", "a"), nil)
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
	asset := upload(shop, "poster.png", poster)
	_, err := app.Backup(t.Context(), node.Config, path)
	require.NoError(t, err)
	_, err = app.Restore(t.Context(), config, path, t.Output())
	require.NoError(t, err)
	shop.URL = apptest.StartWith(t, config).WithKeysReleased().URL
	require.Equal(t, poster, string(apptest.Exchange(t, "GET", linkTo(shop, asset), nil).Raw))
}

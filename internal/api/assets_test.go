package api_test

import (
	"bytes"
	"mime"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestAnAssetFromUploadToDeletion(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop, other := node.Shop(), node.Shop()
	asset := shop.UploadAsset("C:\\海报\\新茶\r\n\u202e\".png", apptest.PosterPNG)
	found := shop.Call("GET "+asset, nil)
	require.Subset(t, found, object{"name": `新茶".png`, "content_type": "image/png", "size": float64(len(apptest.PosterPNG)), "preview": "image"})
	require.Equal(t, apptest.PosterPNG, string(apptest.Exchange(t, "GET", node.URL+found["preview_path"].(string), nil).Raw))

	link := shop.AssetLink(asset)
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
		apptest.PosterPNG: "image/png inline sandbox", "%PDF-1.7": "application/pdf inline script-src 'none'",
		"<!DOCTYPE html><script>1</script>": saved, `<svg xmlns="http://www.w3.org/2000/svg" onload="1"/>`: saved,
		`<?xml version="1.0"?><svg/>`: saved, "BM a bitmap": saved,
	} {
		header := apptest.Exchange(t, "GET", shop.AssetLink(shop.UploadAsset("a.png", content)), nil).Header
		var got []string
		for _, name := range []string{"Content-Type", "Content-Disposition", "Content-Security-Policy"} {
			got = append(got, strings.Split(header.Get(name), ";")[0])
		}
		require.Equal(t, want, strings.Join(got, " "), content)
		require.Equal(t, "nosniff", header.Get("X-Content-Type-Options"))
	}
}

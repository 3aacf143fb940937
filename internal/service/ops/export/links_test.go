package export_test

import (
	"net/http"
	"path"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

func TestAnExportIsKeptBehindALinkUntilItExpires(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	shop.AddCustomers(30)
	var link string
	for _, export := range []string{"/wallet", "/receivables", shop.Draft(nil), "/customers"} {
		stored := shop.Call("GET "+export+"/export?link=true", nil)
		link = stored["url"].(string)
		direct, linked := shop.Try("GET "+export+"/export", nil), apptest.Exchange(t, "GET", link, nil)
		require.Equal(t, string(direct.Raw), string(linked.Raw))
		require.EqualValues(t, len(direct.Raw), stored["size"])
		for _, name := range []string{"Content-Type", "Content-Disposition"} {
			require.Equal(t, direct.Header.Get(name), linked.Header.Get(name))
		}
	}
	require.Equal(t, http.StatusNotFound, apptest.Exchange(t, "GET", link+"x", nil).Status)
	_, _, err := node.Exports.Open(t.Context(), path.Base(link), time.Now().Add(61*time.Minute))
	require.ErrorContains(t, err, "expired")

	for range 16 {
		shop.Call("GET /wallet/export?link=true", nil)
	}
	shop.Refused(http.StatusConflict, "too_many_exports", "GET /wallet/export?link=true", nil)

	require.NoError(t, node.Exports.Sweep(t.Context(), time.Now().Add(time.Hour)))
	require.Equal(t, http.StatusOK, apptest.Exchange(t, "GET", link, nil).Status)
	require.NoError(t, node.Exports.Sweep(t.Context(), time.Now().Add(3*time.Hour)))
	require.Equal(t, "link_invalid", apptest.Exchange(t, "GET", link, nil).Body["code"])
	shop.Call("GET /wallet/export?link=true", nil)
}

func TestALinkEndsWithItsMakerOrTheirScope(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	owner := shop.Member(access.Owner)
	poster := "/assets/" + shop.Call("POST /assets?filename=poster.pdf", []byte("%PDF-1.4"))["id"].(string)
	linksOf := func(maker *apptest.Shop) []string {
		return []string{
			maker.Call("GET /customers/export?link=true", nil)["url"].(string), maker.Call("POST "+poster+"/link", object{})["url"].(string),
			node.URL + maker.Call("GET "+poster, nil)["preview_path"].(string),
		}
	}
	requireAll := func(status int, links []string) {
		t.Helper()
		for _, link := range links {
			require.Equal(t, status, apptest.Exchange(t, "GET", link, nil).Status, link)
		}
	}
	keyOf := func(maker *apptest.Shop) (*apptest.Shop, string) {
		key := maker.Call("POST /keys", object{"name": "till", "scopes": []string{"*"}})
		return &apptest.Shop{T: t, URL: node.URL, Key: key["key"].(string)}, "/keys/" + key["id"].(string)
	}
	kept := linksOf(owner)
	for _, end := range []func(user string){
		func(user string) { owner.Call("DELETE "+user, nil) },
		func(user string) { owner.Call("PATCH "+user, object{"role": "viewer"}) },
	} {
		leaver := shop.Member(access.Owner)
		theirKey, _ := keyOf(leaver)
		links := append(linksOf(leaver), linksOf(theirKey)...)
		requireAll(http.StatusOK, links)
		end("/users/" + leaver.Call("GET /session", nil)["user"].(object)["id"].(string))
		requireAll(http.StatusNotFound, links)
	}
	program, key := keyOf(owner)
	links := linksOf(program)
	owner.Call("DELETE "+key, nil)
	requireAll(http.StatusNotFound, links)
	requireAll(http.StatusOK, kept)
}

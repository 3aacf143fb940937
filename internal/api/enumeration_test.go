package api_test

import (
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

const hiddenNumber = "13803001234"

func guess(n int) string { return fmt.Sprintf("138%04d1234", n) }

func TestEveryRouteLimitsLookupsOfNumbersWithOneMask(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.Create("/customers", object{"phone": hiddenNumber})
	shop.Create("/channels", object{"name": "c", "kind": "sandbox"})
	template := shop.Template("notice", "${name|hello}")
	get := func(path string) func(string) (string, any) {
		return func(number string) (string, any) { return "GET " + path + url.QueryEscape(number), nil }
	}
	post := func(path string, body object) func(string) (string, any) {
		return func(number string) (string, any) { body["phone"] = number; return "POST " + path, body }
	}
	for _, ask := range []func(number string) (string, any){
		get("/customers?phone="), get("/customers?q="), get("/customers?phone=+86"), get("/customers?tag=vip"), get("/messages?phone="),
		get("/replies?phone="), get("/blacklist?phone="), get("/archive/customers?phone="), get("/archive/messages?phone="), get("/receivables?number="),
		post("/templates/"+template+"/preview", object{}), post("/messages", object{"template_id": template}), post("/blacklist", object{}),
		func(number string) (string, any) { return "DELETE /blacklist/" + number, nil },
	} {
		program := addKey(shop, "masked", "customers:read", "customers:write", "campaigns:read", "receivables:read", "messages:send")
		for n := range 10 {
			request, body := ask(guess(n))
			require.Contains(t, []int{200, 201, 202, 404}, program.Try(request, body).Status, request)
		}
		for _, number := range []string{guess(10), hiddenNumber} {
			request, body := ask(number)
			program.Refused(http.StatusTooManyRequests, "too_many_lookups", request, body)
		}
	}
}

func TestTheLookupLimitHoldsUnderConcurrencyAndAcrossARestart(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	shop.Create("/customers", object{"phone": hiddenNumber})
	program := addKey(shop, "masked", "customers:read")
	var (
		all      sync.WaitGroup
		answered atomic.Int32
	)
	for n := range 25 {
		all.Go(func() {
			if program.Try("GET /customers?phone="+guess(n), nil).Status == http.StatusOK {
				answered.Add(1)
			}
		})
	}
	all.Wait()
	require.EqualValues(t, 10, answered.Load())

	node.Restart()
	program.URL = node.URL
	program.Refused(http.StatusTooManyRequests, "too_many_lookups", "GET /customers?phone="+hiddenNumber, nil)
	node.Advance(24 * time.Hour)
	require.Len(t, program.Items("/customers?phone="+hiddenNumber), 1)
}

func TestOrdinaryLookupsOfUnknownNumbersAreNotLimited(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.Create("/channels", object{"name": "c", "kind": "sandbox"})
	cashier, guesser := shop.Member(access.Viewer), shop.Member(access.Viewer)
	sender, code := addKey(shop, "login form", "messages:send", "campaigns:read"), shop.Template("code", "1234")
	for n := range 15 {
		shop.Create("/customers", object{"phone": guess(n)})
		guesser.Try("GET /customers?phone="+guess(100+n), nil)
		require.Len(t, cashier.Items("/customers?phone="+guess(n)), 1, "customers may share a mask")
		require.Empty(t, cashier.Items(fmt.Sprintf("/customers?phone=1380000%04d", n)), "unknown numbers seldom share a mask")
		require.Empty(t, cashier.Items("/messages?phone="+guess(99)), "a repeated number counts as one miss")
		require.Empty(t, shop.Items("/customers?phone="+guess(100+n)), "a caller who sees whole numbers is not limited")
		sender.Call("POST /messages", object{"phone": guess(100 + n), "template_id": code})
	}
	guesser.Refused(http.StatusTooManyRequests, "too_many_lookups", "GET /customers?phone="+guess(0), nil)
	guesser.Call("GET /customers?phone=13800138000", nil)
}

func TestAMaskedCallerCannotSaveARuleThatReadsNumbers(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.Create("/customers", object{
		"phone": hiddenNumber, "name": "王13987654321", "tags": []string{"13600136000"},
		"attributes": object{"spare": 13700137000, "level": "V1", "points": 5},
	})
	program := addKey(shop, "masked", "customers:read", "customers:write")
	saved := program.Create("/segments", object{"name": "plain", "rule": `level == "V1" && points > 1`})
	for _, rule := range []string{`phone startsWith "+861380"`, `name contains "1398765"`, `spare > 13700130000`, `"x" in tags`} {
		program.Refused(http.StatusForbidden, "rule_reads_phones", "POST /segments", object{"name": "probe", "rule": rule})
		program.Refused(http.StatusForbidden, "rule_reads_phones", "PATCH /segments/"+saved, object{"rule": rule})
		program.Call("POST /rules/convert", object{"rule": rule})
		shop.Segment(rule)
	}
	require.Equal(t, http.StatusUnprocessableEntity, program.Try("POST /segments", object{"name": "bad", "rule": "points >"}).Status)
}

func TestAttributeNamesAreMasked(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	viewer := shop.Member(access.Viewer)
	id := shop.Create("/customers", object{"phone": "13800138000", "attributes": object{"备用13700007000": "a", "备用13700017000": "138/1234/5678"}})
	require.Equal(t, object{"备用137****7000": "a", "备用137****7000*": "138/****/5678"}, viewer.Call("GET /customers/"+id, nil)["attributes"])
	require.NotContains(t, string(viewer.Try("GET /attributes", nil).Raw), "13700007000")
}

func TestAViewerReadsAssetsAndGetsNoPublicLink(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	viewer, asset := shop.Member(access.Viewer), shop.UploadAsset("a.png", apptest.PosterPNG)
	viewer.Refused(http.StatusForbidden, "forbidden", "POST "+asset+"/link", nil)
	for _, shown := range []object{viewer.Call("GET "+asset, nil), viewer.Items("/assets")[0]} {
		require.Equal(t, "/api/v1"+asset+"/content", shown["preview_path"])
	}
	require.Equal(t, apptest.PosterPNG, string(viewer.Try("GET "+asset+"/content", nil).Raw))
	require.Contains(t, viewer.Try("GET "+asset+"/content?download=true", nil).Header.Get("Content-Disposition"), "attachment")
	shop.Call("DELETE /users/"+viewer.Login.UserID, nil)
	require.Equal(t, http.StatusUnauthorized, viewer.Try("GET "+asset+"/content", nil).Status)

	shop.AssetLink(asset)
	require.Len(t, shop.Items("/audit?action=link-to-asset"), 1)
}

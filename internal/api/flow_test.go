package api_test

import (
	"net/http"
	"net/netip"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

const changeFlow = "PATCH /admin/flow-control"

// requireLimited checks a refusal by a window of one minute.
func requireLimited(t *testing.T, answer apptest.Answer, code, detail string) {
	t.Helper()
	require.Equal(t, []any{http.StatusTooManyRequests, code}, []any{answer.Status, answer.Body["code"]}, "%s", answer.Raw)
	wait, err := strconv.Atoi(answer.Header.Get("Retry-After"))
	require.NoError(t, err)
	require.True(t, wait >= 1 && wait <= 60, wait)
	require.Contains(t, answer.Body["detail"], detail)
	require.Contains(t, answer.Body["detail"], " "+strconv.Itoa(wait)+" ")
}

func TestRequestsAreLimitedByKeyAndByMerchant(t *testing.T) {
	t.Parallel()
	node := apptest.StartWith(t, apptest.Config(t))
	shop, neighbour := node.Shop(), node.Shop()
	user := shop.Member(access.Viewer) // The key's first request.
	node.Admin().Call(changeFlow, object{"normal": object{"key_requests_per_minute": 2, "merchant_requests_per_minute": 3}})

	shop.Call("GET /tags", nil)
	requireLimited(t, shop.Try("GET /tags", nil), "rate_limited", "too many requests by one key or user: the limit is 2 a minute; try again in")
	requireLimited(t, shop.Try("GET /tags", nil, "Accept-Language", "zh-CN"), "rate_limited", "同一密钥或用户的请求过多：每分钟最多 2 次")
	user.Call("GET /tags", nil) // The refusals cost the merchant nothing.
	requireLimited(t, user.Try("GET /tags", nil), "rate_limited", "requests by one merchant")
	user.Call("GET /session", nil)
	neighbour.Call("GET /tags", nil)
}

func TestHeavyWorkHasTighterLimits(t *testing.T) {
	t.Parallel()
	node := apptest.StartWith(t, apptest.Config(t))
	shop, neighbour := node.Shop(), node.Shop()
	shop.Create("/channels", object{"name": "c", "kind": "sandbox"})
	node.Admin().Call(changeFlow, object{"normal": object{"exports_per_minute": 1, "audience_queries_per_minute": 1, "new_campaigns_per_minute": 1}})
	shop.Member(access.Viewer).Refused(http.StatusForbidden, "forbidden", "GET /customers/export", nil)

	draft, count := shop.Draft(nil), "GET /segments/"+shop.Segment("true")+"/count"
	shop.Call("GET /customers/export", nil)
	shop.Call("POST "+draft+"/statement", nil)
	for request, detail := range map[string]string{
		"POST /campaigns": "new campaigns", "GET /customers/export": "exports", "GET " + draft + "/export": "exports",
		"POST /segments/preview": "audience queries", count: "audience queries", "POST " + draft + "/statement": "audience queries",
	} {
		requireLimited(t, shop.Try(request, nil), "rate_limited", detail)
	}
	shop.Call("GET "+draft+"/statement", nil)
	neighbour.Call("GET /customers/export", nil)
}

func TestAnAddressIsLimitedWithOrWithoutAKey(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	config.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}
	node := apptest.StartWith(t, config)
	shop, wrong := node.Shop(), node.Shop()
	wrong.Key += "x"
	node.Admin().Call(changeFlow, object{"normal": object{"address_requests_per_minute": 6}})
	requests := []struct {
		by      *apptest.Shop
		request string
		status  int
	}{
		{shop, "GET /tags", http.StatusOK},
		{wrong, "GET /tags", http.StatusUnauthorized},
		{shop.Stranger(), "GET /session", http.StatusUnauthorized},
		{shop.Stranger(), "GET /nowhere", http.StatusNotFound},
		{shop.Stranger(), "POST /links/inspect", http.StatusUnprocessableEntity},
		{shop.Stranger(), "POST /callbacks/1/wrong", http.StatusNotFound},
	}
	for i, attempt := range requests {
		require.Equal(t, attempt.status, attempt.by.Try(attempt.request, object{}, "X-Forwarded-For", "2001:db8::"+strconv.Itoa(i)).Status, attempt.request)
	}
	for _, attempt := range requests {
		requireLimited(t, attempt.by.Try(attempt.request, object{}, "X-Forwarded-For", "2001:db8::ffff"), "rate_limited", "from one IP address")
	}
	shop.Call("GET /tags", nil, "X-Forwarded-For", "2001:db8:0:1::1")
}

func TestNoLimitStopsCallbacksProbesTheConsoleOrTheAdministrator(t *testing.T) {
	t.Parallel()
	node := apptest.StartWith(t, apptest.Config(t))
	shop, admin := node.Shop(), node.Admin()
	callback := shop.Channel(gatewaytest.Start(t), nil)["callback_url"].(string)
	least := admin.Call("GET /admin/flow-control", nil)["normal"].(object)
	for name := range least {
		least[name] = 1
	}
	admin.Call(changeFlow, object{"normal": least})
	requireLimited(t, node.Shop().Try("GET /tags", nil, "X-Forwarded-For", "192.0.2.1"), "rate_limited", "from one IP address")

	for range 3 {
		require.Equal(t, http.StatusOK, apptest.Exchange(t, "POST", callback, object{"receipts": []object{}}).Status)
		require.Equal(t, http.StatusOK, apptest.Exchange(t, "GET", node.URL+"/readyz", nil).Status)
		require.Contains(t, apptest.Exchange(t, "GET", node.URL+"/", nil).Header.Get("Content-Type"), "text/html")
	}
	admin = shop.SignedIn(signIn(admin, apptest.Password))
	admin.Call("GET /session", nil)
	admin.Call(changeFlow, object{"profile": "promotion"})
	shop.Call("GET /tags", nil)
}

func TestFlowControlIsValidatedAuditedAndKept(t *testing.T) {
	t.Parallel()
	node := apptest.StartWith(t, apptest.Config(t))
	admin := node.Admin()
	want := admin.Call("GET /admin/flow-control", nil)
	require.Equal(t, "normal", want["profile"])
	for _, bad := range []any{0, -1, 1.5, "3", nil, 10_000_001} {
		answer := admin.Try(changeFlow, object{"profile": "promotion", "normal": object{"codes_per_day": bad}})
		require.Subset(t, answer.Body, object{"status": 422.0, "field": "normal.codes_per_day"}, "%v", bad)
	}
	for _, bad := range []object{{"profile": "festival"}, {"normal": object{"codes": 1}}, {"normal": object{"CODES_PER_DAY": 1}}} {
		require.Equal(t, http.StatusUnprocessableEntity, admin.Try(changeFlow, bad).Status, bad)
	}
	require.Equal(t, want, admin.Call(changeFlow, object{}))

	want["profile"], want["promotion"].(object)["codes_per_day"] = "promotion", 25.0
	require.Equal(t, want, admin.Call(changeFlow, object{"profile": "promotion", "promotion": object{"codes_per_day": 25}}))
	require.Equal(t, []any{"profile=promotion", "promotion=codes_per_day:25"}, admin.Items("/admin/audit?action=change-flow-control")[0]["details"])
	node.Restart()
	require.Equal(t, want, admin.Call("GET /admin/flow-control", nil))
}

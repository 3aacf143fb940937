package segment_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

const searchable = "phone,name,tags,points\n13800138000,Émile ZOLA,vip,9\n13800139000,张伟,,1\n13900130000,张小伟,vip,7\n+447911123456,Shop 8000,,8\n"

func TestSearchingCustomers(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop, other := node.Shop(), node.Shop()
	shop.Call(apptest.ImportCustomersRequest, []byte(searchable))
	rich := shop.Segment("points > 5")
	names := func(query string) []any { return apptest.Pluck(shop.Items("/customers?limit=1&"+query), "name") }
	for q, want := range map[string][]any{
		"émile z": {"Émile ZOLA"}, " 伟 ": {"张伟", "张小伟"}, "nobody": nil, "%": nil, "138 0013 9000": {"张伟"},
		"００４４７９１１１２３４５６": {"Shop 8000"}, "8000": {"Shop 8000", "Émile ZOLA"}, "+86 138": {"Émile ZOLA", "张伟"},
		"0000": {"张小伟"}, "00000": nil, "139": nil, strings.Repeat("8", 30): nil,
	} {
		assert.ElementsMatch(t, want, names("q="+url.QueryEscape(q)), q)
	}
	require.Equal(t, []any{"Shop 8000", "Émile ZOLA", "张小伟"}, names("segment_id="+rich))
	require.Equal(t, []any{"Émile ZOLA", "张小伟"}, names("tag=VIP&segment_id="+rich))
	require.Equal(t, []any{"张小伟"}, names("q=张&segment_id="+rich))
	require.Equal(t, []any{"张小伟"}, names("q=13900130000&segment_id="+rich))
	require.Empty(t, names("q=张&tag=none"))
	require.Empty(t, names("q=13900130000&phone=13800138000"))

	shop.Create("/customers", object{"phone": "13800138500", "name": "张三"})
	shop.Call("PATCH /customers/"+shop.Items("/customers?q=张伟")[0]["id"].(string), object{"name": "李伟"})
	require.Equal(t, []any{"张三", "张小伟"}, names("q=张"))
	require.Equal(t, []any{"Émile ZOLA", "张三", "李伟", "张小伟"}, names("q=0013"))

	viewer := shop.Member(access.Viewer)
	viewer.Refused(http.StatusForbidden, "whole_phone_required", "GET /customers?q=8000", nil)
	require.Equal(t, []any{"Émile ZOLA"}, apptest.Pluck(viewer.Items("/customers?q=13800138000"), "name"))
	require.Len(t, viewer.Items("/customers?limit=1&q=张"), 2)
	require.NotContains(t, string(viewer.Try("GET /segments/"+rich+"/count?sample=5", nil).Raw), "13800138000")

	require.Empty(t, other.Items("/customers?q=张"))
	other.Refused(http.StatusNotFound, "segment_not_found", "GET /customers?segment_id="+rich, nil)
	other.Refused(http.StatusNotFound, "segment_not_found", "GET /customers/export?segment_id="+rich, nil)
}

func TestASegmentShowsAndExportsItsCustomers(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.Call(apptest.ImportCustomersRequest, []byte(searchable))
	rich := shop.Segment("points > 5")
	first := shop.Items("/customers?segment_id=" + rich)[:2]
	want := object{"count": 3.0, "sample": []any{first[0], first[1]}}
	require.Equal(t, want, shop.Call("POST /segments/preview", object{"rule": "points > 5", "sample": 2}))
	require.Equal(t, want, shop.Call("GET /segments/"+rich+"/count?sample=2", nil))
	require.Equal(t, object{"count": 0.0, "sample": []any{}}, shop.Call("POST /segments/preview", object{"rule": "false", "sample": 2}))
	shop.Refused(http.StatusUnprocessableEntity, "invalid_field", "GET /segments/"+rich+"/count?sample=51", nil)

	exported := string(shop.Try("GET /customers/export?tag=vip&segment_id="+rich, nil).Raw)
	require.Equal(t, 3, strings.Count(exported, "\n"))
	require.Contains(t, exported, "张小伟")
	require.Contains(t, string(shop.Try("GET /customers/export?segment_id="+rich, nil).Raw), "Shop 8000")
}

func TestASearchTakesTheStartOfANumberAsItsRegionWritesIt(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	for region, c := range map[string]struct {
		phones []string
		found  map[string]int
	}{
		"GB": {[]string{"+447400123456", "+447911107400", "+447912174001"}, map[string]int{"07400": 2, "07400+123": 1, "07912": 1}},
		"CN": {[]string{"+8613800001111", "+8613900000138"}, map[string]int{"0138": 1, "138+0000": 1}},
	} {
		made, key, err := node.Customer.Merchants.Add(t.Context(), merchant.Application{Name: region, Timezone: "UTC", Region: region, Currency: "USD"})
		require.NoError(t, err)
		shop := &apptest.Shop{T: t, URL: node.URL, ID: made.ID, Key: key}
		for _, number := range c.phones {
			shop.Create("/customers", apptest.Object{"phone": number})
		}
		for typed, want := range c.found {
			require.Len(t, shop.Items("/customers?q="+typed), want, "%s in %s", typed, region)
		}
	}
}

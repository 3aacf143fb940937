package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func pluck(items []object, key string) (values []any) {
	for _, item := range items {
		values = append(values, item[key])
	}
	return values
}

func TestACustomerFromCreationToErasure(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	made := shop.Try("POST /customers", []byte(`{"phone": "138 0013 8000", "name": " 张伟 ", "tags": ["VIP", "vip"],
		"attributes": {"Spend": 12.50, "card": "123", "joined": "2024/5/1", "never": null},
		"consent": {"source": "门店", "at": "2025-01-02T08:00:00+08:00"}}`), "Content-Type", "application/json")
	require.Equal(t, http.StatusCreated, made.Status, string(made.Raw))
	require.Contains(t, string(made.Raw), `"phone":"+8613800138000","name":"张伟","tags":["VIP"],`+
		`"attributes":{"Spend":12.50,"card":"123","joined":"2024-05-01"},"consent":{"status":"given","source":"门店","at":"2025-01-02T00:00:00Z","opted_out":false}`)
	id := made.Body["id"].(string)
	require.Equal(t, made.Body, shop.Call("GET /customers/"+id, nil))
	require.Contains(t, shop.Refused(http.StatusConflict, "customer_exists", "POST /customers", object{"phone": "+8613800138000"}), id)

	changed := shop.Call("PATCH /customers/"+id, object{"phone": "13800138000", "attributes": object{"spend": "7", "CARD": nil}})
	require.Equal(t, object{"Spend": 7.0, "joined": "2024-05-01"}, changed["attributes"])
	for _, kept := range []string{"name", "tags", "consent", "created_at"} {
		require.Equal(t, made.Body[kept], changed[kept])
	}
	shop.Refused(http.StatusUnprocessableEntity, "phone_fixed", "PATCH /customers/"+id, object{"phone": "13800138001"})
	changed = shop.Call("PATCH /customers/"+id, object{"name": "", "tags": []string{}})
	require.Equal(t, []any{"", []any{}}, []any{changed["name"], changed["tags"]})

	erased := shop.Try("DELETE /customers/"+id, nil)
	require.Equal(t, []any{http.StatusOK, "done"}, []any{erased.Status, erased.Body["state"]})
	require.Equal(t, erased.Body, shop.Call("GET /erasures/"+id, nil))
	require.Equal(t, erased.Body, shop.Call("DELETE /customers/"+id, nil))
	shop.Refused(http.StatusNotFound, "customer_not_found", "GET /customers/"+id, nil)

	again := shop.Call("POST /customers", object{"phone": "13800138000"})
	require.NotEqual(t, id, again["id"])
	require.Equal(t, []any{object{}, "unrecorded"}, []any{again["attributes"], again["consent"].(object)["status"]})
	require.NotContains(t, node.Logged(), "13800138000")
}

func TestABadCustomerNamesItsFieldAndLeavesNothing(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.Create("/attributes", object{"name": "points", "type": "number"})
	tooMany, tooLarge := object{}, object{}
	for n := range 200 {
		tooMany[fmt.Sprint("a", n)], tooLarge[fmt.Sprint("a", n%11)] = 1, strings.Repeat("长", 1000)
	}
	for _, c := range []struct {
		code, field string
		body        object
	}{
		{"phone_masked", "phone", object{"phone": "138****8000"}},
		{"value_too_long", "name", object{"name": strings.Repeat("名", 201)}},
		{"invalid_character", "name", object{"name": "a\x00"}},
		{"invalid_tag", "tags", object{"tags": []string{"fine", "a，b"}}},
		{"value_type", "attributes.points", object{"tags": []string{"fine"}, "attributes": object{"fine": 1, "points": "many"}}},
		{"invalid_field", "attributes.flag", object{"attributes": object{"flag": true}}},
		{"invalid_attribute_name", "attributes", object{"attributes": object{"Name": "x"}}},
		{"repeated_attribute", "attributes.city", object{"attributes": object{"City": "a", "city": "b"}}},
		{"too_many_attributes", "attributes", object{"attributes": tooMany}},
		{"attributes_too_large", "attributes", object{"attributes": tooLarge}},
		{"consent_in_future", "consent.at", object{"consent": object{"at": "2999-01-01T00:00:00Z"}}},
	} {
		if c.body["phone"] == nil {
			c.body["phone"] = "13800138000"
		}
		detail := shop.Refused(http.StatusUnprocessableEntity, c.code, "POST /customers", c.body)
		require.True(t, strings.HasPrefix(detail, c.field+": "), detail)
	}
	require.Empty(t, shop.Items("/customers"))
	require.Empty(t, shop.Items("/tags"))
	require.Len(t, shop.Items("/attributes"), 1)
}

func TestListingAndTaggingCustomers(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	var ids []string
	for _, number := range []string{"13900139000", "+447911123456", "13800138000"} {
		ids = append(ids, shop.Create("/customers", object{"phone": number, "tags": []string{"New"}}))
	}
	phones := func(query string) []any { return pluck(shop.Items("/customers?limit=1"+query), "phone") }
	require.Equal(t, []any{"+447911123456", "+8613800138000", "+8613900139000"}, phones(""))
	require.Equal(t, []any{"+8613800138000"}, phones("&phone=008613800138000&tag=new"))
	require.Equal(t, []any{"+447911123456"}, phones("&phone=+447911123456"), "a + that was not escaped")
	shop.Refused(http.StatusUnprocessableEntity, "phone_invalid", "GET /customers?phone=123", nil)

	tagging := object{"customer_ids": ids[:2], "add": []string{"金卡"}, "remove": []string{"new"}}
	require.Equal(t, object{"changed": 2.0}, shop.Call("POST /customers/tags", tagging))
	require.Equal(t, object{"changed": 0.0}, shop.Call("POST /customers/tags", tagging))
	require.Contains(t, shop.Refused(http.StatusUnprocessableEntity, "customer_not_found", "POST /customers/tags",
		object{"customer_ids": []string{ids[2], "nobody"}, "add": []string{"金卡"}}), "customer_ids[1]")
	require.Equal(t, []any{"+447911123456", "+8613900139000"}, phones("&tag=金卡"))
	require.Empty(t, phones("&tag=金卡&phone=13800138000"))
	tags := shop.Items("/tags?limit=1")
	require.Equal(t, [][]any{{"New", "金卡"}, {1.0, 2.0}}, [][]any{pluck(tags, "name"), pluck(tags, "count")})

	shop.Call("DELETE /tags/"+tags[1]["id"].(string), nil)
	require.Empty(t, phones("&tag=金卡"))
	require.Empty(t, shop.Call("GET /customers/"+ids[0], nil)["tags"])
	require.Len(t, shop.Items("/tags"), 1)
}

func TestAnAttributeChangesTypeOnlyIfItsValuesFit(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	level := "/attributes/" + shop.Create("/attributes", object{"name": "Level", "type": "text"})
	shop.Refused(http.StatusConflict, "attribute_exists", "POST /attributes", object{"name": "level", "type": "date"})
	fits := shop.Create("/customers", object{"phone": "13800138000", "attributes": object{"level": "1,200", "age": 3}})
	misfit := shop.Create("/customers", object{"phone": "13800138001", "attributes": object{"level": "gold"}})

	detail := shop.Refused(http.StatusConflict, "values_do_not_fit", "PATCH "+level, object{"type": "number"})
	require.Contains(t, detail, `"gold" (customer `+misfit)
	shop.Call("PATCH /customers/"+misfit, object{"attributes": object{"level": nil}})
	shop.Call("PATCH "+level, object{"type": "number"})
	require.Equal(t, object{"Level": 1200.0, "age": 3.0}, shop.Call("GET /customers/"+fits, nil)["attributes"])
	shop.Call("PATCH "+level, object{"type": "text"})
	require.Equal(t, object{"Level": "1,200", "age": 3.0}, shop.Call("GET /customers/"+fits, nil)["attributes"])
	require.Equal(t, []any{"text", "number"}, pluck(shop.Items("/attributes?limit=1"), "type"))
}

func TestMerchantsCannotReachEachOthersCustomers(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop, other := node.Shop(), node.Shop()
	customer := shop.Create("/customers", object{"phone": "13800138000", "tags": []string{"vip"}, "attributes": object{"points": 1}})
	erased := shop.Create("/customers", object{"phone": "13800138001"})
	shop.Call("DELETE /customers/"+erased, nil)
	segment := shop.Create("/segments", object{"name": "all", "rule": "true"})
	for request, body := range map[string]any{
		"GET /customers/" + customer:                                       nil,
		"PATCH /customers/" + customer:                                     object{"name": "x"},
		"DELETE /customers/" + customer:                                    nil,
		"GET /erasures/" + erased:                                          nil,
		"GET /segments/" + segment:                                         nil,
		"GET /segments/" + segment + "/count":                              nil,
		"PATCH /segments/" + segment:                                       object{"name": "x"},
		"DELETE /segments/" + segment:                                      nil,
		"DELETE /tags/" + shop.Items("/tags")[0]["id"].(string):            nil,
		"PATCH /attributes/" + shop.Items("/attributes")[0]["id"].(string): object{"type": "text"},
	} {
		require.Equal(t, http.StatusNotFound, other.Try(request, body).Status, request)
	}
	other.Refused(http.StatusUnprocessableEntity, "customer_not_found", "POST /customers/tags",
		object{"customer_ids": []string{customer}, "remove": []string{"vip"}})
	other.Refused(http.StatusUnprocessableEntity, "rule_unknown_field", "POST /segments/preview", object{"rule": "points > 0"})
	for _, list := range []string{"/customers", "/customers?phone=13800138000", "/customers?tag=vip", "/tags", "/attributes", "/segments"} {
		require.Empty(t, other.Items(list), list)
	}
	require.Equal(t, []int{1, 0}, []int{matching(shop, `"vip" in tags`), matching(other, "true")})
	other.Create("/customers", object{"phone": "13800138000"})
}

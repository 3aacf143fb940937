package directory_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestAddingAndRemovingTagsLeavesTheOthers(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	customer := "PATCH /customers/" + f.Create("/customers", object{"phone": "13800138000", "tags": []string{"old", "vip"}})
	f.Call(customer, object{"add_tags": []string{"colleague"}})
	changed := f.Call(customer, object{"add_tags": []string{"new", "VIP"}, "remove_tags": []string{"OLD", "vip", "absent"}})
	require.Equal(t, []any{"colleague", "new", "vip"}, changed["tags"])
	require.Empty(t, f.Items("/customers?tag=old"))

	answer := f.Try(customer, object{"add_tags": []string{"a,b"}, "remove_tags": []string{"vip"}})
	require.Equal(t, []any{http.StatusUnprocessableEntity, "add_tags"}, []any{answer.Status, answer.Body["field"]})
	require.Len(t, f.Items("/customers?tag=vip"), 1)
}

func TestACustomerFromCreationToErasure(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	created := shop.Try("POST /customers", []byte(`{"phone": "138 0013 8000", "name": " 张伟 ", "tags": ["VIP", "vip"],
		"attributes": {"Spend": 12.50, "card": "123", "joined": "2024/5/1", "never": null},
		"consent": {"source": "门店", "at": "2025-01-02T08:00:00+08:00"}}`), "Content-Type", "application/json")
	require.Equal(t, http.StatusCreated, created.Status, string(created.Raw))
	require.Contains(t, string(created.Raw), `"phone":"+8613800138000","name":"张伟","tags":["VIP"],`+
		`"attributes":{"Spend":12.50,"card":"123","joined":"2024-05-01"},"consent":{"status":"given","source":"门店","at":"2025-01-02T00:00:00Z","opted_out":false}`)
	id := created.Body["id"].(string)
	require.Equal(t, created.Body, shop.Call("GET /customers/"+id, nil))
	require.Contains(t, shop.Refused(http.StatusConflict, "customer_exists", "POST /customers", object{"phone": "+8613800138000"}), id)

	changed := shop.Call("PATCH /customers/"+id, object{"phone": "13800138000", "attributes": object{"spend": "7", "CARD": nil}})
	require.Equal(t, object{"Spend": 7.0, "joined": "2024-05-01"}, changed["attributes"])
	for _, kept := range []string{"name", "tags", "consent", "created_at"} {
		require.Equal(t, created.Body[kept], changed[kept])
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
	phones := func(query string) []any { return apptest.Pluck(shop.Items("/customers?limit=1"+query), "phone") }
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
	require.Equal(t, [][]any{{"New", "金卡"}, {1.0, 2.0}}, [][]any{apptest.Pluck(tags, "name"), apptest.Pluck(tags, "count")})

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
	require.Equal(t, []any{"text", "number"}, apptest.Pluck(shop.Items("/attributes?limit=1"), "type"))
}

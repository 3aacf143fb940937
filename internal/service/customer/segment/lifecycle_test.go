package segment_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func withThreeCustomers(t *testing.T) *apptest.Shop {
	shop := apptest.Start(t).Shop()
	shop.Create("/customers", object{"phone": "13800138000", "tags": []string{"vip", "new"}, "attributes": object{"points": 10}})
	shop.Create("/customers", object{"phone": "13800138001", "tags": []string{"new"}, "attributes": object{"seen": "2020-01-01"}})
	shop.Create("/customers", object{"phone": "13800138002", "attributes": object{"points": 3}})
	return shop
}

func TestPreviewingRules(t *testing.T) {
	t.Parallel()
	shop := withThreeCustomers(t)
	for rule, want := range map[string]int{
		`"vip" in tags`: 1, `"vip" not in tags`: 2, "points < 5": 1, "points != 10": 2, "!(points < 5)": 2, "points == nil": 1,
		"days_since(seen) > 30": 1, `phone == "13800138002"`: 1,
	} {
		assert.Equal(t, want, shop.CountMatches(rule), rule)
	}
	require.Contains(t, shop.Refused(http.StatusUnprocessableEntity, "rule_unknown_field",
		"POST /segments/preview", object{"rule": "pionts > 1"}), `rule: there is no field "pionts"`)
	answer := shop.Try("POST /segments/preview", object{"rule": `points > "5"`}, "Accept-Language", "zh-CN")
	require.Equal(t, `rule: points 是数字，不能与 "5"（文本）比较`, answer.Body["detail"])
}

func TestASegmentFromCreationToDeletion(t *testing.T) {
	t.Parallel()
	shop := withThreeCustomers(t)
	shop.Refused(http.StatusUnprocessableEntity, "invalid_name", "POST /segments", object{"name": " ", "rule": "true"})
	shop.Refused(http.StatusUnprocessableEntity, "rule_syntax", "POST /segments", object{"name": "a", "rule": "points = 1"})
	created := shop.Call("POST /segments", object{"name": " 新客 ", "rule": `"new" in tags`})
	path := "/segments/" + created["id"].(string)
	require.Equal(t, created, shop.Call("GET "+path, nil))
	require.Equal(t, object{"count": 2.0}, shop.Call("GET "+path+"/count", nil))

	shop.Refused(http.StatusUnprocessableEntity, "rule_unknown_field", "PATCH "+path, object{"name": "lost", "rule": "x > 1"})
	require.Equal(t, "新客", shop.Call("PATCH "+path, object{"rule": "true"})["name"])
	require.Equal(t, object{"count": 3.0}, shop.Call("GET "+path+"/count", nil))
	shop.Call("DELETE "+path, nil)
	shop.Refused(http.StatusNotFound, "segment_not_found", "GET "+path, nil)
}

func TestABrokenSegmentBreaksNoOther(t *testing.T) {
	t.Parallel()
	shop := withThreeCustomers(t)
	broken := "/segments/" + shop.Create("/segments", object{"name": "rich", "rule": "points > 5"})
	fine := "/segments/" + shop.Create("/segments", object{"name": "new", "rule": `"new" in tags`})
	require.Equal(t, object{"count": 1.0}, shop.Call("GET "+broken+"/count", nil))
	shop.Call("PATCH /attributes/"+shop.Items("/attributes")[0]["id"].(string), object{"type": "text"})

	require.Equal(t, []any{nil, object{
		"code": "rule_type_mismatch", "detail": "points is text, and cannot be compared with 5, which is a number",
	}}, apptest.Pluck(shop.Items("/segments?limit=1"), "error"))
	require.Contains(t, shop.Refused(http.StatusConflict, "segment_broken", "GET "+broken+"/count", nil), `"rich"`)
	require.Equal(t, object{"count": 2.0}, shop.Call("GET "+fine+"/count", nil))

	require.NotContains(t, shop.Call("PATCH "+broken, object{"rule": `points == "10"`}), "error")
	require.Equal(t, object{"count": 1.0}, shop.Call("GET "+broken+"/count", nil))
}

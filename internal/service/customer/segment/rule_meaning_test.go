package segment_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func ruleOf(shop *apptest.Shop, node object) string {
	return shop.Call("POST /rules/convert", object{"tree": ruleGroup("all", node)})["rule"].(string)
}

func TestWithinDaysExcludesTheFutureAndNextDaysThePast(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop, noon := node.Shop(), time.Now().UTC().Truncate(24*time.Hour).Add(28*time.Hour)
	node.Advance(time.Until(noon))
	for i, days := range []int{-8, -7, -3, 0, 7, 8, 200} {
		shop.Create("/customers", object{"phone": fmt.Sprint(13800138000 + i), "attributes": object{"d": noon.AddDate(0, 0, days).Format(time.DateOnly)}})
	}
	for operator, want := range map[string]int{"within_days": 3, "next_days": 2, "over_days": 1, "within_days_or_later": 6} {
		assert.Equal(t, want, shop.CountMatches(ruleOf(shop, ruleCondition("d", operator, "7"))), operator)
	}

	old := []any{object{"code": "includes_future", "field": "d", "suggestion": "0 <= days_since(d) <= 7"}}
	for rule, want := range map[string]any{
		"days_since(d) <= 7":                                        old,
		"days_since(D) < 8":                                         old,
		"days_since(d) > 30 || !(days_since(d) <= 7)":               old,
		"0 <= days_since(d) <= 7":                                   nil,
		"days_since(d) > 2 && days_since(d) <= 7":                   nil,
		"days_since(d) >= 0 && (days_since(d) <= 7 || tags == nil)": nil,
	} {
		assert.Equal(t, want, shop.Call("GET /segments/"+shop.Segment(rule), nil)["warnings"], rule)
		assert.Equal(t, want, shop.Call("POST /rules/convert", object{"rule": rule})["warnings"], rule)
	}
}

func TestATimestampIsReadInTheMerchantsTimezone(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.Create("/attributes", object{"name": "note", "type": "text"})
	customer := "/customers/" + shop.Create("/customers", object{"phone": "13800138000", "attributes": object{"note": "2026-03-01T17:30:00Z"}})
	for given, want := range map[string]string{
		"2026-03-01T17:30:00Z":      "2026-03-02 01:30",
		"2026-03-01T16:00:00.000Z":  "2026-03-02",
		"2026-03-01T20:00:05-05:00": "2026-03-02 09:00:05",
		"2026-03-03 00:30+0900":     "2026-03-02 23:30",
		"2026-03-02T23:30:00":       "2026-03-02 23:30",
	} {
		assert.Equal(t, object{"d": want, "note": "2026-03-01T17:30:00Z"}, shop.Call("PATCH "+customer, object{"attributes": object{"d": given}})["attributes"])
		assert.Equal(t, 1, shop.CountMatches(`d == date("2026-03-02")`), given)
	}
	shop.Call("PATCH /attributes/"+shop.Items("/attributes")[0]["id"].(string), object{"type": "date"})
	require.Equal(t, 1, shop.CountMatches(`note == date("2026-03-02")`))
}

func TestSeveralValuesInOneEntryOfAList(t *testing.T) {
	t.Parallel()
	shop := withThreeCustomers(t)
	for want, node := range map[string]object{
		`name in ["上海", "北京", "深圳", "New York"]`:  ruleCondition("name", "in", "上海，北京、", "深圳; New York"),
		`points not in [100, 200, 1000, 3, 4]`:    ruleCondition("points", "not_in", "100，200", "1,000", "3,4"),
		`phone in ["13800138000", "13800138001"]`: ruleCondition("phone", "in", "13800138000\n13800138001"),
	} {
		assert.Equal(t, want, ruleOf(shop, node))
	}
	shop.Refused(http.StatusUnprocessableEntity, "rule_invalid_value", "POST /rules/convert", object{"tree": ruleGroup("all", ruleCondition("tags", "lacks_tag", "vip，new"))})

	const exact = `name in ["上海，北京"]`
	converted := shop.Call("POST /rules/convert", object{"rule": exact})
	require.Equal(t, []any{object{"code": "joined_values", "field": "name", "suggestion": `name in ["上海", "北京"]`}}, converted["warnings"])
	require.Equal(t, exact, ruleOf(shop, converted["tree"].(object)), "a saved rule keeps its meaning in the builder")
}

func TestWhatMayBeSeveralValuesIsPointedOut(t *testing.T) {
	t.Parallel()
	shop := withThreeCustomers(t)
	require.Equal(t, `(phone startsWith "138" || phone startsWith "139")`, ruleOf(shop, ruleCondition("phone", "starts_with", "138，139")))
	require.Equal(t, `(phone not contains "138" && phone not contains "139")`, ruleOf(shop, ruleCondition("phone", "not_contains", "138、139")))
	require.Equal(t, `name in ["上海/北京"]`, ruleOf(shop, ruleCondition("name", "in", "上海/北京")), "it may be meant whole")
	for rule, want := range map[string]any{
		`name in ["上海/北京"]`:                `name in ["上海", "北京"]`,
		`name in ["上海 北京", "深圳"]`:          `name in ["上海", "北京", "深圳"]`,
		`name not in ["New York / Paris"]`: `!(name in ["New York", "Paris"])`,
		`name contains "上海，北京"`:            `(name contains "上海" || name contains "北京")`,
		`phone startsWith "138，139"`:       `(phone startsWith "138" || phone startsWith "139")`,
		`phone startsWith "138 139"`:       `(phone startsWith "138" || phone startsWith "139")`,
		`phone startsWith "138 0013" || name in ["New York", "N/A", "2026/01", "上海 "]`: nil,
	} {
		var got any
		if warnings, some := shop.Call("POST /rules/convert", object{"rule": rule})["warnings"]; some {
			got = apptest.Objects(warnings)[0]["suggestion"]
		}
		assert.Equal(t, want, got, rule)
	}
}

func TestWhatASegmentNamesCannotBeDeletedOrRenamed(t *testing.T) {
	t.Parallel()
	shop := withThreeCustomers(t)
	segment := "/segments/" + shop.Create("/segments", object{"name": "普通会员", "rule": `"VIP" not in tags && attr("Points") > 1 && name != "new"`})
	tags, attributes := shop.Items("/tags"), shop.Items("/attributes")
	vip, points := "/tags/"+tags[1]["id"].(string), "/attributes/"+attributes[0]["id"].(string)
	for request, body := range map[string]any{"DELETE " + vip: nil, "DELETE " + points: nil, "PATCH " + points: object{"name": "score"}} {
		require.Contains(t, shop.Refused(http.StatusConflict, "in_use", request, body), "普通会员")
	}
	require.EqualValues(t, 1, shop.Call("GET "+segment+"/count", nil)["count"])

	shop.Call("PATCH "+points, object{"name": "POINTS"})
	shop.Call("DELETE /tags/"+tags[0]["id"].(string), nil)
	shop.Call("DELETE /attributes/"+attributes[1]["id"].(string), nil)
	shop.Call("PATCH "+segment, object{"rule": "true"})
	shop.Call("DELETE "+vip, nil)
	shop.Call("DELETE "+points, nil)
}

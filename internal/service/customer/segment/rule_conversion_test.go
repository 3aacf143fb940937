package segment_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func ruleGroup(match string, children ...any) object {
	return object{"kind": "group", "match": match, "children": append([]any{}, children...)}
}

func ruleCondition(field, operator string, values ...any) object {
	return object{"kind": "condition", "field": field, "operator": operator, "values": append([]any{}, values...)}
}

func TestConvertingRules(t *testing.T) {
	t.Parallel()
	shop := withThreeCustomers(t)
	shop.Create("/attributes", object{"name": "Home Town", "type": "text"})
	excluded := ruleGroup("any", ruleCondition("Home Town", "eq", "a\"b\\\n"), ruleCondition("seen", "over_days", "30"))
	excluded["negated"] = true
	both := object{
		"rule": `1 <= points <= 10.5 && "vip" not in tags && !(attr("Home Town") == "a\"b\\\n" || days_since(seen) > 30) && points * 2 > 5`,
		"tree": ruleGroup("all", ruleCondition("points", "between", "1", "10.5"), ruleCondition("tags", "lacks_tag", "vip"), excluded,
			object{"kind": "text", "text": "points * 2 > 5"}),
	}
	for form, value := range both {
		require.Equal(t, both, shop.Call("POST /rules/convert", object{form: value}))
	}
	require.Equal(t, 1, shop.CountMatches(both["rule"].(string)))
	require.Equal(t, object{"rule": "true", "tree": ruleGroup("all")}, shop.Call("POST /rules/convert", object{"tree": ruleGroup("all")}))
	require.Equal(t, ruleGroup("all", ruleCondition("Home Town", "present"), ruleCondition("points", "gt", "-3")),
		shop.Call("POST /rules/convert", object{"rule": `ATTR("home town") != nil and -3 < POINTS`})["tree"])
	loose := ruleGroup("all", object{"kind": "text", "text": "points > 5 || points < 1 // or less"}, ruleCondition("seen", "lt", "2026/1/2"))
	require.Equal(t, `(points > 5 || points < 1) && seen < date("2026-01-02")`, shop.Call("POST /rules/convert", object{"tree": loose})["rule"])
}

func TestABadTreeIsRefusedAtItsPlace(t *testing.T) {
	t.Parallel()
	shop := withThreeCustomers(t)
	for _, c := range []struct {
		node        object
		code, field string
	}{
		{ruleCondition("points", "gt", "many"), "rule_invalid_value", "values[0]"},
		{ruleCondition("points", "between", "1"), "required", "values[1]"},
		{ruleCondition("name", "in", "a", ""), "required", "values[1]"},
		{ruleCondition("name", "missing", "a"), "rule_invalid_value", "values[0]"},
		{ruleCondition("seen", "eq", "2026-02-30"), "rule_invalid_date", "values[0]"},
		{ruleCondition("seen", "within_days", "1.5"), "rule_invalid_value", "values[0]"},
		{ruleCondition("phone", "eq", "138"), "phone_invalid", "values[0]"},
		{ruleCondition("name", "lt", "a"), "rule_type_mismatch", "operator"},
		{ruleCondition("name", "like", "a"), "invalid_field", "operator"},
		{ruleCondition("pionts", "gt", "1"), "rule_unknown_field", "field"},
		{ruleGroup("any", object{"kind": "text", "text": "true) || (true"}), "rule_syntax", "children[0].text"},
		{object{"kind": "group"}, "required", "match"},
	} {
		answer := shop.Try("POST /rules/convert", object{"tree": ruleGroup("all", ruleGroup("all"), c.node)})
		assert.Equal(t, []any{http.StatusUnprocessableEntity, c.code, "tree.children[1]." + c.field},
			[]any{answer.Status, answer.Body["code"], answer.Body["field"]})
	}
	deep := ruleGroup("all")
	for range 40 {
		deep = ruleGroup("any", deep)
	}
	shop.Refused(http.StatusUnprocessableEntity, "rule_too_large", "POST /rules/convert", object{"tree": deep})
	shop.Refused(http.StatusUnprocessableEntity, "rule_or_tree", "POST /rules/convert", object{})
	mistyped := object{"rule": "points = 1"}
	require.Equal(t, shop.Refused(http.StatusUnprocessableEntity, "rule_syntax", "POST /segments/preview", mistyped),
		shop.Refused(http.StatusUnprocessableEntity, "rule_syntax", "POST /rules/convert", mistyped))
}

package template_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

func TestVariablesMayNameTheNameAndThePhoneByTheirUsualHeaders(t *testing.T) {
	f := apptest.NewFixture(t, 1)
	f.Channel(f.Gateway, nil)
	id := f.Template("notice", "${姓名}/${手机号}/${Customer Name}")
	sent := func(variables object) string {
		f.AwaitOutcome(f.Create("/messages", object{"phone": f.Audience[0], "template_id": id, "variables": variables}))
		taken := f.Gateway.Taken()
		require.Equal(t, taken[len(taken)-1].Text, f.Call("POST /templates/"+id+"/preview", object{"phone": f.Audience[0], "variables": variables})["text"])
		return taken[len(taken)-1].Text
	}
	f.Await(f.Launch(object{"template_id": f.Template("marketing", "${姓名}，${手机号}。")}), "finished")
	require.Equal(t, "【鸿雁商城】N0，+8613900000000。拒收请回复R", f.Gateway.Taken()[0].Text)
	require.Equal(t, "【鸿雁商城】N0/+8613900000000/N0", sent(object{}))
	require.Equal(t, "【鸿雁商城】甲/+8613900000000/乙", sent(object{"姓名": "甲", "name": "乙"}))

	f.Call("PATCH /customers/"+f.CustomerID(f.Audience[0]), object{"attributes": object{"姓名": "own"}})
	require.Equal(t, "【鸿雁商城】own/+8613900000000/乙", sent(object{"name": "乙"}))
}

func TestValidityFollowsTheKindUnlessItWasGiven(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	template := "/templates/" + f.Template("marketing", "x")
	for i, step := range []struct {
		change object
		want   float64
	}{
		{object{"name": "n"}, 0},
		{object{"kind": "code"}, 300},
		{object{"kind": "notice"}, 0},
		{object{"validity_seconds": 300}, 300},
		{object{"kind": "marketing"}, 300},
		{object{"validity_seconds": 0}, 0},
		{object{"kind": "code", "validity_seconds": 60}, 60},
		{object{"body": "y"}, 60},
		{object{"validity_seconds": 0}, 300},
	} {
		require.InDelta(t, step.want, f.Call("PATCH "+template, step.change)["validity_seconds"], 0, i)
	}
}

func TestATemplateIsPreviewedAndVersioned(t *testing.T) {
	f := apptest.NewFixture(t, 1)
	template := "/templates/" + f.Template("marketing", "${Name}，${code}")
	preview := f.Call("POST "+template+"/preview", object{"phone": f.Audience[0], "variables": object{"code": strings.Repeat("好", 55)}})
	require.Equal(t, []any{2.0, 71.0}, []any{preview["parts"], preview["length"]})
	require.Contains(t, preview["text"], "【鸿雁商城】N0，好")
	require.Contains(t, f.Refused(422, "missing_variable", "POST "+template+"/preview", object{"phone": f.Audience[0]}), "${code}")
	require.Contains(t, f.Refused(422, "invalid_placeholder", "PATCH "+template, object{"body": "${name"}), "body")

	require.EqualValues(t, 1, f.Call("PATCH "+template, object{"name": "renamed"})["version"])
	f.Call("PATCH "+template, object{"body": "new"})
	versions := f.Items(template + "/versions?limit=1")
	require.Equal(t, []any{"new", "${Name}，${code}"}, []any{versions[0]["body"], versions[1]["body"]})
}

func TestAWordingIsPreviewedBeforeItIsSaved(t *testing.T) {
	f := apptest.NewFixture(t, 1)
	wording := func(more object) object {
		body := object{"kind": "marketing", "signature": "鸿雁", "body": "${Name}，${city}${level|会员}🎉"}
		maps.Copy(body, more)
		return body
	}
	unknown := func(words ...any) []any { return []any{object{"code": "unknown_field", "words": words}} }
	require.Equal(t, object{"text": "【鸿雁】{name}，{city}会员🎉，拒收请回复R", "parts": 1.0, "length": 28.0, "missing": []any{"name", "city"}, "warnings": unknown("${city}", "${level}")},
		f.Call("POST /templates/preview", wording(nil)))
	require.Equal(t, object{"text": "【鸿雁】N0，上海会员🎉", "parts": 1.0, "length": 13.0, "missing": []any{}, "warnings": unknown("${level}")},
		f.Call("POST /templates/preview", wording(object{"kind": "notice", "customer_id": f.CustomerID(f.Audience[0]), "variables": object{"City": "上海"}})))
	require.Equal(t, object{"text": "[Shop] 5€ off Reply STOP to opt out", "parts": 1.0, "length": 38.0, "missing": []any{}, "warnings": []any{}},
		f.Call("POST /templates/preview", wording(object{"signature": "Shop", "body": "5€ off", "phone": "+447400123456"})))

	require.Equal(t, "【鸿雁】+86139****0000x", f.Member(access.Viewer).Call("POST /templates/preview",
		wording(object{"kind": "notice", "body": "${phone}x", "customer_id": f.CustomerID(f.Audience[0])}))["text"])

	for _, bad := range []object{
		{"signature": "【鸿雁】"}, {"signature": ""}, {"body": "${name"}, {"body": strings.Repeat("长", 500)}, {"customer_id": "x"}, {"phone": "12"},
	} {
		answer := f.Try("POST /templates/preview", wording(bad))
		require.Equal(t, 422, answer.Status)
		require.Contains(t, bad, answer.Body["field"])
	}
}

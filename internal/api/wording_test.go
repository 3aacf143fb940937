package api_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAVariableThatWillNotBeFilledIsNamed(t *testing.T) {
	r := newRig(t, 0)
	r.Call("POST /attributes", object{"name": "积分", "type": "number"})
	r.Call("POST /attributes", object{"name": "Member_Level", "type": "text"})
	warningsOf := func(kind, body string) any {
		found := r.Call("POST /templates/preview", object{"kind": kind, "signature": "店", "body": body})["warnings"]
		require.Equal(t, found, r.Call("POST /templates", object{"name": "t", "kind": kind, "signature": "店", "body": body})["warnings"], body)
		return found
	}
	one := func(code, written, meant string) []any {
		warning := object{"code": code, "words": []any{written}}
		if meant != "" {
			warning["suggestions"] = object{written: meant}
		}
		return []any{warning}
	}
	for written, meant := range map[string]string{
		"{name}": "${name}", "{{name}}": "${name}", "{{ Nmae }}": "${name}", "{积分|0}": "${积分|0}", "＄｛姓名｝": "${姓名}", "$｛name｝": "${name}",
		"￥{积份}": "${积分}", "#{name}": "${name}", "#name#": "${name}", "#积分#": "${积分}", "$name": "${name}", "$积分": "${积分}",
		"$(name)": "${name}", "%name%": "${name}", "[姓名]": "${姓名}", "<<name>>": "${name}", "{1}": "${1}", "{}": "",
	} {
		assert.Equal(t, one("not_a_variable", written, meant), warningsOf("marketing", "亲爱的"+written+"您好"), written)
	}
	for body, want := range map[string][]any{
		"您有${积份|0}分":     one("unknown_field", "${积份}", "${积分}"),
		"${会员积分}":        one("unknown_field", "${会员积分}", "${积分}"),
		"${memberlevel}": one("unknown_field", "${memberlevel}", "${Member_Level}"),
		"${name｜会员}":     one("unknown_field", "${name｜会员}", "${name|会员}"),
		"${due}":         one("unknown_field", "${due}", ""),
		"${姓名}${手机号}${积分}${MEMBER_LEVEL}": {},
		"#双11#【新品】$5 off, 50% or 60%, <3": {},
	} {
		assert.Equal(t, want, warningsOf("notice", body), body)
	}
	require.Empty(t, warningsOf("code", "验证码${code}"))

	template := "/templates/" + r.Template("marketing", "${积分}")
	require.Equal(t, one("unknown_field", "${city}", ""), r.Call("PATCH "+template, object{"body": "${city}"})["warnings"])
	r.Call("POST /attributes", object{"name": "city", "type": "text"})
	require.Empty(t, r.Call("GET "+template, nil)["warnings"])
}

func TestTheNameAndThePhoneGoByTheirUsualHeaders(t *testing.T) {
	r := newRig(t, 1)
	r.Channel(r.gateway, nil)
	id := r.Template("notice", "${姓名}/${手机号}/${Customer Name}")
	sent := func(variables object) string {
		r.settled(r.Create("/messages", object{"phone": r.audience[0], "template_id": id, "variables": variables}))
		taken := r.gateway.Taken()
		require.Equal(t, taken[len(taken)-1].Text, r.Call("POST /templates/"+id+"/preview", object{"phone": r.audience[0], "variables": variables})["text"])
		return taken[len(taken)-1].Text
	}
	r.Await(r.Launch(object{"template_id": r.Template("marketing", "${姓名}，${手机号}。")}), "finished")
	require.Equal(t, "【鸿雁商城】N0，+8613900000000。拒收请回复R", r.gateway.Taken()[0].Text)
	require.Equal(t, "【鸿雁商城】N0/+8613900000000/N0", sent(object{}))
	require.Equal(t, "【鸿雁商城】甲/+8613900000000/乙", sent(object{"姓名": "甲", "name": "乙"}))

	r.Call("PATCH /customers/"+r.customerID(r.audience[0]), object{"attributes": object{"姓名": "own"}})
	require.Equal(t, "【鸿雁商城】own/+8613900000000/乙", sent(object{"name": "乙"}))
}

func TestValidityFollowsTheKindUnlessItWasGiven(t *testing.T) {
	r := newRig(t, 0)
	template := "/templates/" + r.Template("marketing", "x")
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
		require.InDelta(t, step.want, r.Call("PATCH "+template, step.change)["validity_seconds"], 0, i)
	}
}

func TestASingleMessageOfAnyKindExpiresOnlyIfItsTemplateSaysSo(t *testing.T) {
	r := newRig(t, 0)
	channel := "/channels/" + r.Channel(r.gateway, nil)["id"].(string)
	r.Call("PATCH "+channel, object{"enabled": false})
	outcomes := map[string]string{}
	for _, kind := range []string{"marketing", "notice"} {
		brief := r.Create("/templates", object{"name": "t", "kind": kind, "signature": "店", "body": "x", "validity_seconds": 600})
		outcomes[r.send(brief, "13800138000")], outcomes[r.send(r.Template(kind, "x"), "13800138001")] = "suppressed expired", "accepted"
	}
	r.node.Advance(11 * time.Minute)
	r.Call("PATCH "+channel, object{"enabled": true})
	for id, want := range outcomes {
		require.Equal(t, want, r.settled(id))
	}
}

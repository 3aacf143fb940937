package template_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestWarningsAreShownAndRefuseNothing(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	want := []any{object{"code": "link", "words": []any{"t.cn/a"}}, object{"code": "prize", "words": []any{"抽奖"}}}
	require.Equal(t, want, shop.Call("POST /templates/preview", object{"kind": "notice", "signature": "店", "body": "抽奖 t.cn/a"})["warnings"])
	require.Equal(t, want, shop.Call("GET /templates/"+shop.Template("notice", "抽奖 t.cn/a"), nil)["warnings"])
}

func TestAVariableThatWillNotBeFilledIsNamed(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	f.Call("POST /attributes", object{"name": "积分", "type": "number"})
	f.Call("POST /attributes", object{"name": "Member_Level", "type": "text"})
	warningsOf := func(kind, body string) any {
		found := f.Call("POST /templates/preview", object{"kind": kind, "signature": "店", "body": body})["warnings"]
		require.Equal(t, found, f.Call("POST /templates", object{"name": "t", "kind": kind, "signature": "店", "body": body})["warnings"], body)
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

	template := "/templates/" + f.Template("marketing", "${积分}")
	require.Equal(t, one("unknown_field", "${city}", ""), f.Call("PATCH "+template, object{"body": "${city}"})["warnings"])
	f.Call("POST /attributes", object{"name": "city", "type": "text"})
	require.Empty(t, f.Call("GET "+template, nil)["warnings"])
}

package sms_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
)

func parse(kind sms.Kind, signature, body string) (*sms.Template, error) {
	return sms.Wording{Kind: kind, Signature: signature, Body: body}.Parse()
}

// textOf also checks that a provider who approved the wording to file would send the same.
func textOf(t *testing.T, wording sms.Wording, to phone.Number) string {
	template, err := wording.Parse()
	require.NoError(t, err)
	text, _, err := template.Render(sms.Recipient{Phone: to, Values: []string{"张伟"}})
	require.NoError(t, err)
	_, err = template.Match(template.ToFile(to.Mainland()), to.Mainland())
	require.NoError(t, err)
	return text
}

func TestTheEndingAndTheSignatureAppearOnce(t *testing.T) {
	for body, want := range map[string]string{
		"八折":         "八折，拒收请回复R",
		"八折。":        "八折。拒收请回复R",
		"八折！ \n":     "八折！拒收请回复R",
		"八折，":        "八折，拒收请回复R",
		"来吗?":        "来吗?拒收请回复R",
		"“八折！”":      "“八折！”拒收请回复R",
		"八折（限今日）":    "八折（限今日），拒收请回复R",
		"您好，${name}": "您好，张伟，拒收请回复R",
		"八折，拒收请回复R。": "八折，拒收请回复R。",
		"八折（拒收请回复R）": "八折（拒收请回复R）",
		"八折，拒收请回复R。拒收请回复R":         "八折，拒收请回复R",
		"八折，拒收请回复 ｒ":               "八折，拒收请回复R",
		"八折！回复TD退订":                "八折！拒收请回复R",
		"八折，拒收請回覆R":                "八折，拒收请回复R",
		"八折/退T":                    "八折，拒收请回复R",
		"八折｜回T退":                   "八折，拒收请回复R",
		"八折，退订请发送TD":               "八折，拒收请回复R",
		"八折，不满意包退":                 "八折，不满意包退，拒收请回复R",
		"${name}八折${尾|。}":          "张伟八折。 拒收请回复R",
		"八折${name|。}":              "八折张伟 拒收请回复R",
		"八折 退订回T。":                 "八折，拒收请回复R",
		"八折【回T退订】":                 "八折，拒收请回复R",
		"八折 Reply STOP to opt out": "八折，拒收请回复R",
		"拒收请回复R。${name}，八折":        "拒收请回复R。张伟，八折",
		"退订请回复客服":                  "退订请回复客服，拒收请回复R",
		"【A+店】八折":                  "八折，拒收请回复R",
		" [a+店] 【A+店】${name}好":     "张伟好，拒收请回复R",
		"八折。拒收请回复R【A+店】":           "八折。拒收请回复R",
		"【双11】A+店八折":               "【双11】A+店八折，拒收请回复R",
	} {
		assert.Equal(t, "【A+店】"+want, textOf(t, sms.Wording{Kind: sms.Marketing, Signature: "A+店", Body: body}, mainland), body)
	}
	for body, want := range map[string]string{
		"[Shop] Sale! ":                  "Sale! Reply STOP to opt out",
		"Sale. Reply STOP to opt out.":   "Sale. Reply STOP to opt out.",
		"Sale. Text stop to unsubscribe": "Sale. Text stop to unsubscribe",
		"八折，拒收请回复R":                      "八折 Reply STOP to opt out",
		"One stop to end your search":    "One stop to end your search Reply STOP to opt out",
	} {
		assert.Equal(t, "[Shop] "+want, textOf(t, sms.Wording{Kind: sms.Marketing, Signature: "Shop", Body: body}, abroad), body)
	}
	assert.Equal(t, "【店】已发货，退订回T", textOf(t, sms.Wording{Kind: sms.Notice, Signature: "店", Body: "【店】已发货，退订回T"}, mainland))
	_, err := parse(sms.Notice, "店", "【店】")
	require.ErrorContains(t, err, "the body is empty")
}

func TestAVerbatimVersionKeepsTheTextThatItWasSentWith(t *testing.T) {
	for body, want := range map[string]string{
		"八折。":         "八折。，拒收请回复R",
		"八折，拒收请回复R。":  "八折，拒收请回复R。，拒收请回复R",
		"八折，拒收请回复R\n": "八折，拒收请回复R\n",
		"【店】":         "【店】，拒收请回复R",
	} {
		assert.Equal(t, "【店】"+want, textOf(t, sms.Wording{Kind: sms.Marketing, Signature: "店", Body: body, Verbatim: true}, mainland), body)
	}
}

func TestDefaultedNamesTheFieldsThatFallBack(t *testing.T) {
	template, err := parse(sms.Notice, "店", "${name|会员}${积分|0}${city|}${due}")
	require.NoError(t, err)
	require.Equal(t, []string{"积分", "city"}, template.Defaulted(sms.Recipient{Values: []string{"张伟", "", "", ""}}))
	require.Empty(t, template.Defaulted(sms.Recipient{Values: []string{"张伟", "1", "上海", "5"}}))
}

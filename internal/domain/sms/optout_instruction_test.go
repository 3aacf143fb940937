package sms_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
)

// The examples are model-labelled.
func TestTheReplyThatAnEndingAsksFor(t *testing.T) {
	for want, texts := range map[string][]string{
		"t":    {"八折，回T退订", "八折 退订回T。", "八折【回Ｔ退訂】", "八折/退T", "八折｜回T退", "八折T退订", "新货到店退订回T", "回T退订 t.cn/a", "回T取消", "取消请回复T"},
		"td":   {"退订回TD", "退订请回复：“TD”！", "回复 td 即可退订", "TD退订", "如不想再收到此类短信，请回复TD", "退订请发送TD到1069", "回复TD停止接收"},
		"r":    {"八折，拒收请回复R。", "（拒收請回覆ｒ）", "拒收回R"},
		"n":    {"回复N退订", "回N拒收", "回复N不再接收"},
		"9":    {"八折，回9退订。", "退订请回复数字９", "新货到店。退订回9"},
		"0000": {"回复0000退订本短信"},
		"0":    {"回复0退订会员短信"},
		"qx":   {"回复QX取消"},
		"q":    {"退订回【Q】", "回复Q可退订此类营销短信"},
		"stop": {"Sale. Reply STOP to opt out", "Txt STOP 2 end", "To unsubscribe, reply 'STOP'.", "STOP to opt-out", "Sale! Reply STOP.", "Stop2End", "Ｒｅｐｌｙ ＳＴＯＰ ｔｏ ｃａｎｃｅｌ"},
		"out":  {"Text OUT to 12345 to unsubscribe"},
		"": {
			"不满意包退", "退订请回复客服", "确认请回复1，取消请回复2", "回复1退款", "退订金100元已到账", "酒店退订请回复1", "快递拒收请回复2", "回复1退订单", "您已退订ETC提醒",
			"确认请回复Y，取消请回复N", "回复T取消预约",
			"One stop to end your search", "Reply C to cancel", "Your bus will stop to let you off", "Text stop times to a friend",
		},
	} {
		for _, text := range texts {
			got := ""
			for _, instruction := range sms.FindOptOutInstructions(text) {
				got += instruction.Reply
			}
			assert.Equal(t, want, got, text)
		}
	}
}

func TestAnOptOutInstructionMayBeALink(t *testing.T) {
	assert.Len(t, sms.FindOptOutInstructions("八折，退订请点 t.cn/abc"), 1)
	assert.Len(t, sms.FindOptOutInstructions("八折。拒收请点击https://a.example/u"), 1)
	assert.Empty(t, sms.FindOptOutInstructions("酒店退订请点击 a.example/u"))
}

func TestABareReply(t *testing.T) {
	for reply, want := range map[string]string{
		"9": "9", " ９。": "9", "Ｑ": "q", "回9退订": "9", "退订回复Q，谢谢": "q", "OUT please": "out", "99": "99", "9点到": "", "9 or 10": "", "": "",
	} {
		assert.Equal(t, want, sms.BareReply(reply), reply)
	}
}

func TestAFiledTextStaysAsItIsWhereItWasFiled(t *testing.T) {
	for _, body := range []string{"八折，回T退订", "八折 退订回TD。 ", "八折，拒收请回复Ｒ", "八折", "【店】八折，回9退订"} {
		wording := sms.Wording{Kind: sms.Marketing, Signature: "店", Body: body, FiledFor: sms.Mainland}
		assert.Equal(t, "【店】"+body, textOf(t, wording, mainland))
		assert.Contains(t, textOf(t, wording, abroad), "Reply STOP to opt out")
		wording.FiledFor = sms.Abroad
		assert.Equal(t, "[店] "+body, textOf(t, wording, abroad))
		assert.Contains(t, textOf(t, wording, mainland), "拒收请回复R")
	}
}

func TestOnlyACodeAbroadMayOfferAnOptOutAndIgnoreIt(t *testing.T) {
	assert.Equal(t, "reply stop to opt out", sms.Wording{Kind: sms.Notice, Body: "Shipped. Reply STOP to opt out"}.OfferedOptOut())
	assert.Equal(t, "回t退订", sms.Wording{Kind: sms.Code, Body: "凭验证码领券，回T退订"}.OfferedOptOut())
	assert.Empty(t, sms.Wording{Kind: sms.Code, Body: "${code} is your code. Reply STOP to opt out"}.OfferedOptOut())
}

package sms_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
)

// The examples are model-labelled.
func TestWhatAReplyMeans(t *testing.T) {
	for want, replies := range map[sms.Intent][]string{
		sms.OptOut: {
			" r ", "Ｒ", "TD", "td。", "T", "n", "退订", "拒收！", "拒收请回复R", "回复TD", "我要退订", "退订，谢谢", "TD退订", "别再发了", "太烦了，退订",
			"请不要再发", "以后别给我发短信了", "把我退订了吧", "再发就投诉12321", "再发短信我就举报", "不想再收到你们的短信", "请勿打扰", "退订退订退订",
			"货收到了，别再发广告了", "请把我从名单里删掉", "取消订阅", "不要再發了", "請勿再傳簡訊給我", "幫我退訂", "別再騷擾我",
			"STOP", "Stop. Thank you", "stop please", "Please stop", "STOPALL", "Stop! I never signed up", "stop texting me",
			"Unsubscribe me", "opt-out", "Cancel", "END", "quit", "revoke", "Please remove me from your list", "Don’t text me again",
			"take me off this mailing list", "No more texts please",
			"无需再发", "撤回同意", "TDTD", "T D", "R R", "R 13900000001", "tuiding", "QX", "谢绝推销短信", "不同意接收短信", "無需再發", "S T O P",
		},
		sms.Unclear: {
			"退订金怎么退", "拒收的快递什么时候退款？", "退订单怎么操作", "取消订单", "不要发顺丰", "不退订", "刚才回错了，退订，请恢复", "快递破了，拒收",
			"那个货，别发了", "酒店能退订吗", "怎么退订", "不要再发错了", "烦不烦", "我要投訴", "停", "天天发，滚", "不需要", "唔好再send", "别人都不发就你们别停",
			"Don't stop", "Can I stop by today?", "Stop by at 5?", "Cancel my order", "don't text me before 9", "Wrong number", "This is spam",
			"remove the onions", "I do not want these",
			"不同意", "谢绝", "注销会员", "再发试试", "怎么又发", "有完没完", "你发错人了", "号码已换人", "机主已去世", "别发了，我自己来取", "不用发了，我到店拿",
			"我不是本人", "我没同意过", "天天发", "R 1234", "He passed away", "I withdraw my consent",
		},
		sms.Harmless: {
			"", "Christopher", "Christopher here", "Thanks", "Nice", "T-shirt size?", "R u open", "stopwatch", "End of the month is fine",
			"谢谢，收到", "特别喜欢", "有别的颜色吗", "麻烦问下几点开门", "地址发错了", "好的", "收到", "多少钱", "同意", "还发货吗", "又发福利了", "还发优惠券吗", "不认识路", "今天发吗", "再发一下地址", "还有吗",
		},
	} {
		for _, reply := range replies {
			assert.Equal(t, want, sms.IntentOf(reply), reply)
		}
	}
}

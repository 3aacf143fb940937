package roster_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
)

func TestWhatAHeaderAsks(t *testing.T) {
	for want, headers := range map[roster.Topic][]string{
		roster.OptOut: {
			"opt_out", "是否退订", "是否退訂？", "退订", "短信退订状态", "是否拒收短信", "是否黑名单（是/否）", "会员免打扰", "Do Not Contact", "Unsubscribed", "SMS Opt-Out", "DNC",
			"不接收短信", "禁止发送短信", "勿发短信", "退订情况", "退订与否", "是否退订过", "是否退订_2", "是否退订(2)", "Do not text", "No marketing", "短信/邮件退订",
			"不同意营销", "是否退订（退订后仍会收到订单和物流通知）",
		},
		roster.Agrees: {
			"agrees", "是否同意营销", "是否接收营销短信", "同意接收簡訊", "营销授权", "Accepts Marketing", "Accepts SMS Marketing", "sms_opt_in", "SMS consent",
			"是否订阅", "订阅状态", "Subscribed", "Consent", "用户是否同意营销", "是否同意接收活动短信", "是否可发短信", "是否愿意接收本店生日祝福短信", "OK to text", "是否可联系", "短信开关",
			"Email and SMS consent", "是否同意营销 0是1否",
		},
		roster.General: {
			"是否拒收", "退订时间", "退订原因", "consent_source", "Consent time", "opt-in date", "短信", "是否会员", "状态", "备注", "是否已发送短信", "是否授权", "Subscription",
			"SMS No.", "同意来源", "短信状态", "是否已联系", "联系状态", "短信接收状态", "接收短信手机号", "退订号码", "Subscribed on",
		},
		"": {
			"退订金", "Accepts Email Marketing", "Email opt out", "Do Not Call", "Newsletter consent", "是否退订(邮件)", "是否订阅公众号", "退款", "订单状态", "酒店是否退订",
			"订单退订状态", "Booking status",
		},
	} {
		for _, header := range headers {
			assert.Equal(t, want, roster.QuestionOf(header).Topic, header)
		}
	}
}

func preferencesFrom(header, cell string) (w roster.Preferences) {
	w.Record(roster.QuestionOf(header), cell)
	return w
}

func TestWhatAnAnswerMeans(t *testing.T) {
	// Under opt_out, and under agrees.
	for want, cells := range map[[2]roster.Preferences][]string{
		{{OptsOut: true}, {Agrees: true}}: {"是", "Y", "TRUE", "1", "1.0", "√", "ｙｅｓ", "是，电话告知", "是 2026-03-01"},
		{{Stays: true}, {Refuses: true}}:  {"否", "n", "False", "0", "否（门店登记）"},
		{{OptsOut: true}, {Refuses: true}}: {
			"已退订", "不同意", "Unsubscribed", "opted out", "已退", "退订了", "已取消订阅", "客户要求退订", "2026-03-01已退订", "不同意短信", "是，已退订", "已退訂",
		},
		{{Stays: true}, {Agrees: true}}: {"同意", "subscribed"},
		{{Stays: true}, {Stays: true}}:  {"未退订", "没有退订", "从未退订过", "正常", "否，未退订", "not opted out"},
		{}:                              {"", "-", "N/A", "未知", "未填写"},
	} {
		for _, cell := range cells {
			assert.Equal(t, want, [2]roster.Preferences{preferencesFrom("opt_out", cell), preferencesFrom("agrees", cell)}, cell)
		}
	}
	for _, cell := range []string{"待确认", "不需要", "x", "2", "2026-03-01", "是，但只要邮件", "否，不过嫌烦", "是/否", "是?", "退订后又恢复", "yes, email only"} {
		for _, header := range []string{"opt_out", "agrees"} {
			assert.Equal(t, roster.Preferences{Refuses: true, Quote: header + ": " + cell}, preferencesFrom(header, cell))
		}
	}
}

func TestAHeaderMayChangeWhatACellMeans(t *testing.T) {
	for want, cases := range map[roster.Preferences][]string{
		{Refuses: true}: {"是否同意营销(0是1否)|1", "是否同意营销（是=0，否=1）|1", "Consent (1=yes, 2=no)|2", "是否同意营销：0-同意|1", "是否同意营销(0是1否)|否"},
		{Agrees: true}:  {"是否同意营销(0是1否)|0", "是否同意营销(1/0)|1", "是否同意营销(Y/N)|Y", "是否同意营销(截至3月1日)|1", "是否同意营销_2|1"},
		{OptsOut: true}: {"是否退订(1正常 2退订)|2", "是否退订【0表示是，1表示否】|0", "未退订|否", "是否退订(A=是,B=否)|a"},
		{Stays: true}:   {"是否退订(1正常 2退订)|1", "未退订|是", "是否退订(1=是)|0"},
		{}:              {"是否同意营销(0未知1是2否)|0", "订单状态|已退订", "Email status|unsubscribed", "状态|未退订", "状态|已退", "状态|拒收", "备注|问退订金怎么退"},
	} {
		for _, c := range cases {
			header, cell, _ := strings.Cut(c, "|")
			assert.Equal(t, want, preferencesFrom(header, cell), c)
		}
	}
	for _, quote := range []string{"状态: 已退订", "会员状态: 退订", "Status: Unsubscribed", "备注: 拒收短信", "Notes: Do not contact", "是否同意营销(0甲1乙): 1"} {
		header, cell, _ := strings.Cut(quote, ": ")
		assert.Equal(t, roster.Preferences{Refuses: true, Quote: quote}, preferencesFrom(header, cell))
	}
}

func TestAPlansStatusRefusesOnlyInAPlainWordOfOptingOut(t *testing.T) {
	for cell, refuses := range map[string]bool{"trial": false, "active": false, "past_due": false, "unsubscribed": true} {
		var preferences roster.Preferences
		preferences.Record(roster.QuestionOf("Subscription status"), cell)
		require.Equal(t, refuses, preferences.Refuses, cell)
	}
}

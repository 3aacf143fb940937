package roster_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hongyan-sms/hongyan/internal/roster"
)

func TestWhatAHeaderAsks(t *testing.T) {
	for want, headers := range map[roster.Question][]string{
		roster.OptOut: {
			"opt_out", "是否退订", "是否退訂？", "退订", "短信退订状态", "是否拒收短信", "是否黑名单（是/否）", "会员免打扰", "Do Not Contact", "Unsubscribed", "SMS Opt-Out", "DNC",
		},
		roster.Agrees: {"agrees", "是否同意营销", "是否接收营销短信", "同意接收簡訊", "营销授权", "Accepts Marketing", "Accepts SMS Marketing", "sms_opt_in", "SMS consent"},
		"":            {"是否拒收", "退订金", "退订时间", "Accepts Email Marketing", "Email opt out", "Do Not Call", "consent_source", "opt-in date", "短信", "是否会员"},
	} {
		for _, header := range headers {
			assert.Equal(t, want, roster.QuestionOf(header), header)
		}
	}
}

func TestWhatAnAnswerMeans(t *testing.T) {
	// Under opt_out, and under agrees.
	for want, cells := range map[[2]roster.Wishes][]string{
		{{OptsOut: true}, {Agrees: true}}:  {"是", "Y", "TRUE", "1", "1.0", "√", "ｙｅｓ"},
		{{}, {Refuses: true}}:              {"否", "n", "False", "0"},
		{{OptsOut: true}, {Refuses: true}}: {"已退订", "不同意", "Unsubscribed", "opted out"},
		{{}, {Agrees: true}}:               {"同意", "subscribed"},
		{}:                                 {"", "-", "N/A", "未知", "未退订"},
	} {
		for _, cell := range cells {
			var got [2]roster.Wishes
			assert.True(t, got[0].Hear(roster.OptOut, cell) && got[1].Hear(roster.Agrees, cell), cell)
			assert.Equal(t, want, got, cell)
		}
	}
	assert.False(t, new(roster.Wishes).Hear(roster.OptOut, "待确认"))
}

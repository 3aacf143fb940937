package sms_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

func TestAFiledWordingMatchesOnlyIfTheSameTextWouldBeSent(t *testing.T) {
	for _, c := range []struct {
		kind   sms.Kind
		body   string
		filed  sms.Filed
		abroad bool
		want   any
	}{
		{sms.Notice, "已发货", "已发货", false, []string{}},
		{sms.Notice, "${code}", "${1}", false, []string{"1"}},
		{sms.Notice, "${name|会员}${n}号，${name}", "${userName}${No}号，${again}", false, []string{"userName", "No", "again"}},
		{sms.Notice, "${a}和${A}", "${x}和${x}", false, []string{"x", "x"}},
		{sms.Marketing, "${name}您好", "${1}您好，拒收请回复R", false, []string{"1"}},
		{sms.Marketing, "八折。拒收请回复R", "八折。拒收请回复R", false, []string{}},
		{sms.Marketing, "Sale", "Sale Reply STOP to opt out", true, []string{}},
		{sms.Marketing, "Sale", "Sale Reply STOP to opt out", false, "wording_differs"},
		{sms.Marketing, "八折", "八折", false, "wording_differs"},
		{sms.Marketing, "八折", "八折。拒收请回复R", false, "wording_differs"},
		{sms.Notice, "八折", "八折，拒收请回复R", false, "wording_differs"},
		{sms.Notice, "${a}号", "${a}${b}号", false, "wording_differs"},
		{sms.Notice, "${a}号", "号${a}", false, "wording_differs"},
		{sms.Notice, "${a}", "", false, "wording_differs"},
		{sms.Notice, "${a}和${b}", "${x}和${x}", false, "variables_differ"},
		{sms.Notice, "${a|甲}和${a|乙}", "${x}和${x}", false, "variables_differ"},
	} {
		template, err := parse(c.kind, "鸿雁", c.body)
		require.NoError(t, err)
		if names, err := template.Match(c.filed, !c.abroad); err != nil {
			assert.Equal(t, c.want, problem.From(err).Code, c.body)
		} else {
			assert.Equal(t, c.want, names, c.body)
		}
	}
}

func TestWarningsNameWhatWasFound(t *testing.T) {
	type found = map[string][]string
	for body, want := range map[string]found{
		"J.Smith，订单 12.50 元已发货，余${积分兑换}":        {},
		"You won't wait long, Sloane":           {},
		"详见https://a.example/x?y=1，或 t.cn/Ab3。": {"link": {"https://a.example/x?y=1", "t.cn/Ab3"}},
		"访问ｗｗｗ．ｓｈｏｐ．ｃｏｍ或10.0.0.1":               {"link": {"www.shop.com", "10.0.0.1"}},
		"${url|shop.com}": {"link": {"shop.com"}},
		"账单已逾期，请还款，逾期收费":    {"payment_chasing": {"逾期", "还款"}},
		"好久不见，送您优惠券":        {"win_back": {"好久不见"}, "coupon": {"优惠券"}},
		"邀请好友抽奖":            {"acquisition": {"邀请好友"}, "prize": {"抽奖"}},
		"贷款与理财":             {"loan": {"贷款"}, "finance": {"理财"}},
		"积分可兑换好礼":           {"points_redemption": {"积分可兑换"}},
		"You've won a LOAN": {"prize": {"You've won"}, "loan": {"LOAN"}},
	} {
		template, err := parse(sms.Notice, "鸿雁", body)
		require.NoError(t, err)
		got := found{}
		for _, warning := range template.Warnings() {
			got[warning.Code] = warning.Words
		}
		assert.Equal(t, want, got, body)
	}
}

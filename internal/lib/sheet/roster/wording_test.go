package roster_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
)

func TestBareCallingCodesAreAskedAbout(t *testing.T) {
	for header := range strings.FieldsSeq("nation_code nationcode cc Prefix Dial zone area mobile_area phone_area tel_code intl_code 地区码 地区代码 区域码 冠码 x") {
		for _, rows := range []string{"86,13800138001|49,15123456789", "49,15123456789"} {
			assert.Equal(t, "country_column_ambiguous", lastPhone("CN", header+",p|"+rows), header)
		}
	}
	for _, table := range []string{"Age,p|86,13800138001", "积分,p|86,13800138001", "x,p|86,13800138001|23,13800138002", "x,p|44,13800138001"} {
		assert.Equal(t, "+8615123456789", lastPhone("CN", table+"|49,15123456789"), table)
	}
}

func TestAShortApprovalIsConsent(t *testing.T) {
	for _, cell := range []string{"可", "能", "OK", "好的", "可联系", "是，好的"} {
		assert.Equal(t, roster.Preferences{Agrees: true}, preferencesFrom("是否可发短信", cell), cell)
		assert.Equal(t, roster.Preferences{Agrees: true}, preferencesFrom("可否联系", cell), cell)
	}
	for _, cell := range []string{"不可", "不能", "不可联系", "可，但只要邮件"} {
		assert.True(t, preferencesFrom("可否联系", cell).Refuses, cell)
	}
	assert.Equal(t, roster.Preferences{Refuses: true, Quote: "是否退订: OK"}, preferencesFrom("是否退订", "OK"))
}

func TestAShortRemarkRefuses(t *testing.T) {
	for _, cell := range []string{
		"禁止营销", "不要联系", "请勿再联系", "TD", "No SMS please", "no-sms", "no_marketing", "拒绝联系", "禁止触达", "不联系", "谢绝推销", "暂停营销",
		"不发短信", "客户要求不再发送短信", "客户说别再发了", "老客户，不用给他发短信", "短信以后不要发了", "广告别再发", "不收短信",
	} {
		assert.True(t, preferencesFrom("备注", cell).Refuses, cell)
	}
	for _, column := range []string{
		"Bank|TD", "备注|不要联系快递", "审核(1同意 2拒绝)|2", "备注|收不到短信", "备注|问怎么不发短信", "备注|问发不发短信", "备注|不要打电话，发短信", "发票|不发",
		"备注|赠品不再发", "备注|放门口，无需联系", "备注|短信不错", "备注|到货分别发短信", "备注|短信不要太长",
	} {
		header, cell, _ := strings.Cut(column, "|")
		assert.Zero(t, preferencesFrom(header, cell), column)
	}
}

func TestCodesAndOtherWordsForSendingAreSuspected(t *testing.T) {
	for column, want := range map[string]bool{
		"营销短信|1|2": true, "sms_status|2": true, "是否接受推送|否": true, "停发|是": true, "短信状态|空号|拒收": true, "状态(1正常 2拒收)|2": true,
		"是否发送|是|否": true, "短信|要|不要": true, "营销状态|正常|暂停": true, "联系偏好|短信|一概不必": true, "SMS status|weekly|paused": true,
		"联系偏好|短信|仅邮件": true, "Contact preference|SMS|Email only": true, "发送|发|不发": true, "红名单|是": true, "是否排除|否|是": true,
		"联系偏好|仅短信": false, "短信状态|成功|停机|空号": false, "联系偏好|短信|不限": false, "营销状态|不详": false, "短信|您的包裹已到，不要忘记凭取件码到驿站领取": false,
		"状态|1|2": false, "短信|1|2|35": false, "是否已推送|否": false, "推送次数|0|1": false, "能否吃辣|能|不能": false, "短信状态(1成功 2失败)|1|2": false,
	} {
		cells := strings.Split(column, "|")
		detector := roster.NewRefusalDetector(cells[0], false)
		for line, cell := range cells[1:] {
			detector.Add(line+2, cell)
		}
		assert.Equal(t, want, detector.Problem() != nil, column)
	}
}

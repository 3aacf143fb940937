package roster_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
)

func TestAStatusOrARemarkRefusesInPlainWords(t *testing.T) {
	for want, cells := range map[bool][]string{
		true: {
			"黑名单", "已拉黑", "已加入黑名单", "Blacklisted", "回复TD", "老客户，已退订", "VIP; unsubscribed", "客户说不要再给他发短信了", "不想收到营销短信",
			"Asked to unsubscribe last May", "does not want any marketing", "please do not text", "No SMS",
		},
		false: {
			"白名单", "已移出黑名单", "已退订，后又恢复", "酒店，已退订", "Email: unsubscribed", "不要辣", "不要发顺丰", "黑色", "do not leave at the door",
			"do not contact before noon", "Stop", "no sugar", "Acme Ltd",
		},
	} {
		for _, cell := range cells {
			assert.Equal(t, want, preferencesFrom("备注", cell).Refuses, cell)
		}
	}
}

func TestAColumnIsSuspectedOnlyIfItMayHoldRefusals(t *testing.T) {
	doubts := func(column string, answered bool) bool {
		cells := strings.Split(column, "|")
		detector := roster.NewRefusalDetector(cells[0], answered)
		for line, cell := range cells[1:] {
			detector.Add(line+2, cell)
		}
		return detector.Problem() != nil
	}
	for want, columns := range map[bool][]string{
		true: {
			"Suppressed|no|yes", "不想被打扰|是", "Do Not Solicit|x|", "营销|0|1", "GDPR ok|Y|N", "是否拒收|是", "Werbung|1",
			"状态|正常|拒收", "Reply|STOP", "意见|同意|不同意", "退订时间||2026-03-01", "Unsubscribed at|2026-03-01", "退订原因|太频繁",
		},
		false: {
			"是否会员|是|否", "是否已发送短信|是", "SMS verified|yes", "短信条数|0|1|2", "营销渠道|抖音", "状态|正常|已退订", "状态|已签收|拒收",
			"审核结果|同意|拒绝", "Email opt out|yes", "订单状态|拒收", "退订时间|-", "性别|0|1", "Suppressed|",
		},
	} {
		for _, column := range columns {
			assert.Equal(t, want, doubts(column, false), column)
		}
	}
	assert.False(t, doubts("退订时间|2026-03-01", true))
}

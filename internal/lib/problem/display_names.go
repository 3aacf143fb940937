package problem

import "strings"

// states holds the English and Chinese display names of the states of campaigns, messages, imports and merchants.
var states = map[string][2]string{
	"draft": {"a draft", "草稿"}, "scheduled": {"scheduled", "已定时"}, "preparing": {"being prepared", "准备中"},
	"sending": {"being sent", "发送中"}, "paused": {"paused", "已暂停"}, "finished": {"finished", "已完成"},
	"cancelled": {"cancelled", "已取消"}, "failed": {"failed", "失败"},
	"pending": {"pending", "待发送"}, "accepted": {"accepted", "已受理"}, "delivered": {"delivered", "已送达"},
	"undelivered": {"undelivered", "未送达"}, "unknown": {"unknown", "状态未知"}, "suppressed": {"suppressed", "已拦截"},
	"running": {"running", "进行中"}, "done": {"done", "已完成"},
	"applied": {"awaiting review", "待审核"}, "approved": {"approved", "已通过"}, "refused": {"refused", "已驳回"},
	"active": {"active", "正常"}, "suspended": {"suspended", "已停用"},
}

// columns holds the English and Chinese display names of the fields that a file can fill.
var columns = map[string][2]string{
	"phone": {"phone", "手机号"}, "name": {"name", "姓名"}, "tags": {"tags", "标签"}, "attributes": {"attributes", "属性"},
	"consent_source": {"consent source", "同意来源"}, "consent_at": {"consent time", "同意时间"},
	"consent.source": {"consent source", "同意来源"}, "consent.at": {"consent time", "同意时间"},
	"opt_out": {"opted out", "是否退订"}, "agrees": {"agrees to marketing", "是否同意营销"},

	"number": {"number", "单号"}, "instalment": {"instalment", "期次"}, "customer": {"customer", "客户"},
	"amount": {"amount", "应收金额"}, "paid": {"paid", "已收金额"}, "open_amount": {"open amount", "未收金额"},
	"invoice_date": {"invoice date", "开票日期"}, "due_date": {"due date", "到期日"}, "paid_date": {"date settled", "结清日期"},
	"terms": {"terms", "账期"}, "owner": {"owner", "负责人"}, "disputed": {"disputed", "争议"}, "currency": {"currency", "币种"},
	"type": {"type", "类型"}, "book": {"book", "账套"}, "status": {"status", "状态"}, "credited": {"credited", "冲减金额"},
	"advance": {"advance", "预收余额"},

	"code": {"code", "工号"}, "role": {"role", "角色"}, "supervisor_code": {"supervisor", "上级"},
	"addresses": {"addresses", "联系方式"}, "email": {"email", "邮箱"},
	"dingtalk_app": {"DingTalk account", "钉钉账号"}, "wecom_app": {"WeCom account", "企业微信账号"},
}

func displayName(table map[string][2]string, name string) *Problem {
	if words, known := table[name]; known {
		return &Problem{English: words[0], Chinese: words[1]}
	}
	return &Problem{English: name, Chinese: name}
}

// State returns a state's display name as an argument for Definition.New, which picks the language.
func State[Name ~string](name Name) *Problem { return displayName(states, string(name)) }

// Column is like State for a field of a file. An unknown name is user-defined, and is left as it is.
func Column(name string) *Problem {
	return displayName(columns, strings.TrimPrefix(name, "addresses."))
}

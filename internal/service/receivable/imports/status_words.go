package imports

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"
)

// status is what a word says of an invoice. Where a row has several, the greatest wins.
type status int

const (
	unknownStatus status = iota
	// issued says that the invoice is in force, and nothing of its payment.
	issued
	unpaid
	partlyPaid
	paidInFull
	// void covers all that was never owed: drafts, and what is cancelled, reversed or written off.
	void
)

// statusByName has the statuses that a user may assign to a word, by their names in the API.
var statusByName = map[string]status{"open": unpaid, "paid": paidInFull, "void": void, creditStatusName: issued}

func (s status) apiName() string {
	return [...]string{issued: "open", unpaid: "open", partlyPaid: "open", paidInFull: "paid", void: "void"}[s]
}

// statusWords is by statusKey. It leaves out words such as closed and 已完成, which programs use in more than one sense.
var statusWords = wordsByStatus(map[status]string{
	issued: `sent viewed posted approved authorised authorized submitted issued confirmed validated active normal valid invoiced notinvoiced
		disputed return creditnote 正常 有效 已审核 审核通过 已审批 已确认 已提交 已过账 已记账 已生效 生效 已开票 未开票 已发送 未作废 未红冲 未关闭 争议 有争议 已審核 空`,
	unpaid: `open unpaid notpaid due notdue current overdue pastdue late outstanding awaitingpayment pendingpayment unsettled
		unpaidanddiscounted overdueanddiscounted bounced dishonoured dishonored paymentfailed
		未收 未收款 未回款 未付 未付款 未支付 未结 未结清 未结算 未核销 待收 待收款 待回款 待付款 待支付 待结算 待核销 欠款 逾期 已逾期 未逾期 到期 已到期 未到期 催收中 退票 未結清 未結`,
	partlyPaid: `partial partiallypaid partlypaid partpaid partlypaidanddiscounted partialpayment
		部分收款 部分回款 部分付款 部分支付 部分核销 部分结算 部分结清 部分已收 部分已付 未收完 未付清 部分`,
	paidInFull: `paid paidinfull fullypaid inpayment settled cleared deposited overpaid
		已收 已收款 已回款 已付 已付款 已支付 已结 已结清 结清 已结算 已核销 完全核销 全部核销 已付清 付清 已收清 已收齐 已收讫 收讫 已收完 全部收款 全额收款 全部回款 已到账 已結清 完全`,
	void: `void voided cancelled canceled draft deleted reversed proforma writtenoff uncollectible
		作废 已作废 取消 已取消 已撤销 已删除 无效 草稿 暂存 创建 已冲销 坏账核销 作廢 已作廢`,
})

var (
	// paidQuestion and voidQuestion match the headers of yes or no columns, such as 是否结清 and 是否作废.
	paidQuestion = regexp.MustCompile(`^(是否|is)?(已|fully)?(结清|結清|清账|付清|收清|收款|回款|付款|支付|核销|到账|收|付|paid|settled|cleared)(状态|标志|标记|\?)?$`)
	voidQuestion = regexp.MustCompile(`^(是否|is)?已?(作废|作廢|取消|冲红|红冲|void|voided|cancell?ed|draft)(状态|标志|标记|\?)?$`)
	// A remark that begins like this may say that nothing is owed.
	closingRemark = regexp.MustCompile(`^(客户|款|此单|该单|发票)?(已经?(全额|全部)?(付|收[款到清齐讫]|结|回款|到账|支付|作废|取消|红冲)|作废)|^(paid(on|by|in|via|\d)|void|cancell?ed|settled|writtenoff)`)

	statusPunctuation = strings.NewReplacer(" ", "", "_", "", "-", "")
)

func wordsByStatus(lists map[status]string) map[string]status {
	all := map[string]status{}
	for meaning, list := range lists {
		for word := range strings.FieldsSeq(list) {
			all[word] = meaning
		}
	}
	return all
}

// statusKey makes Not Paid and not_paid the same.
func statusKey(cell string) string {
	return statusPunctuation.Replace(strings.ToLower(width.Fold.String(cell)))
}

// usualStatus also knows phrases such as "Overdue by 12 days" and 逾期12天.
func usualStatus(key string) status {
	overdue := func(start string) bool { return strings.HasPrefix(key, start) }
	if known := statusWords[key]; known != unknownStatus {
		return known
	} else if slices.ContainsFunc([]string{"overdue", "duein", "duetoday", "逾期", "已逾期"}, overdue) && (hasDigit(key) || key == "duetoday") {
		return unpaid
	}
	return unknownStatus
}

// mayClose reports whether a cell under any header reads as if its invoice were not owed.
func mayClose(key string) bool {
	return statusWords[key] >= paidInFull || closingRemark.MatchString(key)
}

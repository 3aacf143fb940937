package intake

import (
	"regexp"
	"strings"
)

// What a header, as roster.Bare spells it, hints at.
var (
	balanceLike = regexp.MustCompile(`[余餘欠尾剩]|[未待尚还](收|付|结|結|回|核|清)|balance|^bal|due|remain|residual|outstanding|unpaid|^open|owe|owing|left|saldo|offen`)
	paymentLike = regexp.MustCompile(`[已实预](收|付|结|回|核|还)|收回|[收回付还来到]款|到账|核销|首付|[定订]金|贷方|冲|抵|减免|折让|坏账|退[款货]|` +
		`paid|payment|receiv|collect|settled|applied|allocated|credit|deposit|advance|writ(e|ten)off|refund|bezahlt`)
	amountLike = regexp.MustCompile(`[额額款]|amount|amt|sum|value`)
	statusLike = regexp.MustCompile(`状态|狀態|情况|标[志记]|进度|是否|status|stage|^state$|^is|closed|paid|settled|cleared|void|cancel`)
	debtorLike = regexp.MustCompile(`partner|party|customer|client|buyer|debtor|客户|客商|往来|[购买]方`)

	// These are no balance and no payment, whatever else their header says.
	otherNumber = regexp.MustCompile(`税|数量|件数|单价|[汇费比]率|比例|天数|账龄|逾期|到期|期初|额度|成本|毛利|运费|折扣|佣金|提成|开票|发货|[编号代]码|[号期日年月]$|电话|手机|\d.*天|` +
		`tax|vat|gst|qty|quantity|price|rate$|percent|%|days|^age|aging|overdue|pastdue|opening|limit|cost|margin|freight|shipping|discount|commission|subtotal|` +
		`(id|no|number|code|date|year|month|months|terms?|ref|reference|zip|phone)$|^current$|^\d|^[<>]`)
	// These say nothing of payment, unless their cells do.
	otherStatus = regexp.MustCompile(`发货|出库|物流|开票|发票|打印|发送|含税|逾期|到期|对账|凭证|期初|客户|方式|人$|by$|method|deliver|ship|mail|sent|print|edi|activity|tax|overdue|customer|^state$|^is`)
	otherDebtor = regexp.MustCompile(`类|[号码]|地址|电话|级|组|区|经理|type|group|id$|no$|number|code|ref|po$|address|mail|phone|contact`)
	// An export may use these for the merchant's own company.
	vagueCustomers = strings.Fields("company companyname 公司名称 单位名称 name accountname")
)

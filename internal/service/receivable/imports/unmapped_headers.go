package imports

import (
	"regexp"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

var (
	errMayBeMoney = problem.Define(problem.Invalid, "column_unclear",
		"column %.60q may be a balance or a payment (line %d has %.40q); say which field it is, or leave it out",
		"%.60q 列可能是余额或收款（第 %d 行为 %.40q）；请指定它对应的字段，或忽略该列")
	errMayBeStatus = problem.Define(problem.Invalid, "column_unclear",
		"column %.60q may say which invoices are owed (line %d has %.40q); make it the status, or leave it out",
		"%.60q 列可能表示单据是否仍需收款（第 %d 行为 %.40q）；请将其指定为状态，或忽略该列")
	errMayBeType = problem.Define(problem.Invalid, "column_unclear",
		"column %.60q may tell receipts and credits from invoices (line %d has %.40q); make it the type, or leave it out",
		"%.60q 列可能用于区分应收单与收款、冲减（第 %d 行为 %.40q）；请将其指定为类型，或忽略该列")
	errMayBeCurrency = problem.Define(problem.Invalid, "column_unclear",
		"column %.60q may be the currency (line %d has %.40q); make it the currency, or leave it out",
		"%.60q 列可能是币种（第 %d 行为 %.40q）；请将其指定为币种，或忽略该列")
	errMayBeDate = problem.Define(problem.Invalid, "column_unclear",
		"column %.60q may say when an invoice was paid or is now due (line %d has %.40q); say which field it is, or leave it out",
		"%.60q 列可能是结清日期或新的到期日（第 %d 行为 %.40q）；请指定它对应的字段，或忽略该列")
	errMayBeAmount = problem.Define(problem.Invalid, "column_unclear",
		"column %.60q may be the amount with its tax (line %d has %.40q); make it the amount, or leave it out",
		"%.60q 列可能是含税的应收金额（第 %d 行为 %.40q）；请将其指定为应收金额，或忽略该列")
	errMixedUnits = problem.Define(problem.Invalid, "column_unclear",
		"column %.60q gives the rows different units (line %d has %.40q); put the amounts in one unit, or leave it out if it is not theirs",
		"%.60q 列中各行的单位不同（第 %d 行为 %.40q）；请将金额统一为同一单位，若与金额无关则忽略该列")
	errMayBeCustomer = problem.Define(problem.Invalid, "column_unclear",
		"column %.60q may name who owes (line %d has %.40q); make it the customer, or leave it out",
		"%.60q 列可能是欠款客户（第 %d 行为 %.40q）；请将其指定为客户，或忽略该列")
)

// What a header, as roster.Bare spells it, hints at.
var (
	balanceLike = regexp.MustCompile(`[余餘欠尾剩]|[未待尚还](收|付|结|結|回|核|清)|balance|^bal|due|remain|residual|outstanding|unpaid|^open|owe|owing|left|saldo|offen`)
	paymentLike = regexp.MustCompile(`[已实预](收|付|结|回|核|还)|收回|[收回付还来到]款|到账|核销|清账|首付|[定订]金|贷方|冲|抵|减免|折让|坏账|退[款货]|` +
		`paid|payment|receiv|collect|settled|applied|allocated|credit|deposit|advance|writ(e|ten)off|refund|bezahlt`)
	amountLike = regexp.MustCompile(`[额額款]|amount|amt|sum|value`)
	statusLike = regexp.MustCompile(`状态|狀態|情况|标[志记]|进度|是否|status|stage|^state$|^is|closed|paid|settled|cleared|void|cancel`)
	debtorLike = regexp.MustCompile(`partner|party|customer|client|buyer|debtor|客户|客商|往来|[购买]方`)

	// These are no balance and no payment, whatever else their header says.
	otherNumber = regexp.MustCompile(`税|数量|件数|单价|[汇费]率|天数|账龄|逾期|到期|期初|额度|成本|毛利|运费|折扣|佣金|提成|开票|发货|[编号代]码|[号日]$|电话|手机|\d.*天|` +
		`tax|vat|gst|qty|quantity|price|rate$|days|^age|aging|overdue|pastdue|opening|limit|cost|margin|freight|shipping|discount|commission|subtotal|` +
		`(id|no|number|code|date|terms?|ref|reference|zip|phone)$`)
	// likelyOtherNumber is also no balance or payment, unless the header mentions payment, as 1月回款 does.
	likelyOtherNumber = regexp.MustCompile(`比[率例]|[期年月]$|percent|%|(year|months?)$|^current$|^\d|^[<>]`)
	taxLike           = regexp.MustCompile(`税|tax|vat|gst`)
	plannedLike       = regexp.MustCompile(`计划|预计|应|约定|承诺|催|提醒|due|expect|plan|promis|remind`)
	newDueLike        = regexp.MustCompile(`[延展]期|延后|^新.*[期日]|extended|revised|^newdue`)
	// These say nothing of payment, unless their cells do.
	otherStatus = regexp.MustCompile(`发货|出库|物流|开票|发票|打印|发送|含税|逾期|到期|对账|凭证|期初|客户|方式|人$|by$|method|deliver|ship|mail|sent|print|edi|activity|tax|overdue|customer|^state$|^is`)
	// These say how an invoice is to be paid, or what it came from.
	otherType   = regexp.MustCompile(`方式|条件|源单|来源|method|terms|source`)
	otherDebtor = regexp.MustCompile(`类|[号码]|地址|电话|级|组|区|经理|type|group|id$|no$|number|code|ref|po$|address|mail|phone|contact`)
	// An export may use these for the merchant's own company.
	vagueCustomers = strings.Fields("company companyname 公司名称 单位名称 name accountname")
)

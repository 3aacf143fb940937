package imports

import (
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
)

// The fields of a receivable.
const (
	numberField      = "number"
	instalmentField  = "instalment"
	customerField    = "customer"
	amountField      = "amount"
	paidField        = "paid"
	openField        = "open_amount"
	invoiceDateField = "invoice_date"
	dueDateField     = "due_date"
	paidDateField    = "paid_date"
	termsField       = "terms"
	ownerField       = "owner"
	disputedField    = "disputed"
	currencyField    = "currency"
	typeField        = "type"
	statusField      = "status"
	// creditedField is what credit notes, allowances and write-offs have taken off an invoice.
	creditedField = "credited"
	// advanceField is what was received and not yet set against an invoice.
	advanceField = "advance"
)

// repeatable lists the fields that several columns may hold.
var repeatable = []string{statusField, typeField, paidField, creditedField}

// The fields of a person, beside their addresses.
const (
	codeField       = "code"
	nameField       = "name"
	roleField       = "role"
	phoneField      = "phone"
	supervisorField = "supervisor_code"
)

// fieldHeaders is a field's usual headers as roster.Bare spells them, the best first.
type fieldHeaders struct {
	field   string
	headers []string
}

type vocabulary []fieldHeaders

func headersFor(field, headers string) fieldHeaders {
	return fieldHeaders{field, strings.Fields(headers)}
}

var vocabularies = map[string]vocabulary{
	Receivables: {
		headersFor(numberField, `number invoicenumber invoiceno invoicenum documentnumber documentno docnumber docno num billnumber billno
			应收单号 应收单编号 单据编号 单据号 单据号码 单号 發票號碼 單據編號 單號 发票号 发票号码 发票编号 账单号 账单编号 invoice invoiceid inv invno
			voucherno vouchernumber 数电票号码 应收单据号 业务单号 对账单号 结算单号
			transactionnumber transno 订单号 订单编号 销售单号 销售订单号 ordernumber orderno 合同号 合同编号 凭证号 reference ref refno refnumber 编号 号码 no`),
		headersFor(instalmentField, "instalment installment instalmentno installmentno instalmentnumber installmentnumber 期数 期次 分期 分期号 期號"),
		headersFor(customerField, `customer customername customerfullname 客户名称 客户 客户全称 客户名 客戶名稱 客戶 debtor debtorname client clientname
			invoicepartnerdisplayname 发票合作伙伴显示名称 partyname partnername party partner 结算客户 应收客户 收款客户 合作伙伴 往来户 对方单位 对方名称 付款方 buyer buyername
			contactname 往来单位 往来单位名称 购货单位 购方名称 购买方名称 欠款单位 付款单位 客商名称 客商 客户简称 单位名称 contact accountname billto company companyname
			公司名称 name to customerid customercode customerno 客户编码 客户编号 客户代码`),
		headersFor(amountField, `amount invoiceamount invoicedamount originalamount invoicetotal roundedtotal grandtotal totalamount 应收金额 价税合计 含税金额 发票金额 开票金额 单据金额 應收金額
			应收合计 应收总额 账单金额 金额 金額 应收款 应收账款 应收 本期应收 总金额 合计金额 total gross grossamount 订单金额 销售金额 合同金额 合计 总计 总额`),
		headersFor(paidField, `paid amountpaid paidamount invoiceamountpaid received amountreceived payments 已收金额 已收款金额 已收款 已收 已回款金额 已回款 回款金额
			收款金额 实收金额 已核销金额 核销金额 已结算金额 已付金额 已付 已收金額 本期收款 本期收回 本期回款 本期已收 收回金额 已收回 已收回金额
			累计收款 累计回款 累计已收 累计收款金额 累计回款金额 已收核销金额 收款核销金额 已付款 已付款金额 已支付金额 到账金额 实收 totalpaid paidtodate`),
		headersFor(creditedField, `credited creditnote creditnotes creditsapplied amountcredited invoiceamountcredited writeoff writeoffamount writtenoff
			坏账金额 坏账核销金额 冲销金额 红冲金额 减免金额`),
		headersFor(advanceField, "advance advancebalance 预收余额 预收账款余额 预收款余额"),
		headersFor(openField, `openamount openbalance amountdue invoiceamountdue balancedue outstanding outstandingamount amountoutstanding remainingamount
			amountremaining amountresidual residual dueamount unpaidamount remainingbalance outstandingbalance invoicebalance unpaid 未收金额 未收款金额 未收款 未收 未回款金额 未核销金额 未结算金额 未结金额 未付金额 欠款金额 欠款 应收余额
			到期金额 待收金额 待收款金额 待回款金额 未回款 未收回金额 未收核销金额 未收款核销金额 尚欠金额 尚欠 剩余应收 未结余额 未收余额 应收账款余额 期末余额 期末应收 期末应收余额
			closingbalance balance 余额 未收金額 期末餘額 餘額`),
		headersFor(invoiceDateField, `invoicedate issuedate dateissued documentdate docdate transactiondate postingdate billdate 开票日期 发票日期 单据日期 业务日期
			开单日期 立账日期 销售日期 订单日期 發票日期 單據日期 date 日期`),
		headersFor(dueDateField, `duedate datedue paymentduedate netduedate dueon 到期日 到期日期 到期时间 应收日期 应收款日期 应收款日 收款到期日 付款到期日 应付款日期
			应回款日期 计划收款日期 收款期限 付款期限 due`),
		headersFor(paidDateField, "paiddate datepaid paidon fullypaidondate fullypaiddate settleddate settledon settlementdate 结清日期 付清日期 结清日 結清日期 "+paymentDates),
		headersFor(termsField, "terms paymentterms creditterms 账期 帐期 賬期 付款条件 收款条件 信用期 信用期限 账期天数 结算期限"),
		headersFor(ownerField, `owner ownercode salesperson salesrep rep accountmanager accountowner salesman collector 负责人 业务员 销售员 客户经理 销售负责人
			业务员名称 业务员编码 销售人员 销售 经办人 負責人 業務員`),
		headersFor(disputedField, "disputed dispute indispute 争议 有争议 是否争议 是否有争议 爭議"),
		headersFor(currencyField, "currency currencycode ccy 币种 币别 货币 币种名称 结算币别 幣別 幣種"),
		headersFor(typeField, "红蓝字 红蓝标志 红蓝字标志 type transactiontype documenttype vouchertype movetype 单据类型 发票类型 方向 借贷 借贷方向 余额方向 收付方向 dr/cr"),
		headersFor(statusField, `status paymentstatus invoicestatus documentstatus paymentstate paidstatus 状态 单据状态 发票状态 收款状态 回款状态 付款状态 支付状态
			核销状态 收款核销状态 结算状态 结清状态 审核状态 账单状态 作废状态 作废标志 收款情况 回款情况 是否结清 是否付清 是否收款 是否回款 是否已收款 是否已回款
			是否已结清 是否付款 是否核销 是否作废 已结清 已作废 作废 settled void voided cancelled canceled ispaid paid? 狀態 收款狀態`),
	},
	Staff: {
		headersFor(codeField, `code staffcode employeecode employeeid employeeno employeenumber staffid staffno 工号 员工编号 员工编码 员工工号 职员编码 职员代码
			人员编码 业务员编码 工號 編號 编码 编号 代码 id`),
		headersFor(nameField, "name fullname staffname employeename employee 姓名 员工姓名 员工名称 职员名称 人员名称 业务员 员工 名称 名字"),
		headersFor(roleField, "role 角色 position jobtitle 岗位 职位 职务 職位"),
		headersFor(supervisorField, `supervisorcode supervisor managercode managerid manager linemanager reportsto 上级工号 主管工号 上级编号 直属上级 直接上级 上级
			直属主管 主管 上级领导 上級`),
		headersFor("email", "email emailaddress workemail mail 邮箱 电子邮箱 电子邮件 企业邮箱 邮箱地址 邮件 郵箱 電子郵件"),
		{phoneField, roster.PhoneHeaders},
		{field: roster.CountryCode}, // It is found by its values too.
		headersFor("dingtalk_app", "dingtalkapp dingtalk dingtalkuserid dingtalkid 钉钉 钉钉账号 钉钉userid 钉钉id"),
		headersFor("wecom_app", "wecomapp wecom wecomuserid wecomid 企业微信 企业微信账号 企业微信userid 企微 企微账号"),
	},
}

// paymentDates are headers that, beside a column of part payments, date the last payment and do not settle the rest.
const paymentDates = "paymentdate 收款日期 回款日期 付款日期 实际收款日期 实际回款日期 实际回款日 回款日 收款时间 回款时间 到账日期 到账日"

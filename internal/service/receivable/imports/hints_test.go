package imports

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	usualHeader = "单据编号,客户名称,应收金额,到期日\n"
	oneInvoice  = usualHeader + "A,甲,120,2024-05-01\n"
)

// outcome is the money that a dry run finds, or the code of its question or difference.
func (s fixture) outcome(file string, options ...string) string {
	job := s.try(file, append(options, "dry_run")...)
	if job.Failure != nil {
		return job.Failure.Code
	} else if job.Progress.Unsafe != nil {
		return job.Progress.Unsafe.Code
	}
	return strings.ReplaceAll(strings.Join(append(reportedTotals(job), s.rejected(job)...), ", "), " 0 0", "")
}

func TestWhatATitleSaysOfTheAmounts(t *testing.T) {
	s := newFixture(t)
	for want, titles := range map[string][]string{
		"CNY 120": {
			"信用额度：50万元", "逾期金额 35.6 万元", "本月应收合计 1.2万元", "信用额度：,50,万元", "信用额度：五十万元", "50万元以上应收账款明细表", "应收账款（10万元以上）",
			"信用额度：5万美元", "信用额度：USD 5000", "其中美元：300", "授信 300 美元", "汇率：1美元=7.1元", "美元汇率：7.1", "汇率：USD/CNY 7.1", "Credit limit: $5000",
			"日元贸易应收账款明细表", "美元素公司", "广东美元达电器有限公司应收账款明细表", "万元商贸有限公司应收账款明细表", "制表人：韩元", "客户：张万元", "CAD Solutions Ltd",
			"应收账款明细表（不含美元）", "应收账款明细表（美元客户，已折人民币）", "币别：综合本位币", "单位：元", "单位：元\n信用额度：50万元", "TOP 10 customers", "万科 千岛湖 三单元",
			"2024年5月31日元旦", "币别：,,制表人：张三", "币别：,,期间：2024年5月", "本位币：人民币", "Limit 1'000",
		},
		"USD 120": {
			"美元应收账款明细表", "应收账款-美元", "应收账款明细表 美元", "应收账款明细表(美元户)", "币 别：美元", "币　种：美 元", "应收账款美元明细表", "科目：1122.02 应收账款_美元",
			"华东公司美元应收账款", "2024年5月美元应收账款", "应收账款明细表（美元） 2024-05-31", "币别：美元,,单位：元", "美元应收账款\n单位：元", "AR Aging - USD", "USD Receivables",
			"All amounts in US dollars", "币别：,美元", "科目：1122.02 美元", "制表人：,,币别：美元", "2024 美元应收账款", "本位币：人民币\n币别：美元", "币别：美元 汇率：7.1",
		},
		"CNY 1.2e+06":      {"单 位：万 元", "单 位：万 元 制 表 人：张三", "应收账款明细表 万元", "单位：,万元", "单位：万", "单位：10000元", "鸿雁应收账款催收表 万元", "以万元为单位", "2024年5月 万元", "单位：万元\n信用额度：5000元", "单位：万元人民币"},
		"CNY 120000":       {"RMB'000", "金额单位：人民币千元", "单位：人民币 千元"},
		"CNY 1.2e+09":      {"单位：千万元"},
		"USD 1.2e+06":      {"单 位：万 美 元", "应收账款（万美元）"},
		"USD 120000":       {"Amounts in USD thousands", "USD'000"},
		"JPY 1.2e+08":      {"单位：百万日元"},
		"unit_unclear":     {"单位：元/万元", "应收账款万元版", "信用额度（万元）：50", "信用额度：50（万元）", "信用额度单位：万元"},
		"currency_unclear": {"出口美元业务台账", "应收账款明细表（外币）", "币别：林吉特", "币别：人民币、美元", "结算方式：美元", "开户行：中国银行 美元户", "应收账款 美元 2024"},
	} {
		for _, title := range titles {
			assert.Equal(t, want, s.outcome(title+"\n"+oneInvoice), title)
		}
	}
}

func TestWhatAFooterSaysOfTheAmounts(t *testing.T) {
	s := newFixture(t)
	for want, footers := range map[string][]string{
		"CNY 120":          {"单位：元", "制表人：韩元", "注：信用额度50万元", "注：超过5万美元须审批", "合计（人民币）,,120,", "合计,,120元,", "日元贸易有限公司", "合计：120元（折合17美元）"},
		"USD 120":          {"单位：美元", "币别：美元", "注：以上金额均为美元", "制表人：张三,,,币 别：美元", "合计,,120,\n以上金额以美元计价"},
		"currency_unclear": {"合计（美元）,,120,", "美元合计,,120,", "合计,,$120,", "合计：120美元", "注：出口业务按美元开票"},
		"unit_unclear":     {"单位：万元", "单 位：万 元", "注：以上金额均为万元"},
	} {
		for _, footer := range footers {
			assert.Equal(t, want, s.outcome(oneInvoice+footer+"\n"), footer)
		}
	}
	for file, want := range map[string]string{
		"币别：人民币\n" + oneInvoice + "注：以上金额均为美元\n":                             "currency_unclear",
		"单位：元\n" + oneInvoice + "单位：万元\n":                                    "unit_unclear",
		"应收账款（万元）\n" + oneInvoice + "单位：万元\n":                                "CNY 1.2e+06",
		"应收账款（美元）\n" + oneInvoice + "合计（美元）,,120,\n":                         "USD 120",
		"单位：元\n" + usualHeader + "A,甲,$120,2024-05-01\n合计（美元）,,120,\n":       "USD 120",
		usualHeader + "A,美元达,120,2024-05-01\n美元达 小计,,120,\n":                 "CNY 120",
		oneInvoice + "币别：美元\nB,甲,5,2024-05-01\n小计（美元）,,5,\n":                 "CNY 120, USD 5",
		oneInvoice + "注：以上金额均为美元\nB,甲,5,2024-05-01\n":                        "currency_unclear",
		oneInvoice + strings.Repeat("A,甲,120,2024-05-01\n", 300) + "单位：美元\n": "USD 36120",
		"币别：美元\n单据编号,客户名称,应收金额(元),到期日\nA,甲,120,2024-05-01\n":                 "3 currencies_differ amount",
	} {
		assert.Equal(t, want, s.outcome(file, "lines=sum"), "%.200s", file)
	}
}

func TestAnAnswerHoldsOnlyForTheSameWords(t *testing.T) {
	s := newFixture(t)
	const dollars, large = oneInvoice + "合计（美元）,,120,\n", oneInvoice + "单位：万元\n"
	s.load(dollars, "currency=usd")
	s.load(large, "unit=10000", "book=other")
	for file, want := range map[string]string{
		dollars: "USD 120", large: "CNY 1.2e+06", oneInvoice: "CNY 120", oneInvoice + "合计（港币）,,120,\n": "currency_unclear", oneInvoice + "单位：千元\n": "unit_unclear",
	} {
		assert.Equal(t, want, s.outcome(file, "book=third"), file)
	}
	require.Equal(t, "CNY 120", s.outcome("美元应收账款\n"+oneInvoice, "currency=CNY"))
}

func TestRejectsKeepAFootersCurrency(t *testing.T) {
	s := newFixture(t)
	job := s.try(oneInvoice+"B,甲,oops,2024-05-01\n合计（美元）,,125,\n", "currency=USD")
	s.load(strings.ReplaceAll(s.rejectsOf(job), "oops", "5"))
	require.Equal(t, []string{"A 甲 USD 120.00 2024-05-01", "B 甲 USD 5.00 2024-05-01"}, s.lines("A", "B"))
}

func TestYuanInATitleIsNotAddedToDollars(t *testing.T) {
	s := newFixture(t)
	s.load("币别：美元\n" + oneInvoice)
	job := s.try("单位：元\n" + usualHeader + "A,甲,710,2024-05-01\nB,甲,5,2024-05-01\n")
	require.Equal(t, []string{"3 currencies_differ currency"}, s.rejected(job))
	require.Len(t, s.rejected(s.try(s.rejectsOf(job))), 1)
	require.Equal(t, []string{"A 甲 USD 120.00 2024-05-01", "B 甲 CNY 5.00 2024-05-01"}, s.lines("A", "B"))
	s.load("单位：元\n"+usualHeader+"A,甲,710,2024-05-01\n", "currency=CNY")
	require.Equal(t, []string{"A 甲 CNY 710.00 2024-05-01"}, s.lines("A"))
}

func TestTheReportSaysWhichUnitAndCurrencyWereTaken(t *testing.T) {
	columns := newFixture(t).try("单位：万美元\n" + oneInvoice).Layout.Columns
	require.Equal(t, `the amounts are multiplied by 10000, since the file says "单位:万美元"`, columns[2].Note.English)
	require.Contains(t, columns[4].Note.English, `in USD, since it says "单位:万美元"`)
}

func TestRunningTotalsAndTotalsInWordsAreChecked(t *testing.T) {
	s := newFixture(t)
	const a, b = "A,甲,1000,2024-05-01\n", "B,乙,300,2024-05-01\n"
	for _, form := range []string{
		a + b + "累计,,#,", a + b + "累 计：,,#,", a + b + "累计金额,,#,", a + b + "总金额,,#,", a + b + "本页合计,,1300,\n累计,,#,", a + "累计,,1000,\n" + b + "累计,,#,",
		a + b + "合计金额：#元", a + b + "合计金额#元", a + b + "合 计：#", a + b + ",,合计：￥#.00,", a + b + "合计金额：,#元", a + b + "共2笔，合计#元", a + b + "应收金额合计：人民币#元整",
		a + b + "制表人：张三,总金额（元）：#", a + b + "Total amount: #", "合计：#元\n" + a + b, a + "合计：1000元\n" + b + "合计：300元\n总计：#元",
	} {
		assert.Equal(t, "CNY 1300", s.outcome(usualHeader+strings.ReplaceAll(form, "#", "1300")), form)
		assert.Equal(t, "totals_differ", s.outcome(usualHeader+strings.ReplaceAll(form, "#", "1350")), form)
	}
	for _, rows := range []string{
		a + b + "本年累计,,9000,", a + b + "合计,,1300,\n累计,,9000,", a + b + "本月合计,,1300,\n累计,,9000,", a + "累计,,1000,\n" + b + "累计,,300,",
		a + b + "合计：2笔", a + b + "合计：2", a + b + "Total: 7 records", a + b + "逾期合计：300元", a + b + "税额合计：30元", a + b + "合计：0.1万元", a + b + "合计金额：1,300元",
		a + "合计：1000元\n" + b + "合计：300元", a + b + "本年累计：9000元",
	} {
		assert.Equal(t, "CNY 1300", s.outcome(usualHeader+rows), rows)
	}
	require.Equal(t, "totals_differ", s.outcome("应收账款明细表（合计1.2万元）\n"+usualHeader+a))
}

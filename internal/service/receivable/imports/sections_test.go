package imports

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const chinese = "单据编号,客户名称,到期日,金额"

func TestTitlesAndHeadersGiveTheCurrency(t *testing.T) {
	s := newFixture(t)
	for top, want := range map[string]string{
		"单位：美元\n" + chinese: "USD 12", "币种：HKD\n" + chinese: "HKD 12", "Amounts in EUR\n" + chinese: "EUR 12", "应收账款明细表（美元）\n" + chinese: "USD 12",
		"单位：万美元\n" + chinese: "USD 120000", chinese + "(万美元)": "USD 120000", chinese + "($)": "USD 12", chinese + "(W)": "CNY 120000",
		"编制单位：万元科技有限公司\n" + chinese: "CNY 12", "单位：美元贸易公司\n" + chinese: "CNY 12", "Invoices (ALL)\n" + chinese: "CNY 12",
	} {
		require.Equal(t, []string{want + " 0 0"}, reportedTotals(s.try(top+"\nA,甲,2024-05-01,12\n", "dry_run")), top)
	}
}

func TestHeadingsGiveTheirRowsACurrencyOrAStatus(t *testing.T) {
	s := newFixture(t)
	job := s.try(chinese + "\n币别：人民币\n已收款\nA,甲,2024-05-01,1\n未收款\nB,甲,2024-05-01,2\n币别：美元\nC,甲,2024-05-01,3\nD,甲,2024-05-01,oops\n")
	s.load(strings.ReplaceAll(s.rejectsOf(job), "oops", "4"))
	require.Equal(t, []string{"A 甲 CNY 0.00 2024-05-01", "B 甲 CNY 2.00 2024-05-01", "C 甲 USD 3.00 2024-05-01", "D 甲 USD 4.00 2024-05-01"},
		s.lines("A", "B", "C", "D"))
}

func TestAUnitThatIsOnlyHintedAtIsAskedAbout(t *testing.T) {
	s := newFixture(t)
	for _, file := range []string{
		chinese + "(万元),已收金额\nA,甲,2024-05-01,12,5\n", chinese + ",单位\nA,甲,2024-05-01,7,万元\n", chinese + "\n,,,（万元）\nA,甲,2024-05-01,7\n",
		chinese + "\nA,甲,2024-05-01,7\n注：以上金额单位为万元\n",
	} {
		if job := s.try(file, "dry_run"); job.Failure != nil {
			require.ErrorIs(t, job.Failure, errUnitUnclear, file)
		} else {
			require.InDelta(t, 70000, job.Progress.Totals[0].Open.Units(), 0, file)
		}
		require.InDelta(t, 70000, s.try(file, "dry_run", "unit=10000").Progress.Totals[0].Open.Units(), 0, file)
	}
}

func TestReceiptsReturnsAndAdvancesAreCredits(t *testing.T) {
	s := newFixture(t)
	const file = chinese + ",单据类型,方向\nA,甲,2024-05-01,1000,标准应收单,借\nB,甲,,400,收款单,\nC,甲,,100,销售退货单,\nD,甲,,700,其他,贷\n" +
		"E,甲,2024-05-01,9,Estimate,\nF,甲,,8,Refund,\n"
	require.Contains(t, s.refusal("status_unclear", file), `"Estimate", "Refund"`)
	s.load(file, "status=void:estimate", "status=credit:refund")
	s.load("单号,客户,到期日,单据类型,应收金额,已收金额\nG,甲,,收款单,0,30\n")
	s.load("单号,客户,到期日,应收余额,预收余额\nH,甲,,0,300\nI,甲,2024-05-01,50,\n")
	require.Equal(t, "1000.00 -400.00 -100.00 -700.00 -8.00 -30.00 -300.00 50.00", s.open("2024-06-01", strings.Split("ABCDEFGHI", "")...))
}

func TestAnAmountWithItsTaxIsAskedAbout(t *testing.T) {
	require.Contains(t, newFixture(t).refusal("column_unclear", chinese+",税额,合计\nA,甲,2024-05-01,100,13,113\nB,甲,2024-05-01,5,0,5\n"), "合计")
}

func TestAnInvoicesFiguresOnEachOfItsLinesCountOnce(t *testing.T) {
	s := newFixture(t)
	const xero = "ContactName,InvoiceNumber,DueDate,Total,InvoiceAmountDue,LineAmount\nAcme,A,2024-05-21,1100,900,600\nAcme,A,2024-05-21,1100,900,400\n"
	for want, options := range map[string][]string{"CNY 900 200 0": {"lines=sum"}, "CNY 900 100 0": {"lines=sum", "map=amount:LineAmount"}} {
		require.Equal(t, []string{want}, reportedTotals(s.try(xero, append(options, "dry_run")...)))
	}
	require.Equal(t, "1 created, 1 duplicates", s.load(xero))
	job := s.try(withPaid+"B,Acme,500,2024-05-01,100,,\nB,Acme,300,2024-05-01,100,,\nC,Acme,50,2024-05-01,,,\nC,Acme,50,2024-05-01,,,\n", "lines=sum")
	require.Equal(t, []string{"2 repeated_on_lines paid", "3 other_line_rejected"}, s.rejected(job))
	require.Equal(t, "900.00 100.00", s.open("2024-06-01", "A", "C"))
}

func TestALeaverIsNotImportedAsActive(t *testing.T) {
	s := newFixture(t)
	job := s.try("工号,姓名,在职状态,离职日期\nm1,张三,在职,\nm2,李四,离职,\nm3,王五,,2024-01-05\n", "kind=staff")
	require.Equal(t, []string{"3 staff_left", "4 staff_left"}, s.rejected(job))
}

package imports

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// The same three invoices and a credit note, as each kind of program lays them out.
var reports = map[string]string{
	"a merged header, and a name once for its group": `应收账款明细表,,,,,,,
编制单位：鸿雁贸易,,,,,,单位：元,
客户,业务员,单据,,到期日,金额,,
,,编号,日期,,应收,已收,未收
天合计算机,张三,A1,2024年4月1日,2024年5月1日,"￥1,200.00",￥200.00,"￥1,000.00"
,,A2,2024年4月2日,2024年5月2日,￥300.00,-,￥300.00
天合计算机 小计,,,,,"￥1,500.00",￥200.00,"￥1,300.00"
应收账款明细表,,,,,,,
客户,业务员,单据,,到期日,金额,,
,,编号,日期,,应收,已收,未收
Total Energies,张三,B1,2024年4月3日,2024年5月3日,￥50.00,,￥50.00
,,B2,2024年4月4日,2024年5月4日,(￥20.00),,(￥20.00)
,,,,,￥30.00,,￥30.00
合　计,,4,,,"￥1,530.00",￥200.00,"￥1,330.00"
制表人：李四,,,,,,,
`,
	"two currencies side by side, and red ink": `单据编号,客户名称,业务员,到期日,红蓝字,本位币,,原币,,币别
,,,,,金额,余额,金额,余额,
A1,天合计算机,张三,20240501,蓝字,8400,7000,1200,1000,人民币
A2,天合计算机,张三,20240502,蓝字,2100,2100,300,300,人民币
B1,Total Energies,张三,20240503,蓝字,350,350,50,50,人民币
B2,Total Energies,张三,20240504,红字,140,140,20,20,人民币
总计,,,,,10710,9310,1530,1330,
`,
	"headings in a column of their own": `Open Invoices Report,,,,,,,
Hongyan Trading,,,,,,,
"As of May 31, 2024",,,,,,,

,Date,Transaction Type,Num,Rep,Terms,Due Date,Open Balance
天合计算机,,,,,,,
,04/01/2024,Invoice,A1,张三,Net 30,05/01/2024,"1,000.00"
,04/02/2024,Invoice,A2,张三,Net 30,05/02/2024,300.00
Total for 天合计算机,,,,,,,"¥1,300.00"
Total Energies,,,,,,,
,03/19/2024,Invoice,B1,张三,Net 45,,50.00
,04/04/2024,Credit Memo,B2,张三,,05/04/2024,-20.00
Total for Total Energies,,,,,,,¥30.00
TOTAL,,,,,,,"¥1,330.00"

"Friday, May 31, 2024 10:00 AM GMT+8",,,,,,,
`,
	"headings where the dates are": `Aged Receivables Detail
As at,31 May 2024
Invoice Date,Due Date,Invoice Number,Invoice Reference,Salesperson,Current,< 1 Month,Total
天合计算机,,,,,,,
1 Apr 2024,1 May 2024,A1,PO 7,张三,0.00,"1,000.00","1,000.00"
2 Apr 2024,2 May 2024,A2,,张三,0.00,300.00,300.00
Total 天合计算机,,,,,0.00,"1,300.00","1,300.00"
Total Energies,,,,,,,
3 Apr 2024,3 May 2024,B1,,张三,0.00,50.00,50.00
4 Apr 2024,4 May 2024,B2,,张三,0.00,20.00 CR,20.00 CR
Total Total Energies,,,,,0.00,30.00,30.00
Total,,,,,0.00,"1,330.00","1,330.00"
Percentage of total,,,,,0.00%,100.00%,100.00%
`,
	"headings that are ages": `,Date,Num,Customer,Rep,Due Date,Amount,Open Balance
31 - 60 days past due,,,,,,,
,2024-04-01,A1,天合计算机,张三,2024-05-01,1200,1000
Total for 31 - 60 days past due,,,,,,1200,1000
1 - 30 days past due,,,,,,,
,2024-04-02,A2,天合计算机,张三,2024-05-02,300,300
,2024-04-03,B1,Total Energies,张三,2024-05-03,50,50
,2024-04-04,B2,Total Energies,张三,2024-05-04,-20,-20
`,
	"labelled headings, the first above the header": `客户：天合计算机,业务员：张三,,
单号,到期日,应收金额(万元),业务员
A1,2024/5/1,0.1,
A2,2024/5/2,0.03,
小计,,0.13,
客户：,Total Energies,业务员：张三,
单号,到期日,应收金额(万元),业务员
B1,2024/5/3,0.005,
B2,2024/5/4,红字0.002,
`,
	"a heading that holds its group's total": `Customer,Invoice No.,Due Date,Amount,Owner
天合计算机,,,1300,张三
,A1,2024-05-01,1000,
,A2,2024-05-02,300,
Total Energies,,,30,张三
,B1,2024-05-03,50,
,B2,2024-05-04,(20),
`,
}

var reported = []string{
	"A1 天合计算机 CNY 1000.00 2024-05-01 张三", "A2 天合计算机 CNY 300.00 2024-05-02 张三",
	"B1 Total Energies CNY 50.00 2024-05-03 张三", "B2 Total Energies CNY -20.00 2024-05-04 张三",
}

func TestReportsAreReadAsAccountingProgramsWriteThem(t *testing.T) {
	for name, report := range reports {
		t.Run(name, func(t *testing.T) {
			s := newFixture(t)
			require.Regexp(t, `^4 created, \d+ skipped$`, s.load(report))
			require.Equal(t, reported, s.lines("A1", "A2", "B1", "B2"))
		})
	}
}

func TestAWorkbookWithMergedCells(t *testing.T) {
	s, book := newFixture(t), excelize.NewFile()
	for cell, row := range map[string][]any{
		"A1": {"应收账款明细表"}, "A3": {"客户", "业务员", "单号", "到期日", "应收", nil, "已收"}, "E4": {"数量", "金额", "数量", "金额"},
		"A5": {"天合计算机", "张三", "A1", 45413, 3, 1200, 1, 200}, "C6": {"A2", 45414, 1, 300},
		"A7": {"Total Energies", "张三", "B1", 45415, 1, 50}, "C8": {"B2", 45416, 1, -20}, "A9": {"合计", nil, nil, nil, 6, 1530, 1, 200},
	} {
		require.NoError(t, book.SetSheetRow("Sheet1", cell, &row))
	}
	for _, merged := range strings.Fields("A1:H1 A3:A4 B3:B4 C3:C4 D3:D4 E3:F3 G3:H3 A5:A6 B5:B6 A7:A8 B7:B8 A9:D9") {
		from, to, _ := strings.Cut(merged, ":")
		require.NoError(t, book.MergeCell("Sheet1", from, to))
	}
	content, err := book.WriteToBuffer()
	require.NoError(t, err)
	require.Equal(t, "4 created, 2 skipped", s.load(content.String()))
	require.Equal(t, reported, s.lines("A1", "A2", "B1", "B2"))
	require.Contains(t, s.refusal("workbook_damaged", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"), "save it again")
}

func TestAGapInAListOfNamesIsNotFilled(t *testing.T) {
	s := newFixture(t)
	job := s.try(plain + "A,Acme,1,2024-05-01\nB,Acme,1,2024-05-01\nC,,1,2024-05-01\n,Acme,7,\n")
	require.Equal(t, []string{"4 required customer", "5 required number"}, s.rejected(job))
}

func TestRuledLinesAndNumberFormatsChangeNothing(t *testing.T) {
	s := newFixture(t)
	s.load(plain + "10001,Acme,1,2024-05-01\n10002,Acme,1,2024-05-01\n")
	require.Equal(t, "2 updated, 2 skipped", s.load(plain+"-----,---,--,--\n\"10,001\",Acme,1,2024-05-01\n10002.00,Acme,1,2024-05-01\n,,=====,\n"))
}

func TestSignsAndHeadersGiveTheCurrency(t *testing.T) {
	s := newFixture(t)
	s.load(plain + "A,Acme,$5,2024-05-01\nB,Acme,HK$5,2024-05-01\n")
	s.load("number,customer,Amount (EUR),due_date\nC,Acme,5,2024-05-01\n")
	s.shop.Currency = "AUD"
	s.load(plain + "A,Acme,$5,2024-05-01\nD,Acme,$5,2024-05-01\n")
	require.Equal(t, []string{"A Acme USD 5.00 2024-05-01", "B Acme HKD 5.00 2024-05-01", "C Acme EUR 5.00 2024-05-01", "D Acme AUD 5.00 2024-05-01"},
		s.lines("A", "B", "C", "D"))
}

func TestAmountsInAnotherCurrencyThanTheRowsAreRejected(t *testing.T) {
	s := newFixture(t)
	const file = "单号,客户,币别,原币金额,本位币余额,到期日\nA,Acme,日元,10000,480,2024-05-01\nB,Acme,人民币,100,60,2024-05-01\n"
	require.Equal(t, []string{"2 currencies_differ open_amount"}, s.rejected(s.try(file)))
	require.Equal(t, "1 created, 1 updated", s.load(file, "ignore=本位币余额"))
	require.Equal(t, []string{"A Acme JPY 10000 2024-05-01", "B Acme CNY 60.00 2024-05-01"}, s.lines("A", "B"))
	require.Equal(t, []string{"2 currencies_differ paid"}, s.rejected(s.try("number,customer,Amount (EUR),Paid (USD),due_date\nC,Acme,5,1,2024-05-01\n")))
}

func TestTheDateOfAPartPaymentSettlesNothing(t *testing.T) {
	s := newFixture(t)
	s.load("单号,客户,金额,到期日,已收金额,收款日期\nA,Acme,100,2024-05-01,40,2024-05-02\n")
	s.load("单号,客户,金额,到期日,收款日期\nB,Acme,100,2024-05-01,2024-05-02\n")
	require.Equal(t, "60.00 0.00", s.open("2024-06-01", "A", "B"))
}

func TestMendedRejectsImportAsTheyAre(t *testing.T) {
	for name, report := range reports {
		t.Run(name, func(t *testing.T) {
			s := newFixture(t)
			job := s.try(strings.Replace(report, "A2,", "1.2E+15,", 1))
			require.Equal(t, 1, job.Progress.Rejected)
			write, err := s.Importer(job.Kind).Rejects(t.Context(), s.shop.ID, job.ID, problem.English)
			require.NoError(t, err)
			var rejects strings.Builder
			require.NoError(t, write(&rejects))
			require.Equal(t, "1 created", s.load(strings.ReplaceAll(rejects.String(), "1.2E+15", "A2"), "date_order=mdy"))
			require.Equal(t, reported, s.lines("A1", "A2", "B1", "B2"))
		})
	}
}

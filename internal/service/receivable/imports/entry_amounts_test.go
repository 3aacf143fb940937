package imports

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
)

func TestTheOriginalCurrencyWins(t *testing.T) {
	s := newFixture(t)
	s.load("单据编号,往来单位,币种,应收金额,原币应收金额,到期日\nA,Acme,美元,7100,1000,2024-05-01\n")
	s.load("单据编号,往来单位,币种,应收金额,余额,应收金额(原币),余额(原币),到期日\nB,Acme,美元,7100,710,1000,100,2024-05-01\n")
	require.Equal(t, []string{"A Acme USD 1000.00 2024-05-01", "B Acme USD 100.00 2024-05-01"}, s.lines("A", "B"))

	for file, want := range map[string]string{
		"单号,客户,币种,原币金额,余额,到期日\nC,Acme,美元,1000,710,2024-05-01\nD,Acme,人民币,9,9,2024-05-01\n":                               "2 currencies_differ open_amount",
		"单号,客户,原币金额,本位币金额,到期日\nC,Acme,1000,7100,2024-05-01\nD,Acme,9,9,2024-05-01\n":                                     "2 currency_missing currency",
		"Number,Customer,Currency,Total in Currency Signed,Amount Due Signed,Due Date\nC,Acme,USD,1000,710,2024-05-01\n": "2 currencies_differ open_amount",
	} {
		require.Equal(t, []string{want}, s.rejected(s.try(file)))
	}
}

func TestLedgersWithAdvancesAndBalancesBroughtForward(t *testing.T) {
	s := newFixture(t)
	s.load("Posting Date,Party,Voucher No,Due Date,Invoiced Amount,Paid Amount,Credit Note,Outstanding Amount,Age (Days),0-30\n" +
		"2024-04-01,Acme,A,2024-05-01,1000,400,100,500,31,0\n2024-04-05,Acme,B,,0,200,0,-200,27,-200\n2024-04-06,Acme,C,,0,0,50,-50,26,-50\n")
	s.load("单据编号,客户名称,到期日,期初余额,本期应收,本期收回,期末余额\nD,华东,2024-05-01,1000,0,400,600\nE,华东,,0,,30,-30\n")
	s.load("number,customer,due_date,amount,paid\nF,Acme,,0,80\nG,Acme,2024-05-01,100,130\n")
	require.Equal(t, "500.00 -200.00 -50.00 600.00 -30.00 -80.00 -30.00", s.open("2024-06-01", "A", "B", "C", "D", "E", "F", "G"))
}

func TestABouncedPaymentReopens(t *testing.T) {
	for name, rows := range map[string][2]string{
		"in full":           {"100,0,2024-05-10", "0,100,"},
		"by its total":      {"100,,2024-05-10", "0,,"},
		"with an allowance": {"95,,2024-05-10", ",100,"},
		"by its date alone": {",,2024-05-10", ",100,"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newFixture(t)
			s.load(withPaid+"A,Acme,100,2024-05-01,"+rows[0]+"\n", "as_of=2024-05-12")
			s.load(plain+"A,Acme,100,2024-05-01\n", "as_of=2024-05-13")
			s.load(withPaid+"A,Acme,100,2024-05-01,"+rows[1]+"\n", "as_of=2024-05-05")
			require.Equal(t, "0.00", s.open("2024-06-01", "A"), "neither silence nor an older file opens it")
			s.load(withPaid+"A,Acme,100,2024-05-01,"+rows[1]+"\n", "as_of=2024-05-20")
			require.Equal(t, "100.00", s.open("2024-06-01", "A"))
		})
	}
}

func TestAPaidInstalmentIsNeverTurnedIntoALaterOne(t *testing.T) {
	rows := func(number string, parts ...string) string {
		return plain + number + ",Acme," + strings.Join(parts, "\n"+number+",Acme,") + "\n"
	}
	s := newFixture(t)
	s.load(rows("A", "50,2024-04-01", "50,2024-05-01"))
	require.Equal(t, "1 created, 1 updated, 1 closed", s.load(rows("A", "50,2024-05-01", "50,2024-06-01"), "mode=snapshot", "confirm"))
	require.Equal(t, []string{"A 1 Acme CNY 0.00 2024-04-01", "A 2 Acme CNY 50.00 2024-05-01", "A 3 Acme CNY 50.00 2024-06-01"}, s.lines("A"))

	s.load(rows("A", "50,2024-06-15"), "mode=snapshot", "confirm")
	require.Equal(t, []string{"A 1 Acme CNY 0.00 2024-04-01", "A 2 Acme CNY 0.00 2024-05-01", "A 3 Acme CNY 50.00 2024-06-15"}, s.lines("A"), "the last was put off")

	s.load(rows("A", "70,2024-07-15"), "mode=snapshot", "confirm")
	require.Equal(t, []string{"A 3 Acme CNY 0.00 2024-06-15", "A 4 Acme CNY 70.00 2024-07-15"}, s.lines("A")[2:])

	s.load(rows("B", "50,2024-04-01"))
	_, err := s.books.Pay(t.Context(), s.shop, s.stored("B")[0].ID, books.NewPayment{Amount: "50"})
	require.NoError(t, err)
	s.load(rows("B", "50,2024-05-01"))
	require.Equal(t, []string{"B Acme CNY 0.00 2024-04-01", "B 2 Acme CNY 50.00 2024-05-01"}, s.lines("B"))
}

func TestAFutureDateIsRefused(t *testing.T) {
	s := newFixture(t)
	_, err := s.Start(t.Context(), s.shop, Request{Kind: Receivables, BookOptions: BookOptions{AsOf: "2024-06-02"}}, strings.NewReader(plain))
	require.Equal(t, "as_of", problem.From(err).Field)
}

func TestUnitsInHeadersAndTitles(t *testing.T) {
	s := newFixture(t)
	for header, want := range map[string]string{
		"应收金额（万）": "15000.00", "应收金额/万元": "15000.00", "应收金额(亿元)": "150000000.00", "金额（单位：千元）": "1500.00", "Amount (in thousands)": "1500.00",
		"Amount ('000)": "1500.00", "应收金额(元)": "1.50",
	} {
		s.load("number,customer,due_date," + header + "\nA,Acme,2024-05-01,1.5\n")
		require.Equal(t, want, s.open("2024-06-01", "A"), header)
	}
	s.load("单位：万科贸易,,,\nnumber,customer,due_date,amount\nA,Acme,2024-05-01,1.5\n")
	s.load("number,customer,due_date,金额(万元)\nB,Acme,2024-05-01,1.5万\n")
	require.Equal(t, "1.50 15000.00", s.open("2024-06-01", "A", "B"))
}

// workbook has the rows from A1 down, with a number format and some merged ranges.
func workbook(t *testing.T, format, merged string, rows ...[]any) string {
	book := excelize.NewFile()
	style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
	require.NoError(t, err)
	require.NoError(t, book.SetColStyle("Sheet1", "D:E", style))
	for i, row := range rows {
		cell, _ := excelize.CoordinatesToCellName(1, i+1)
		require.NoError(t, book.SetSheetRow("Sheet1", cell, &row))
	}
	for cells := range strings.FieldsSeq(merged) {
		from, to, _ := strings.Cut(cells, ":")
		require.NoError(t, book.MergeCell("Sheet1", from, to))
	}
	content, err := book.WriteToBuffer()
	require.NoError(t, err)
	return content.String()
}

func TestAFormatThatScalesNeedsItsUnit(t *testing.T) {
	s := newFixture(t)
	scaled := func(header string) string {
		return workbook(t, `0\.0,`, "", []any{"单号", "客户", "到期日", header}, []any{"A", "甲", "2024-05-01", 123456.78})
	}
	s.load(scaled("应收金额(万元)"))
	require.Equal(t, "123456.78", s.open("2024-06-01", "A"))
	s.refusal("unit_unclear", scaled("应收金额"))
	require.Equal(t, []string{"CNY 123456.78 0 0"}, reportedTotals(s.try(scaled("应收金额"), "unit=10000")))
}

func TestAMergedAmountCountsOnce(t *testing.T) {
	s := newFixture(t)
	job := s.try(workbook(t, "0.00", "A2:A3 B2:B6 C2:C3 D2:D3 D4:D5", []any{"单号", "客户", "到期日", "金额", "品名"},
		[]any{"A", "甲", "2024-05-01", 100, "纸"}, []any{nil, nil, nil, nil, "笔"},
		[]any{"B", nil, "2024-05-01", 30}, []any{"C", nil, "2024-05-01"}, []any{nil, nil, nil, 130}), "lines=sum")
	require.Equal(t, []string{"4 amount_merged amount", "5 amount_merged amount"}, s.rejected(job))
	require.Equal(t, []string{"金额 CNY 130 100 30 0"}, reportedFileTotals(job))
	require.Equal(t, "100.00", s.open("2024-06-01", "A"))
}

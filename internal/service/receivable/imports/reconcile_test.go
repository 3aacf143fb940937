package imports

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

func reportedTotals(job Job) []string {
	return xslices.Map(job.Progress.Totals, func(t store.ImportTotal) string {
		return fmt.Sprint(t.Currency, " ", t.Open.Units(), t.Paid.Units(), t.Credit.Units())
	})
}

// reportedFileTotals lists, for each of a file's totals, what it states, what was found and rejected, and the difference.
func reportedFileTotals(job Job) []string {
	return xslices.Map(job.Progress.FileTotals, func(t store.FileTotal) string {
		return fmt.Sprint(t.Column, " ", t.Currency, " ", t.Stated.Units(), t.Found.Units(), t.Rejected.Units(), t.Difference.Units())
	})
}

const ledger = "单号,客户,到期日,应收金额,已收金额,未收金额\n"

func TestTheReportHasTheMoneyBesideTheFilesTotal(t *testing.T) {
	s := newFixture(t)
	const file = ledger + "A,甲,2024-05-01,1000,0,1000\nB,甲,2024-05-01,2000,2300,-300\nC,甲,someday,70,,70\nP,甲,,0,200,-200\n合计,,,3070,2500,570\n"
	for _, job := range []Job{s.try(file, "dry_run"), s.try(file)} {
		require.Equal(t, []string{"CNY 1000 2300 -500"}, reportedTotals(job))
		require.Equal(t, []string{"应收金额 CNY 3070 3000 70 0", "未收金额 CNY 570 500 70 0", "已收金额 CNY 2500 2500 0 0"}, reportedFileTotals(job))
	}
	require.Equal(t, "1000.00 -300.00 -200.00", s.open("2024-06-01", "A", "B", "P"))
}

func TestADifferenceStopsTheImportUntilItIsConfirmed(t *testing.T) {
	s := newFixture(t)
	const file = plain + "A,Acme,1000,2024-05-01\nB,Acme,70,someday\nTotal,,1570,\n"
	refused := s.try(file)
	require.ErrorIs(t, refused.Failure, errTotalsDiffer)
	require.Contains(t, refused.Failure.English, `"amount" is 1570.00, but its rows come to 1070.00`)
	require.Equal(t, []string{"amount CNY 1570 1000 70 500"}, reportedFileTotals(refused))
	require.Empty(t, s.stored("A"))

	both := s.try(file, "mode=snapshot", "dry_run").Progress
	require.ErrorIs(t, both.Unsafe, errHasRejects)
	require.ErrorIs(t, both.AlsoUnsafe[0], errTotalsDiffer)

	require.Equal(t, reportedFileTotals(refused), reportedFileTotals(s.try(file, "confirm")))
	require.Len(t, s.stored("A"), 1)
	s.refusal("totals_differ", file)
}

func TestWhichTotalsAgree(t *testing.T) {
	s := newFixture(t)
	const a, b = "A,甲,100,2024-05-01,,,\nB,甲,50,2024-05-01,,,\n", "C,乙,7,2024-05-01,,,\n"
	for rows, want := range map[string][]string{
		"合计,,157\n" + a + b:                      {"CNY 157 157 0 0"},
		a + "小计,,150\n" + b + "小计,,7\n总计,,157\n": {"CNY 157 157 0 0"},
		a + "小计,,150\n" + b + "小计,,7\n总计,,200\n": {"CNY 200 157 0 43"},
		a + "小计,,150\n" + b + "总计,,157\n":        {"CNY 157 157 0 0"},
		a + "合计,,150\n" + b + "合计,,7\n":          {"CNY 157 157 0 0"},
		a + "甲 合计,,160\n" + b + "乙 合计,,7\n":      {"CNY 167 157 0 10"},
		a + "小计,,150\n" + b:                      nil,
		a + b + "本页合计,,157\n本年累计,,9000\n":        {"CNY 157 157 0 0"},
		a + ",,150\n":                                           {"CNY 150 150 0 0"},
		a + "合计,,150.01\n":                                      {"CNY 150.01 150 0 0"},
		a + "合计,,150.05\n":                                      {"CNY 150.05 150 0 0.05"},
		a + "C,乙,7o,2024-05-01,,,\n合计,,220\n":                   {"CNY 220 150 70 0"},
		a + "C,乙,7,2024-05-01,作废,,\n合计,,150\n":                  {"CNY 150 150 0 0"},
		a + "C,乙,7,2024-05-01,作废,,\n合计,,157\n":                  {"CNY 157 157 0 0"},
		a + "C,乙,7,2024-05-01,,,红字\n合计,,143\n":                  {"CNY 143 143 0 0"},
		a + "C,乙,7,2024-05-01,,,红字\n合计,,157\n":                  {"CNY 157 157 0 0"},
		a + "C,乙,7,2024-05-01,,USD,\n合计,,157\n":                 {" 157 157 0 0"},
		a + "C,乙,7,2024-05-01,,USD,\n人民币合计,,150\n合计,,8,,,USD\n": {"CNY 150 150 0 0", "USD 8 7 0 1"},
	} {
		var got []string
		for _, line := range reportedFileTotals(s.try("number,customer,amount,due_date,status,currency,type\n"+rows, "dry_run")) {
			got = append(got, strings.TrimPrefix(line, "amount "))
		}
		require.Equal(t, want, got, rows)
	}
}

func TestARowThatAnotherReplacesShowsAsADifference(t *testing.T) {
	s := newFixture(t)
	const file = "number,instalment,customer,amount,due_date\nA,1,Acme,100,2024-05-01\nA,1,Acme,30,2024-05-01\nTotal,,,130,\n"
	require.Contains(t, s.refusal("totals_differ", file), "30.00")
	s.load(file, "lines=sum")
}

func TestABlankBalanceIsReadByTheTotalOrAsked(t *testing.T) {
	const rows = "单号,客户,到期日,应收金额,未收金额\nA,甲,2024-05-01,1000,1000\nB,甲,2024-05-01,2000,\n"
	for _, c := range []struct{ total, answer, want string }{
		{"合计,,,3000,1000\n", "lines=", "0.00"},
		{"合计,,,3000,3000\n", "lines=", "2000.00"},
		{"", "blank_balance=paid", "0.00"},
		{"合计,,,3000,1000\n", "blank_balance=open", "2000.00"},
	} {
		t.Run(c.total+c.answer, func(t *testing.T) {
			s := newFixture(t)
			require.Contains(t, s.refusal("balance_blank", rows), `"未收金额" is blank in 1 rows, first in line 3`)
			s.refusal("totals_differ", rows+"合计,,,3000,3000\n", "blank_balance=paid")
			s.refusal("balance_blank", ledger+"A,甲,2024-05-01,1000,400,600\nB,甲,2024-05-01,2000,,\n合计,,,3000,400,600\n")
			s.load(rows+c.total, c.answer)
			require.Equal(t, c.want, s.open("2024-06-01", "B"))
		})
	}
}

func TestASnapshotListsWhatTheBooksSayOtherwise(t *testing.T) {
	s := newFixture(t)
	const file = "number,customer,amount,due_date,balance\nA,Acme,100,2024-05-01,100\nB,Acme,100,2024-05-01,100\nC,Acme,100,2024-05-01,100\n"
	s.load(file)
	stored := s.stored("A", "B")
	_, err := s.books.Settle(t.Context(), s.shop, stored[0].ID, books.Settlement{Date: "2024-05-20"})
	require.NoError(t, err)
	_, err = s.books.Pay(t.Context(), s.shop, stored[1].ID, books.NewPayment{Amount: "30", Date: "2024-05-20"})
	require.NoError(t, err)

	require.Zero(t, s.try(file, "mode=snapshot", "as_of=2024-05-19").Progress.Disagreements, "both came after its date")
	job := s.try(file, "mode=snapshot")
	require.Equal(t, []string{
		"A: the file has 100.00 CNY open, but it was settled by hand on 2024-05-20, and stays so",
		"B: the file has 100.00 CNY open, but the payments that are recorded leave 70.00",
	}, xslices.Map(job.Progress.DisagreementList, func(d store.Disagreement) string { return d.Number + ": " + d.Note.English }))
	require.Equal(t, "0.00 70.00 100.00", s.open("2024-06-01", "A", "B", "C"))
}

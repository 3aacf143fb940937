package imports

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

const (
	plain    = "number,customer,amount,due_date\n"
	withPaid = "number,customer,amount,due_date,paid,open_amount,paid_date\n"
)

func TestTheSameFileAgainAndBlankCellsChangeNothing(t *testing.T) {
	s := newFixture(t)
	const header = "number,customer,amount,paid,due_date,owner,disputed,currency\n"
	const file = header + "A,Acme,\"1,000.00\",400,2024-05-01,m1,是,美元\nB,Acme,0.80,0.80,2024-05-01,,,\nC,Bolt,50,,2024-05-14,,,\nC,Bolt,70,,2024-05-30,,,\n"
	require.Equal(t, "4 created", s.load(file))
	require.Equal(t, []string{"A Acme USD 600.00 2024-05-01 m1", "B Acme CNY 0.00 2024-05-01", "C 1 Bolt CNY 50.00 2024-05-14", "C 2 Bolt CNY 70.00 2024-05-30"},
		s.lines("A", "B", "C"))
	before := s.stored("A", "B", "C")
	require.True(t, before[0].Disputed)
	require.Equal(t, "4 updated", s.load(file))
	require.Equal(t, "2 updated", s.load(header+"C,Bolt,,,2024-05-14,,,\nA,,,,2024-05-01,,,\n"))
	require.Equal(t, "1 updated", s.load(header+"A,,,,,,,\n"))
	require.Equal(t, before, s.stored("A", "B", "C"))

	s.load(header + "A,,,,,,否,\nB,Acme,0.80,,,,,\n")
	after := s.stored("A", "B")
	require.Greater(t, after[0].Revision, before[0].Revision)
	require.Equal(t, before[1], after[1])
}

func TestPaidIsARunningTotal(t *testing.T) {
	s := newFixture(t)
	paid := func(total, date string) { s.load(withPaid+"A,Acme,1000,2024-05-01,"+total+",,\n", "as_of="+date) }
	history := func() (open []string) {
		for _, date := range []string{"2024-05-09", "2024-05-10", "2024-05-15", "2024-05-20", "2024-05-25"} {
			open = append(open, strings.TrimSuffix(s.open(date, "A"), ".00"))
		}
		return open
	}
	paid("300", "2024-05-10")
	paid("500", "2024-05-20")
	require.Equal(t, []string{"1000", "700", "700", "500", "500"}, history())
	paid("400", "2024-05-15")
	require.Equal(t, []string{"1000", "700", "600", "500", "500"}, history(), "an older file leaves the later one true")

	_, err := s.books.Pay(t.Context(), s.shop, s.stored("A")[0].ID, books.NewPayment{Amount: "200", Date: "2024-05-22"})
	require.NoError(t, err)
	paid("500", "2024-05-20")
	paid("700", "2024-05-25")
	require.Equal(t, []string{"1000", "700", "600", "500", "300"}, history(), "what was entered is not counted twice")
	paid("0", "2024-05-25")
	require.Equal(t, []string{"1000", "700", "600", "500", "800"}, history(), "a file takes back only what files gave")
}

func TestWhatIsOpenAndWhenItWasPaid(t *testing.T) {
	s := newFixture(t)
	job := s.try(withPaid + "A,Acme,1000,2024-05-01,400,500,\nB,Acme,100,2024-05-01,40,,2024-05-20\nC,Acme,100,2024-05-01,100,,2024-05-20\n" +
		"D,Acme,100,2024-05-01,,-,\nE,Acme,100,2024-05-01,,101,\nF,Acme,-100,,30,,\n")
	require.Equal(t, []string{"6 more_open_than_owed open_amount"}, s.rejected(job))
	require.Equal(t, "500.00 60.00 100.00 0.00 -70.00", s.open("2024-05-19", "A", "B", "C", "D", "F"))
	require.Equal(t, "500.00 0.00 0.00", s.open("2024-05-20", "A", "B", "C"))

	const onlyOpen = "number,customer,balance,due_date\n"
	s.load(onlyOpen+"G,Acme,90,2024-05-01\n", "as_of=2024-05-10")
	s.load(onlyOpen+"G,Acme,20,2024-05-01\n", "as_of=2024-05-20")
	require.Equal(t, []string{"90.00", "20.00"}, []string{s.open("2024-05-19", "G"), s.open("2024-05-20", "G")})
}

func TestRowsWithNoInstalmentFindTheirs(t *testing.T) {
	s := newFixture(t)
	s.load(plain + "C,Bolt,50,2024-05-14\nC,Bolt,70,2024-05-30\nC,Bolt,90,2024-06-30\n")
	require.Equal(t, "1 created, 3 updated", s.load(plain+"C,Bolt,5,2024-09-01\nC,Bolt,70,2024-05-30\nC,Bolt,50,2024-06-14\nC,Bolt,90,2024-07-30\n"))
	require.Equal(t, []string{"C 1 Bolt CNY 50.00 2024-06-14", "C 2 Bolt CNY 70.00 2024-05-30", "C 3 Bolt CNY 90.00 2024-07-30", "C 4 Bolt CNY 5.00 2024-09-01"},
		s.lines("C"))

	s.load(withPaid + "D,Bolt,1,2024-05-01,,,2024-05-01\nD,Bolt,2,2024-06-01,,,\n")
	s.load(plain + "D,Bolt,2,2024-07-01\n")
	require.Equal(t, []string{"D 1 Bolt CNY 0.00 2024-05-01", "D 2 Bolt CNY 2.00 2024-07-01"}, s.lines("D"), "the one that was settled has left the file")

	s.load(plain + "E,Bolt,1,2024-05-01\nE,Bolt,2,2024-06-01\n")
	require.Equal(t, "1 updated, 1 rejected", s.load(plain+"E,Bolt,oops,2024-05-01\nE,Bolt,2,2024-07-01\n"))
	require.Equal(t, []string{"E 1 Bolt CNY 1.00 2024-05-01", "E 2 Bolt CNY 2.00 2024-07-01"}, s.lines("E"))
}

func TestAFileThatBeginsToNumberInstalmentsMakesNoDuplicate(t *testing.T) {
	s := newFixture(t)
	s.load(plain + "A,Acme,100,2024-05-01\nB,Acme,70,2024-06-30\n")
	require.Equal(t, "2 created, 2 updated",
		s.load("number,instalment,customer,amount,due_date\nA,1,Acme,40,2024-05-14\nA,2,Acme,60,2024-05-30\nB,1,Acme,30,2024-05-30\nB,2,Acme,70,2024-06-30\n"))
	require.Equal(t, []string{"A 1 Acme CNY 40.00 2024-05-14", "A 2 Acme CNY 60.00 2024-05-30", "B 1 Acme CNY 30.00 2024-05-30", "B 2 Acme CNY 70.00 2024-06-30"},
		s.lines("A", "B"))
}

func TestACreditNoteUnderAnInvoicesNumberLeavesTheInvoice(t *testing.T) {
	s := newFixture(t)
	s.load(plain + "A,Acme,100,2024-05-01\n")
	require.Equal(t, "1 created", s.load(plain+"A,Acme,-30,\n"))
	require.Equal(t, "1 updated", s.load(plain+"A,Acme,-40,\n"))
	require.Equal(t, "100.00 -40.00", s.open("2024-06-01", "A"))
}

func TestRowsWithNoDueDateAreMatchedByTheirInvoiceDate(t *testing.T) {
	s := newFixture(t)
	_, err := s.books.AddDebtor(t.Context(), s.shop, books.NewDebtor{Name: "Acme", Terms: "30 days"})
	require.NoError(t, err)
	const header, later = "number,customer,amount,invoice_date\n", "A,Acme,70,2024-05-01\n"
	s.load(header + "A,Acme,50,2024-04-01\n" + later)
	require.Equal(t, "1 updated, 1 closed", s.load(header+later, "mode=snapshot", "confirm"))
	require.Equal(t, []string{"A 1 Acme CNY 0.00 2024-05-01", "A 2 Acme CNY 70.00 2024-05-31"}, s.lines("A"))
}

func TestRowsThatShareAKey(t *testing.T) {
	s := newFixture(t)
	const lines = plain + "A,Acme,100,2024-05-01\nB,Acme,7,2024-05-01\nA,Acme,250,2024-05-01\n"
	require.Equal(t, []string{"2 same_number_and_due_date", "4 same_number_and_due_date"}, s.rejected(s.try(lines)))
	require.Equal(t, "1 created, 1 updated, 1 duplicates", s.load(lines, "lines=sum"))
	require.Equal(t, []string{"2 other_line_rejected", "4 other_line_rejected", "5 invalid_amount amount"},
		s.rejected(s.try(lines+"A,Acme,1o,2024-05-01\n", "lines=sum")))
	require.Equal(t, []string{"3 lines_differ", "5 lines_differ"}, s.rejected(s.try(lines+"B,Bolt,1,2024-05-01\n", "lines=sum")))
	require.Equal(t, "350.00 7.00", s.open("2024-06-01", "A", "B"))

	require.Equal(t, "2 created, 1 duplicates", s.load("number,instalment,customer,amount,due_date\nC,1,Bolt,1,2024-05-01\nC,2,Bolt,2,2024-05-01\nC,1,,3,\n"))
	require.Equal(t, "3.00 2.00", s.open("2024-06-01", "C"))
	require.Contains(t, s.refusal("too_many_lines", plain+strings.Repeat("A,Acme,1,2024-05-01\n", maxRowsPerNumber+1), "lines=sum"), `"A"`)
}

func TestDebtorsTakeWhatTheyLackAndGiveTheirTerms(t *testing.T) {
	s := newFixture(t)
	_, err := s.books.AddPerson(t.Context(), s.shop, books.NewStaffMember{Code: "m1", Name: "张三"})
	require.NoError(t, err)
	const header = "number,customer,amount,invoice_date,due_date,terms,owner\n"
	job := s.try(header + "A,ACME,1,2024-01-10,,,\nB,Acme,1,2024-01-10,,月结30天,张三\nC,Acme,1,2024-01-10,,net 5,m9\nD,Bolt,1,2024-01-10,,,m9\n" +
		"E,Bolt,1,2024-01-10,,soon,\nF,Bolt,1,2024-01-10,2024-02-02,as agreed,\n")
	require.Equal(t, []string{"5 due_date_missing due_date", "6 invalid_terms terms"}, s.rejected(job))
	require.Equal(t, []any{1, []string{"m9"}}, []any{job.Progress.UnknownOwners, job.Progress.UnknownOwnerNames})
	require.Equal(t, []string{"A ACME CNY 1.00 2024-03-01", "B ACME CNY 1.00 2024-03-01 张三", "C ACME CNY 1.00 2024-01-15 m9", "F Bolt CNY 1.00 2024-02-02"},
		s.lines("A", "B", "C", "F"))

	before := s.stored("F")[0].Revision
	s.load(header + "G,Acme,1,2024-01-10,,60 days,m2\nH,Bolt,1,,2024-02-02,,m1\n")
	debtors, err := store.DebtorsNamed(t.Context(), s.db, s.shop.ID, []string{"acme"})
	require.NoError(t, err)
	require.Equal(t, []string{"张三", "月结30天"}, []string{debtors[0].Owner, debtors[0].Terms})
	require.Greater(t, s.stored("F")[0].Revision, before, "it has an owner now")
}

func TestABadRowIsRejectedAloneWithItsCause(t *testing.T) {
	s := newFixture(t)
	job := s.try("number,customer,amount,due_date,disputed,currency\n" + strings.Join([]string{
		"A,Acme,1,2024-05-01,,", ",Acme,1,2024-05-01,,", "1.23E+15,Acme,1,2024-05-01,,", "B,,1,2024-05-01,,", "C,Acme,,2024-05-01,,",
		"D,Acme,1.005,2024-05-01,,", "E,Acme,1,2024-02-30,,", "F,Acme,1,2024-05-01,maybe,", "G,Acme,1,2024-05-01,,XYZ",
		"H,Acme,#REF!,2024-05-01,,", "I,Acme,1,000,2024-05-01,no,CNY", "J,Acme,9999999999999,2024-05-01,,", "K,Acme,0.30000000000000004,45413,,",
	}, "\n"))
	require.Equal(t, []string{
		"3 required number", "4 number_scientific number", "5 required customer", "6 required amount", "7 invalid_amount amount", "8 invalid_date due_date",
		"9 invalid_flag disputed", "10 invalid_currency currency", "11 invalid_amount amount", "12 too_many_cells", "13 invalid_amount amount",
	}, s.rejected(job))
	require.Equal(t, []string{"A Acme CNY 1.00 2024-05-01", "K Acme CNY 0.30 2024-05-01"}, s.lines("A", "K"))
}

func TestAnAmbiguousFileIsRefusedWithTheOptionThatResolvesIt(t *testing.T) {
	s := newFixture(t)
	const file = "number,customer,amount,invoice_date,due_date\nA,Acme,1,01/02/2024,03/04/2024\n"
	require.Contains(t, s.refusal("date_order_ambiguous", file), "date_order")
	require.Contains(t, s.refusal("column_missing", "ticket,customer,amount,due_date\nA,Acme,1,2024-05-01\n"), "map=number:HEADER")
	require.Contains(t, s.refusal("column_not_found", file, "map=owner:rep"), `"rep"`)
	require.Empty(t, s.stored("A"))
	s.load(file + "B,Acme,1,13/02/2024,05/06/2024\n")
	require.Equal(t, []string{"A Acme CNY 1.00 2024-04-03"}, s.lines("A"), "one column settles the other")
	s.load(file, "date_order=mdy")
	require.Equal(t, []string{"A Acme CNY 1.00 2024-03-04"}, s.lines("A"))
}

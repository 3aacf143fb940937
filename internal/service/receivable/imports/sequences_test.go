package imports

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
)

func TestAMendedInstalmentTakesThePlaceOfNoOther(t *testing.T) {
	s := newFixture(t)
	s.load(plain + "B,Acme,5,2024-05-01\n")
	job := s.try(plain + "A,Acme,100,2024-05-01\nA,Acme,100,someday\nB,Acme,5,someday\n")
	require.Equal(t, "1 created, 1 updated", s.load(strings.ReplaceAll(s.rejectsOf(job), "someday", "2024-06-01")))
	require.Equal(t, []string{"A 1 Acme CNY 100.00 2024-05-01", "A 2 Acme CNY 100.00 2024-06-01", "B Acme CNY 5.00 2024-06-01"}, s.lines("A", "B"))
}

func TestAFileThatHasNotCaughtUpTakesNoPaymentBack(t *testing.T) {
	s := newFixture(t)
	paid := func(total string) Job { return s.try(withPaid + "A,Acme,1000,2024-05-01," + total + ",,\n") }
	paid("300")
	_, err := s.books.Pay(t.Context(), s.shop, s.stored("A")[0].ID, books.NewPayment{Amount: "700", Date: "2024-05-30"})
	require.NoError(t, err)
	require.Equal(t, 1, paid("300").Progress.Disagreements)
	require.Equal(t, "0.00", s.open("2024-06-01", "A"))
	require.Zero(t, paid("1000").Progress.Disagreements)

	s.load(plain + "A,Acme,1000,2024-05-15\n")
	require.Equal(t, []string{"A Acme CNY 0.00 2024-05-15"}, s.lines("A"), "two weeks later is no further instalment")
}

func TestAnExportOfTheBooksInventsNoPayment(t *testing.T) {
	s := newFixture(t)
	s.load(plain + "A,Acme,1000,2024-05-01\n")
	_, err := s.books.Settle(t.Context(), s.shop, s.stored("A")[0].ID, books.Settlement{Date: "2024-05-20"})
	require.NoError(t, err)
	before := s.stored("A")
	s.load("number,customer,amount,paid,open_amount,due_date,paid_date,state\nA,Acme,1000,0,0,2024-05-01,2024-05-20,settled\n")
	require.Equal(t, before, s.stored("A"))
}

func TestAnOlderFileLeavesALaterAmount(t *testing.T) {
	s := newFixture(t)
	s.load(withPaid+"A,Acme,800,2024-05-01,800,,\n", "as_of=2024-05-30")
	s.load(withPaid+"A,Acme,1000,2024-05-01,0,,\n", "as_of=2024-05-10")
	require.Equal(t, "0.00", s.open("2024-06-01", "A"))
}

func TestARowThatIsAnotherInvoiceThanTheStoredOneIsRejected(t *testing.T) {
	s := newFixture(t)
	s.load(plain + "A,甲,1000,2024-05-01\nB,甲,$1000,2024-05-01\nC,甲,5,2024-05-01\n")
	job := s.try(plain + "A,乙,700,2024-06-01\nB,同上,￥7100,2024-05-01\nC,同上,5,2024-05-01\n")
	require.Equal(t, []string{"2 number_taken number", "3 currencies_differ currency"}, s.rejected(job))
	require.Equal(t, []string{"C 乙 CNY 5.00 2024-05-01"}, s.lines("C"))
}

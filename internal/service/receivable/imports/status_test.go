package imports

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

func TestPaidVoidAndDraftRowsAreNotOwed(t *testing.T) {
	for name, file := range map[string]string{
		"one status":    "Status\nA,Acme,100,2024-05-01,Overdue by 31 days\nB,Acme,100,2024-05-01,PAID\nC,Acme,100,2024-05-01,Voided\n,,,,Draft\n",
		"Odoo's two":    "Status,Payment Status\nA,Acme,100,2024-05-01,Posted,Not Paid\nB,Acme,100,2024-05-01,Posted,In Payment\nC,Acme,100,2024-05-01,Cancelled,Not Paid\n/,Acme,5,2024-05-01,Draft,not_paid\n",
		"Kingdee's":     "单据状态,核销状态,作废状态\nA,Acme,100,2024-05-01,已审核,未核销,未作废\nB,Acme,100,2024-05-01,已审核,完全核销,否\nC,Acme,100,2024-05-01,已审核,未核销,是\nD,Acme,5,,暂存,,\n",
		"yes and no":    "是否结清,是否作废\nA,Acme,100,2024-05-01,否,\nB,Acme,100,2024-05-01,√,否\nC,Acme,100,2024-05-01,,是\n",
		"a Paid column": "Paid,Void\nA,Acme,100,2024-05-01,No,FALSE\nB,Acme,100,2024-05-01,Yes,FALSE\nC,Acme,100,2024-05-01,No,TRUE\n",
	} {
		t.Run(name, func(t *testing.T) {
			s := newFixture(t)
			require.Regexp(t, `^2 created(, 1 skipped)?, [12] not_owed$`, s.load("number,customer,amount,due_date,"+file))
			require.Equal(t, "100.00 0.00", s.open("2024-06-01", "A", "B", "C", "D"))
		})
	}
}

func TestAStatusThatChangesClosesAndReopens(t *testing.T) {
	s := newFixture(t)
	open := func(status, date string) string {
		s.load("number,customer,amount,due_date,status\nA,Acme,100,2024-05-01,"+status+"\n", "as_of="+date)
		return s.open(date, "A")
	}
	require.Equal(t, []string{"100.00", "0.00", "0.00", "100.00", "0.00", "100.00"}, []string{
		open("Sent", "2024-05-02"), open("Paid", "2024-05-03"), open("Posted", "2024-05-04"), open("Overdue", "2024-05-05"),
		open("Void", "2024-05-06"), open("Posted", "2024-05-07"),
	})
}

func TestANumberThatWasIssuedAgainIsOwedOnce(t *testing.T) {
	s := newFixture(t)
	const file = "number,customer,amount,due_date,status\nA,Acme,100,2024-05-01,作废\nA,Acme,90,2024-05-01,正常\n"
	require.Equal(t, "1 created, 1 not_owed", s.load(file))
	require.Equal(t, "1 updated, 1 not_owed", s.load(file))
	require.Equal(t, []string{"A Acme CNY 90.00 2024-05-01"}, s.lines("A"))
}

func TestAnUnknownStatusIsAskedAbout(t *testing.T) {
	s := newFixture(t)
	const file = "number,customer,amount,due_date,状态\nA,Acme,100,2024-05-01,已完成\nB,Acme,100,2024-05-01,部分收款\nC,Acme,100,2024-05-01,未收款\nD,Acme,1,2024-05-01,已完成\n"
	asked := s.try(file)
	require.ErrorIs(t, asked.Failure, errStatusUnclear)
	require.Equal(t, []store.ImportStatus{
		{Column: "状态", Value: "已完成", Rows: 2}, {Column: "状态", Value: "部分收款", Rows: 1}, {Column: "状态", Value: "未收款", Meaning: "open", Rows: 1},
	}, asked.Layout.Statuses)
	require.Empty(t, s.stored("C"))
	s.load(file, "status=paid:已完成", "status=open:部分收款")
	require.Equal(t, "0.00 100.00 100.00", s.open("2024-06-01", "A", "B", "C"))
}

func TestAStatusThatItsRowContradictsIsRejected(t *testing.T) {
	s := newFixture(t)
	job := s.try("number,customer,amount,due_date,status,balance,paid_date\nA,Acme,100,2024-05-01,Paid,60,\nB,Acme,100,2024-05-01,Overdue,100,2024-05-02\n" +
		"C,Acme,100,2024-05-01,Paid,0,2024-06-02\n")
	require.Equal(t, []string{"2 paid_with_balance status", "3 paid_with_balance status", "4 future_date paid_date"}, s.rejected(job))
}

func TestLinesOfWhichOneIsPaidAreAddedUp(t *testing.T) {
	s := newFixture(t)
	s.load("number,customer,amount,due_date,status\nA,Acme,100,2024-05-01,Paid\nA,Acme,30,2024-05-01,Open\nA,Acme,7,2024-05-01,Void\nA,Acme,5,2024-05-01,Sent\n", "lines=sum")
	require.Equal(t, "35.00", s.open("2024-06-01", "A"))
}

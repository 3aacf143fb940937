package imports

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

func (s fixture) rejectsOf(job Job) string {
	write, err := s.Importer(job.Kind).Rejects(s.t.Context(), s.shop.ID, job.ID, problem.English)
	require.NoError(s.t, err)
	var rejects strings.Builder
	require.NoError(s.t, write(&rejects))
	return rejects.String()
}

func TestEachQuestionIsAskedOnce(t *testing.T) {
	s := newFixture(t)
	const header = "单号,客户,应收金额,到期日,尾款,状态,Stage\n"
	const first = header + "A,甲,1000,01/02/2024,600,进行中,Won\nB,甲,500,01/02/2024,,,Won\n"
	answers := []string{"map=open_amount:尾款", "ignore=Stage", "status=open:进行中", "blank_balance=paid", "date_order=dmy"}
	s.load(first, append(answers, "dry_run")...)
	s.refusal("column_unclear", first)
	earlier := s.try(first, append(answers, "mode=snapshot", "confirm", "book=other")...)

	const second = header + "C,甲,90,03/04/2024,70,进行中,Lost\nD,甲,50,03/04/2024,,,Won\n"
	job := s.try(second)
	require.Nil(t, job.Failure)
	require.Equal(t, []string{"C 甲 CNY 70.00 2024-04-03", "D 甲 CNY 0.00 2024-04-03"}, s.lines("C", "D"))
	require.Equal(t, importing.Remembered{
		Import: earlier.ID, Columns: []string{"Stage", "尾款"}, Options: map[string]string{"status": "open:进行中", "blank_balance": "paid", "date_order": "dmy"},
	}, job.Layout.Remembered)
	require.False(t, job.Options.Snapshot || job.Options.Confirm)

	s.load(header+"C,甲,90,04/13/2024,20,进行中,Lost\n", "map=paid:尾款")
	require.Equal(t, []string{"C 甲 CNY 70.00 2024-04-13"}, s.lines("C"), "the options and the file's own dates win")
	s.refusal("column_unclear", second, "forget")
	s.shop = newShop()
	s.refusal("column_unclear", second)
}

func TestMendedRejectsAreReadAsTheirImportWasAndCloseNothing(t *testing.T) {
	s := newFixture(t)
	job := s.try("单位：万元,,,,,\nTicket,客户,应收金额,到期日,Deposit,已收\nA,甲,1,13/02/2024,0.5,0\nB,甲,oops,01/02/2024,0.5,0.1\n",
		"map=number:Ticket", "ignore=Deposit", "book=east", "mode=snapshot", "as_of=2024-05-10", "confirm")
	mended := s.try(strings.ReplaceAll(s.rejectsOf(job), "oops", "2"), "mode=snapshot", "confirm")
	require.Nil(t, mended.Failure)
	require.Equal(t, "1 created", counted(mended.Progress))
	require.Equal(t, []any{"east", "2024-05-10", false}, []any{mended.Book, mended.Options.AsOf.String(), mended.Options.Snapshot})
	require.Equal(t, []string{"CNY 19000 1000 0"}, reportedTotals(mended))
}

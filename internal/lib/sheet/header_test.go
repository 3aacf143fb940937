package sheet_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

func TestAListsHeaderMayTakeTwoRows(t *testing.T) {
	marks := landmarks
	marks.IsHeader = func(cell string) bool { return slices.Contains([]string{"name", "phone"}, cell) }
	const data = "Ann,13800138000,a,b"
	for _, c := range []struct {
		top, merges []string
		want        string
	}{
		{[]string{"name,contact,,city", ",phone,mail,"}, []string{"A1:A2", "B1:C1", "D1:D2"}, "name,contact phone,contact mail,city"},
		{[]string{"May list", "name,phone,points,", ",,month,total"}, []string{"A2:A3", "B2:B3", "C2:D2"}, "name,phone,points month,points total"},
		{[]string{"name,phone,referrer,", ",,name,time (h:mm)"}, []string{"A1:A2", "B1:B2", "C1:D1"}, "name,phone,referrer name,referrer time (h:mm)"},
		{[]string{"who,,what,", "name,phone,city,level"}, []string{"A1:B1", "C1:D1"}, "name,phone,city,level"},
		{[]string{"store,East,,,,draft", "name,phone,city,level"}, nil, "name,phone,city,level"},
		{[]string{"name:,May,date:,today", "name,phone,Q1: age,note："}, nil, "name,phone,Q1: age,note："},
	} {
		lines := slices.Concat(c.top, []string{data}, c.top[len(c.top)-1:])
		for _, content := range [][]byte{[]byte(strings.Join(lines, "\n")), zipped(t, bookParts(rowsOf(lines[:len(lines)-1]...), mergesOf(c.merges...), ""))} {
			table := openTable(t, content, sheet.Options{}, marks)
			var names []string
			for column := range table.Headers {
				names = append(names, table.Name(column))
				require.Regexp(t, "^(contact |points |referrer )?"+regexp.QuoteMeta(table.OwnName(column))+"$", table.Name(column))
				require.NotRegexp(t, "^(contact|points|referrer) ", table.OwnName(column))
			}
			require.Equal(t, c.want, strings.Join(names, ","))
			require.Equal(t, []string{data}, linesOf(t, table))
		}
	}
}

func TestARowThatLacksItsKeyIsNoPartOfTheHeader(t *testing.T) {
	marks := landmarks
	marks.IsHeader = func(cell string) bool { return cell == "name" || cell == "phone" }
	table := openTable(t, []byte("phone,name,city,\n,Bob,Leeds,new\n13800138000,Ann,York,old\n"), sheet.Options{}, marks)
	require.Equal(t, []string{"phone", "name", "city", ""}, table.Headers)
	require.Len(t, linesOf(t, table), 2)
}

func TestAReportsHeaderIsJoinedByItsMergedCells(t *testing.T) {
	marks := landmarks
	marks.Report = true
	content := zipped(t, bookParts(rowsOf("phone,amount", ",unit: yuan", "13800138000,5"), mergesOf("A1:A2"), ""))
	table := openTable(t, content, sheet.Options{}, marks)
	require.Equal(t, []string{"phone", "amount\nunit: yuan"}, table.Headers)
	require.Equal(t, []string{"13800138000,5"}, linesOf(t, table))
}

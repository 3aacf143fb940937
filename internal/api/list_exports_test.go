package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestDebtorsAndTheAuditLogExportTheirMatches(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.Create("/receivables", object{"number": "A1", "customer": "甲公司", "amount": "10.50", "due_date": "2020-01-01"})
	shop.Create("/debtors", object{"name": "乙公司", "do_not_chase": true})
	file := func(path string) string { return string(shop.Try("GET "+path, nil).Raw) }

	require.Contains(t, file("/debtors/export?language=zh"), "乙公司,,,,是,,")
	matched := file("/debtors/export?q=甲")
	require.Contains(t, matched, "甲公司,,,,false,CNY,10.5")
	require.NotContains(t, matched, "乙公司")

	logged := file("/audit/export?action=export-debtors&language=zh")
	require.Equal(t, 2, strings.Count(logged, "导出欠款客户"))
	require.Equal(t, 3, strings.Count(logged, "\n"))
	for _, path := range []string{"/debtors/export", "/audit/export", "/archive/messages/export"} {
		require.Equal(t, http.StatusUnprocessableEntity, shop.Try("GET "+path+"?misspelt=1", nil).Status)
		shop.Member(access.Viewer).Refused(http.StatusForbidden, "forbidden", "GET "+path, nil)
	}
}

func TestTheDefaultBookIsExportedInWordsAndImportsAgain(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.Create("/receivables", object{"number": "A1", "customer": "甲公司", "amount": "10.50", "due_date": "2020-01-01"})
	before, file := shop.Items("/receivables"), shop.Try("GET /receivables/export?language=zh", nil).Raw
	require.Contains(t, string(file), "（默认）")
	require.EqualValues(t, 0, shop.Call("POST /imports?kind=receivables&wait=true", file)["rejected"])
	after := shop.Items("/receivables")
	require.Len(t, after, 1)
	require.Equal(t, before[0]["id"], after[0]["id"])
}

func TestTheBlacklistsMatchesAreExportedAndImportAgain(t *testing.T) {
	f := apptest.NewFixture(t, 0)
	f.Call("POST /blacklist", object{"phone": "13800131111", "reason": "投诉"})
	f.Call("POST /blacklist", object{"phone": "13800132222"})
	file := f.Try("GET /blacklist/export?language=zh&last_digits=1111", nil).Raw
	require.Contains(t, string(file), "投诉,仅营销短信,商户添加,")

	other := f.Node.Shop()
	other.Call("POST /blacklist/import", file)
	entries := other.Items("/blacklist")
	require.Len(t, entries, 1)
	require.Subset(t, entries[0], object{"phone": "+8613800131111", "reason": "投诉"})
}

func TestReceivablesAreExported(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.Call("POST "+shop.AddInvoice("007", object{"customer": "=1+1"})+"/payments", object{"amount": "400", "date": "2024-05-02"})
	shop.AddInvoice("later", object{"due_date": "2024-06-01"})
	lines := strings.Split(strings.TrimSpace(string(shop.Try("GET /receivables/export?overdue=true&as_of=2024-05-11", nil).Raw)), "\n")
	require.Len(t, lines, 2)
	require.Contains(t, lines[1], ",CNY,1000.00,400.00,600.00,,2024-05-01,,false,default,,open,10")
	require.NotContains(t, lines[1], ",=1+1")
	require.Equal(t, "PK", string(shop.Try("GET /receivables/export?format=xlsx", nil).Raw[:2]))
	require.Equal(t, http.StatusUnprocessableEntity, shop.Try("GET /receivables/export?late=true", nil).Status)
	shop.Member(access.Viewer).Refused(http.StatusForbidden, "forbidden", "GET /receivables/export", nil)
}

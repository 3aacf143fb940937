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

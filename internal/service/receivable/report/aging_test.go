package report_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

func TestAgingKeepsCurrenciesAndCreditNotesApart(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	aging := func(query string) object { return shop.Call("GET /receivables/aging?"+query, nil) }
	buckets := func(query string) []string {
		return apptest.Rows(aging(query)["buckets"].([]any), "currency", "name", "count", "amount")
	}
	require.Equal(t, []string{"CNY current 0 0.00", "CNY 1-30 0 0.00", "CNY 31-60 0 0.00", "CNY 61-90 0 0.00", "CNY 91+ 0 0.00"}, buckets(""))
	for _, late := range []int{-1, 0, 1, 30, 31, 60, 61, 90, 91} {
		due := time.Date(2024, 6, 1-late, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		shop.AddInvoice(due, object{"amount": "100", "due_date": due})
	}
	part := shop.AddInvoice("part", object{"due_date": "2024-01-01"})
	shop.Call("POST "+part+"/payments", object{"amount": "400", "date": "2024-06-01"})
	shop.Call("POST "+part+"/payments", object{"amount": "600", "date": "2024-06-02"})
	shop.AddInvoice("not yet", object{"invoice_date": "2024-06-02"})
	shop.AddInvoice("credit", object{"amount": "-250.50"})
	shop.AddInvoice("yen", object{"currency": "JPY", "book": "export"})
	shop.AddInvoice("dollars", object{"currency": "AUD", "amount": "-1", "book": "export"})

	all := buckets("as_of=2024-06-01")
	require.Equal(t, []string{"CNY current 2 200.00", "CNY 1-30 2 200.00", "CNY 31-60 2 200.00", "CNY 61-90 2 200.00", "CNY 91+ 2 700.00"}, all[:5])
	require.Contains(t, all, "JPY 31-60 1 1000")
	require.Equal(t, all[5:], buckets("as_of=2024-06-01&book=export"))
	require.Equal(t, []string{"CNY 1500.00 1300.00 152 -250.50 1249.50", "AUD 0.00 0.00 0 -1.00 -1.00", "JPY 1000 1000 31 0 1000"},
		apptest.Rows(aging("as_of=2024-06-01")["totals"].([]any), "currency", "amount", "overdue_amount", "days_overdue", "credit_amount", "net_amount"))
	shop.Refused(http.StatusUnprocessableEntity, "invalid_date", "GET /receivables/aging?as_of=2024-13-01", nil)
}

func TestBalancesAreRankedByOwnerAndByCustomer(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.Create("/staff", object{"code": "s1", "name": "First"})
	shop.Create("/staff", object{"code": "s2", "name": "Second"})
	bolt := shop.Create("/debtors", object{"name": "Bolt", "owner": "s2"})
	shop.AddInvoice("a", object{"amount": "100", "owner": "first"})
	shop.AddInvoice("b", object{"amount": "250", "owner": "S1"})
	shop.AddInvoice("c", object{"amount": "400", "customer": "Bolt", "owner": "gone"})
	shop.AddInvoice("d", object{"amount": "-75", "customer": "Bolt"})
	shop.AddInvoice("e", object{"amount": "340", "customer": "Core"})
	shop.AddInvoice("f", object{"amount": "9000", "customer": "Core", "currency": "AUD"})

	require.Equal(t, []string{"s1 false CNY 350.00", "<nil> true CNY 340.00", "s2 false CNY 325.00", "<nil> true AUD 9000.00"},
		apptest.Rows(shop.ItemsOneByOne("/receivables/by-owner?book="), "code", "unassigned", "currency", "net_amount"))
	require.Equal(t, []string{"Acme 2 350.00 0.00 350.00", "Core 1 340.00 0.00 340.00", "Bolt 1 400.00 -75.00 325.00"},
		apptest.Rows(shop.ItemsOneByOne("/receivables/by-customer?currency=cny"), "customer", "count", "amount", "credit_amount", "net_amount"))
	require.Equal(t, []string{"400.00 -75.00 325.00"},
		apptest.Rows(shop.Call("GET /debtors/"+bolt, nil)["balances"].([]any), "overdue_amount", "credit_amount", "net_amount"))
}

func TestDSOComparesWhatIsOpenWithWhatWasInvoiced(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	january := shop.AddInvoice("january", object{"invoice_date": "2024-01-02"})
	shop.Call("POST "+january+"/payments", object{"amount": "400", "date": "2024-02-10"})
	shop.Call("POST "+january+"/payments", object{"amount": "600", "date": "2024-04-05"})
	shop.AddInvoice("march", object{"invoice_date": "2024-03-15", "amount": "2100"})
	shop.AddInvoice("credit", object{"invoice_date": "2024-03-20", "amount": "-100"})
	shop.AddInvoice("undated", nil)
	shop.AddInvoice("dollars", object{"invoice_date": "2020-01-01", "currency": "USD"})

	figures := shop.Call("GET /receivables/dso?as_of=2024-04-10", nil)["currencies"].([]any)
	require.Equal(t, []string{"CNY 90 1", "USD <nil> 0"}, apptest.Rows(figures, "currency", "days", "undated"))
	trend := apptest.Rows(figures[0].(object)["trend"].([]any), "date", "open_amount", "invoiced_amount", "days")
	require.Equal(t, []string{
		"2023-12-31 0.00 0.00 <nil>", "2024-01-31 1000.00 1000.00 90", "2024-02-29 600.00 1000.00 54", "2024-03-31 2600.00 3000.00 78",
		"2024-04-10 2000.00 2000.00 90",
	}, trend[7:])
	require.Subset(t, shop.Call("GET /receivables/dso?as_of=2024-03-31&period_days=31", nil)["currencies"].([]any)[0], object{"days": 40.3})
}

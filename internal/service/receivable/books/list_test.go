package books_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestOnlyTheInstalmentThatIsDueIsOverdue(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.AddInvoice("C", object{"instalment": "1", "amount": "50", "due_date": "2024-05-14"})
	shop.AddInvoice("C", object{"instalment": "2", "amount": "50", "due_date": "2024-05-30"})
	require.Equal(t, []string{"1 50.00 1"}, apptest.Rows(shop.Items("/receivables?overdue=true&as_of=2024-05-15"), "instalment", "open_amount", "days_overdue"))
	require.Empty(t, shop.Items("/receivables?overdue=true&as_of=2024-05-14"))
	require.Len(t, shop.Items("/receivables?number=C"), 2)
}

func TestReceivablesAreFilteredAndPaged(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.Create("/staff", object{"code": "S1", "name": "销售一部"})
	shop.Create("/staff", object{"code": "s2", "name": "Équipe"})
	bolt := shop.Create("/debtors", object{"name": "Bolt", "owner": "销售一部"})
	shop.AddInvoice("a", object{"owner": "s1", "due_date": "2024-05-03"})
	shop.AddInvoice("b", object{"customer": "Bolt", "owner": "ÉQUIPE", "disputed": true})
	shop.AddInvoice("c", object{"customer": "Bolt", "owner": "unknown"})
	shop.AddInvoice("d", object{"due_date": "2024-07-01", "book": "east"})
	shop.AddInvoice("e", object{"amount": "-5", "due_date": "2024-04-01"})
	shop.Call("POST "+shop.AddInvoice("f", nil)+"/settle", object{"date": "2024-06-01"})
	shop.Call("POST "+shop.AddInvoice("g", nil)+"/settle", object{"date": "2024-05-20"})
	shop.Call("POST "+shop.AddInvoice("h", object{"due_date": "2024-05-09"})+"/settle", object{"date": "2024-06-02"})
	shop.AddInvoice("100%", object{"invoice_date": "2024-06-02", "owner": "s2"})
	for query, want := range map[string]string{
		"": "100% h g f e d c b a", "state=open": "h e b c a d", "overdue=true": "h b c a", "state=settled": "f g", "state=not_invoiced": "100%",
		"disputed=true": "b", "book=east": "d", "number=d": "d", "q=BOL": "c b", "q=%25": "100%", "debtor_id=" + bolt: "c b",
		"state=open&debtor_id=" + bolt: "b c", "owner=s1": "c a", "owner=s2": "100% b", "unassigned=true&state=open": "h e d",
		"state=settled&overdue=true": "",
	} {
		assert.Equal(t, want, strings.Join(apptest.Rows(shop.ItemsOneByOne("/receivables?as_of=2024-06-01&"+query), "number"), " "), query)
	}
	require.Equal(t, []string{"Acme", "Bolt"}, apptest.Rows(shop.ItemsOneByOne("/debtors?q="), "name"))
	require.Equal(t, []string{"Bolt S1"}, apptest.Rows(shop.Items("/debtors?q=OL"), "name", "assignee_code"))
}

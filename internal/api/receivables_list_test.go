package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

// oneByOne reads a list in pages of one item.
func oneByOne(shop *apptest.Shop, path string) (items []any) {
	for cursor, more := "", true; more; {
		listed := shop.Call("GET "+path+"&limit=1&cursor="+cursor, nil)
		items = append(items, listed["items"].([]any)...)
		cursor, more = listed["next_cursor"].(string)
	}
	return items
}

func TestOnlyTheInstalmentThatIsDueIsOverdue(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	invoice(shop, "C", object{"instalment": "1", "amount": "50", "due_date": "2024-05-14"})
	invoice(shop, "C", object{"instalment": "2", "amount": "50", "due_date": "2024-05-30"})
	require.Equal(t, []string{"1 50.00 1"}, rowsAs(shop.Items("/receivables?overdue=true&as_of=2024-05-15"), "instalment", "open_amount", "days_overdue"))
	require.Empty(t, shop.Items("/receivables?overdue=true&as_of=2024-05-14"))
	require.Len(t, shop.Items("/receivables?number=C"), 2)
}

func TestReceivablesAreFilteredAndPaged(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.Create("/staff", object{"code": "S1", "name": "销售一部"})
	shop.Create("/staff", object{"code": "s2", "name": "Équipe"})
	bolt := shop.Create("/debtors", object{"name": "Bolt", "owner": "销售一部"})
	invoice(shop, "a", object{"owner": "s1", "due_date": "2024-05-03"})
	invoice(shop, "b", object{"customer": "Bolt", "owner": "ÉQUIPE", "disputed": true})
	invoice(shop, "c", object{"customer": "Bolt", "owner": "unknown"})
	invoice(shop, "d", object{"due_date": "2024-07-01", "book": "east"})
	invoice(shop, "e", object{"amount": "-5", "due_date": "2024-04-01"})
	shop.Call("POST "+invoice(shop, "f", nil)+"/settle", object{"date": "2024-06-01"})
	shop.Call("POST "+invoice(shop, "g", nil)+"/settle", object{"date": "2024-05-20"})
	shop.Call("POST "+invoice(shop, "h", object{"due_date": "2024-05-09"})+"/settle", object{"date": "2024-06-02"})
	invoice(shop, "100%", object{"invoice_date": "2024-06-02", "owner": "s2"})
	for query, want := range map[string]string{
		"": "100% h g f e d c b a", "state=open": "h e b c a d", "overdue=true": "h b c a", "state=settled": "f g", "state=not_invoiced": "100%",
		"disputed=true": "b", "book=east": "d", "number=d": "d", "q=BOL": "c b", "q=%25": "100%", "debtor_id=" + bolt: "c b",
		"state=open&debtor_id=" + bolt: "b c", "owner=s1": "c a", "owner=s2": "100% b", "unassigned=true&state=open": "h e d",
		"state=settled&overdue=true": "",
	} {
		assert.Equal(t, want, strings.Join(rowsAs(oneByOne(shop, "/receivables?as_of=2024-06-01&"+query), "number"), " "), query)
	}
	require.Equal(t, []string{"Acme", "Bolt"}, rowsAs(oneByOne(shop, "/debtors?q="), "name"))
	require.Equal(t, []string{"Bolt S1"}, rowsAs(shop.Items("/debtors?q=OL"), "name", "assignee_code"))
}

func TestReceivablesAreExported(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.Call("POST "+invoice(shop, "007", object{"customer": "=1+1"})+"/payments", object{"amount": "400", "date": "2024-05-02"})
	invoice(shop, "later", object{"due_date": "2024-06-01"})
	lines := strings.Split(strings.TrimSpace(string(shop.Try("GET /receivables/export?overdue=true&as_of=2024-05-11", nil).Raw)), "\n")
	require.Len(t, lines, 2)
	require.Contains(t, lines[1], ",CNY,1000.00,400.00,600.00,,2024-05-01,,false,default,,open,10")
	require.NotContains(t, lines[1], ",=1+1")
	require.Equal(t, "PK", string(shop.Try("GET /receivables/export?format=xlsx", nil).Raw[:2]))
	require.Equal(t, http.StatusUnprocessableEntity, shop.Try("GET /receivables/export?late=true", nil).Status)
	shop.Member(access.Viewer).Refused(http.StatusForbidden, "forbidden", "GET /receivables/export", nil)
}

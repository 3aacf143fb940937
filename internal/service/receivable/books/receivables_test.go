package books_test

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

func TestPaymentsCountFromTheirDates(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	path := shop.AddInvoice("A", object{"invoice_date": "2024-04-01"})
	shop.Call("POST "+path+"/payments", object{"amount": "600", "date": "2024-06-10"})
	first := shop.Create(path+"/payments", object{"amount": "400", "date": "2024-05-10"})
	for date, want := range map[string]string{
		"2024-03-31": "not_invoiced 0.00 0", "2024-04-01": "open 1000.00 0", "2024-05-01": "open 1000.00 0", "2024-05-02": "open 1000.00 1",
		"2024-05-10": "open 600.00 9", "2024-06-09": "open 600.00 39", "2024-06-10": "settled 0.00 0",
	} {
		got := shop.Call("GET "+path+"?as_of="+date, nil)
		assert.Equal(t, []string{want}, apptest.Rows([]object{got}, "state", "open_amount", "days_overdue"), date)
		assert.Equal(t, []object{got}, shop.Items(fmt.Sprintf("/receivables?as_of=%s&state=%s", date, got["state"])), date)
	}
	require.Equal(t, []string{"2024-05-10 400.00", "2024-06-10 600.00"}, apptest.Rows(shop.Items(path+"/payments"), "date", "amount"))
	shop.Refused(http.StatusConflict, "paid_in_full", "POST "+path+"/reopen", nil)
	require.Subset(t, shop.Call("DELETE "+path+"/payments/"+first, nil)["receivable"], object{"state": "open", "open_amount": "400.00"})
	shop.Refused(http.StatusNotFound, "not_found", "DELETE "+path+"/payments/"+first, nil)

	cents := shop.AddInvoice("B", object{"amount": "0.80"})
	shop.Call("POST "+cents+"/payments", object{"amount": "0.70"})
	require.Subset(t, shop.Call("POST "+cents+"/payments", object{"amount": "0.10"})["receivable"], object{"state": "settled", "paid": "0.80"})
}

func TestAPaymentIsRecordedOnceAndNeverTooMuch(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	path := shop.AddInvoice("A", nil)
	pay := "POST " + path + "/payments"
	var retries sync.WaitGroup
	for range 5 {
		retries.Go(func() {
			assert.Equal(t, http.StatusCreated, shop.Try(pay, object{"amount": "400", "reference": "bank-1"}).Status)
		})
	}
	retries.Wait()
	require.Len(t, shop.Items(path+"/payments"), 1)
	shop.Refused(http.StatusConflict, "reference_reused", pay, object{"amount": "401", "reference": "bank-1"})
	require.Contains(t, shop.Refused(http.StatusConflict, "overpayment", pay, object{"amount": "600.01"}), "600.00 CNY")
	for _, amount := range []string{"0", "-400.01", "0.001", "1e3"} {
		shop.Refused(http.StatusUnprocessableEntity, "invalid_amount", pay, object{"amount": amount})
	}
	shop.Refused(http.StatusConflict, "below_paid", "PATCH "+path, object{"amount": "399"})
	shop.Refused(http.StatusConflict, "has_payments", "PATCH "+path, object{"currency": "USD"})

	last := object{"amount": "600", "reference": "bank-2"}
	settling := shop.Call(pay, last)
	require.Equal(t, settling, shop.Call(pay, last), "a retry of the payment that settled it")

	credit := shop.AddInvoice("CN", object{"amount": "-50", "due_date": ""})
	shop.Refused(http.StatusUnprocessableEntity, "invalid_amount", "POST "+credit+"/payments", object{"amount": "50"})
	require.Contains(t, shop.Refused(http.StatusConflict, "overpayment", "POST "+credit+"/payments", object{"amount": "-50.01"}), "50.00 CNY")
	require.Subset(t, shop.Call("POST "+credit+"/payments", object{"amount": "-50"})["receivable"], object{"state": "settled", "credit_note": true})
}

func TestAMissingDueDateComesFromTheTerms(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	body := object{"number": "A", "customer": "Acme", "amount": "1", "invoice_date": "2024-01-15"}
	shop.Refused(http.StatusUnprocessableEntity, "due_date_missing", "POST /receivables", body)
	require.Empty(t, shop.Items("/debtors"), "a refusal leaves no debtor behind")
	debtor := shop.Create("/debtors", object{"name": "ACME", "terms": "月结30天"})
	require.Subset(t, shop.Call("POST /receivables", body), object{"due_date": "2024-03-01", "debtor_id": debtor, "book": "default"})
	body["number"], body["terms"] = "B", "net 10"
	require.Subset(t, shop.Call("POST /receivables", body), object{"due_date": "2024-01-25"})
}

func TestABadReceivableIsRefusedAtItsField(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	for _, c := range []struct {
		field  string
		change object
	}{
		{"number", object{"number": " "}},
		{"number", object{"number": strings.Repeat("号", 101)}},
		{"customer", object{"customer": "a\x00"}},
		{"amount", object{"amount": "1.005"}},
		{"amount", object{"amount": "1.5", "currency": "JPY"}},
		{"amount", object{"amount": "1000000000000"}},
		{"currency", object{"currency": "RMB1"}},
		{"due_date", object{"due_date": "2024-02-30"}},
		{"terms", object{"terms": "soon"}},
	} {
		body := object{"number": "A", "customer": "Acme", "amount": "1", "due_date": "2024-05-01"}
		maps.Copy(body, c.change)
		assert.Subset(t, shop.Try("POST /receivables", body).Body, object{"status": 422.0, "field": c.field})
	}
	path := shop.AddInvoice(strings.Repeat("号", 100), object{"amount": "1.005", "currency": "kwd"})
	require.Subset(t, shop.Call("GET "+path, nil), object{"amount": "1.005", "currency": "KWD"})
	for _, query := range []string{"as_of=today", "debtor_id=none", "owner=nobody", "state=late", "cursor=x"} {
		assert.Equal(t, http.StatusUnprocessableEntity, shop.Try("GET /receivables?"+query, nil).Status, query)
	}
}

func TestAReceivableIsEditedSettledAndDeleted(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	path := shop.AddInvoice("A", nil)
	twin := object{"number": "A", "customer": "Bolt", "amount": "1", "due_date": "2024-05-01"}
	require.Contains(t, shop.Refused(http.StatusConflict, "receivable_exists", "POST /receivables", twin), strings.TrimPrefix(path, "/receivables/"))
	other := shop.AddInvoice("A", object{"book": "east"})
	shop.Refused(http.StatusConflict, "receivable_exists", "PATCH "+other, object{"book": ""})
	shop.Call("PATCH "+other, object{"book": "west"})
	require.Equal(t, []string{"default", "west"}, apptest.Rows(shop.Items("/receivables/books"), "name"))

	change := object{"customer": "Bolt", "amount": "900.50", "disputed": true, "due_date": "2024-06-01"}
	require.Subset(t, shop.Call("PATCH "+path, change), change)
	require.Subset(t, shop.Call("POST "+path+"/settle", object{"date": "2024-07-01"}), object{"state": "settled", "closed_date": "2024-07-01"})
	require.Subset(t, shop.Call("POST "+path+"/settle", nil), object{"closed_date": "2024-07-01"})
	require.Subset(t, shop.Call("GET "+path+"?as_of=2024-06-30", nil), object{"state": "open", "open_amount": "900.50"})
	reopened := shop.Call("POST "+path+"/reopen", nil)
	require.Equal(t, "open", reopened["state"])

	debtor := "/debtors/" + reopened["debtor_id"].(string)
	shop.Refused(http.StatusConflict, "debtor_exists", "PATCH "+debtor, object{"name": "acme"})
	shop.Refused(http.StatusConflict, "debtor_in_use", "DELETE "+debtor, nil)
	shop.Call("DELETE "+path, nil)
	shop.Call("DELETE "+debtor, nil)
	shop.Refused(http.StatusNotFound, "not_found", "GET "+path, nil)
	require.Equal(t, []string{"west"}, apptest.Rows(shop.Items("/receivables/books"), "name"))
	require.Equal(t, []string{"Acme"}, apptest.Rows(shop.Items("/debtors"), "name"))
}

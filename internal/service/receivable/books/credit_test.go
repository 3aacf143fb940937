package books_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

type object = apptest.Object

func stateAsOf(shop *apptest.Shop, path, date string) string {
	return apptest.Rows([]object{shop.Call("GET "+path+"?as_of="+date, nil)}, "state", "open_amount", "days_overdue")[0]
}

func TestAnOverpaidInvoiceIsACreditUntilItIsRefunded(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	shop.AddInvoice("A", object{"invoice_date": "2024-04-01"})
	path := shop.AddInvoice("B", object{"amount": "2000", "invoice_date": "2024-04-01"})
	shop.Call("POST "+path+"/payments", object{"amount": "2300", "date": "2024-05-10", "overpay": true})

	assert.Equal(t, "open 2000.00 8", stateAsOf(shop, path, "2024-05-09"))
	assert.Equal(t, "open -300.00 0", stateAsOf(shop, path, "2024-05-10"))
	assert.Equal(t, []string{"A 1000.00", "B -300.00"}, apptest.Rows(shop.Items("/receivables?state=open"), "number", "open_amount"))
	assert.Equal(t, []string{"A"}, apptest.Rows(shop.Items("/receivables?overdue=true"), "number"))
	assert.Equal(t, []string{"A", "B"}, apptest.Rows(shop.Items("/receivables?overdue=true&as_of=2024-05-09"), "number"))
	netted := object{"count": 1.0, "overdue_amount": "1000.00", "credit_count": 1.0, "credit_amount": "-300.00", "net_amount": "700.00"}
	aging := shop.Call("GET /receivables/aging?as_of=2024-05-10", nil)
	assert.Subset(t, aging["totals"].([]any)[0], netted)
	assert.Subset(t, aging["buckets"].([]any)[1], object{"name": "1-30", "count": 1.0, "amount": "1000.00"})
	assert.Subset(t, shop.Items("/receivables/by-customer")[0], netted)
	assert.Subset(t, shop.Items("/receivables/by-owner")[0], netted)
	assert.Subset(t, shop.Call("GET /receivables/dso?as_of=2024-05-10", nil)["currencies"].([]any)[0], object{"open_amount": "700.00"})

	shop.Call("POST "+path+"/payments", object{"amount": "-300", "date": "2024-06-01"})
	assert.Equal(t, "open -300.00 0", stateAsOf(shop, path, "2024-05-31"))
	assert.Equal(t, "settled 0.00 0", stateAsOf(shop, path, "2024-06-01"))
	shop.Call("POST "+path+"/payments", object{"amount": "100", "overpay": true})
	assert.Subset(t, shop.Call("POST "+path+"/settle", nil), object{"state": "settled"})
	assert.Subset(t, shop.Call("POST "+path+"/payments", object{"amount": "5", "overpay": true})["receivable"], object{"state": "open", "open_amount": "-105.00"})
}

func TestAPaymentThatIsTakenBackReopensWhatWasClosed(t *testing.T) {
	t.Parallel()
	shop := apptest.Start(t).Shop()
	paidAndClosed := func(number string) (path, payment string) {
		path = shop.AddInvoice(number, nil)
		payment = path + "/payments/" + shop.Create(path+"/payments", object{"amount": "990", "date": "2024-05-10"})
		shop.Call("POST "+path+"/settle", object{"date": "2024-05-10"})
		return path, payment
	}
	path, payment := paidAndClosed("removed")
	shop.Call("DELETE "+payment, nil)
	assert.Equal(t, "open 1000.00 10", stateAsOf(shop, path, "2024-05-11"))

	path, payment = paidAndClosed("bounced")
	shop.Refused(http.StatusUnprocessableEntity, "invalid_amount", "POST "+path+"/payments", object{"amount": "-990", "date": "2024-05-09"})
	shop.Call("POST "+path+"/payments", object{"amount": "-990", "date": "2024-05-20"})
	assert.Equal(t, "open 1000.00 19", stateAsOf(shop, path, "2024-05-20"))
	shop.Refused(http.StatusConflict, "payment_reversed", "DELETE "+payment, nil)

	path, _ = paidAndClosed("paid after all")
	shop.Call("POST "+path+"/payments", object{"amount": "4", "date": "2024-05-20"})
	assert.Equal(t, "settled 0.00 0", stateAsOf(shop, path, "2024-05-20"))
}

func TestNothingIsPaidOrSettledOnADateToCome(t *testing.T) {
	t.Parallel()
	config, clock := apptest.Config(t), new(apptest.Clock)
	clock.Set(time.Date(2026, 5, 1, 17, 0, 0, 0, time.UTC)) // It is already 2 May in Shanghai.
	config.Clock = clock.Now
	shop := apptest.StartWith(t, config).Shop()
	path := shop.AddInvoice("A", nil)
	for route, body := range map[string]object{"/payments": {"amount": "1"}, "/settle": {}} {
		body["date"] = "2026-05-03"
		require.Subset(t, shop.Try("POST "+path+route, body).Body, object{"status": 422.0, "code": "future_date", "field": "date"})
		body["date"] = "2026-05-02"
		shop.Call("POST "+path+route, body)
	}
}

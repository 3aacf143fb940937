package chase_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestABouncedPaymentRestartsTheLadder(t *testing.T) {
	o := newFixture(t)
	removed, reversed := o.invoice("A", nil), o.invoice("B", nil)
	o.scan(0)
	o.goTo(1)
	payment := o.Create(removed+"/payments", object{"amount": "990"})
	o.Call("POST "+removed+"/settle", nil)
	o.Create(reversed+"/payments", object{"amount": "1000"})
	require.Empty(t, o.scan(20))

	o.Call("DELETE "+removed+"/payments/"+payment, nil)
	o.Create(reversed+"/payments", object{"amount": "-1000"})
	require.Equal(t, []string{"digest amy A B"}, o.scan(20))
	require.Equal(t, []string{"digest amy A B"}, o.scan(26))
	require.Equal(t, []string{"digest amy A B", "escalation boss A B"}, o.scan(27))
}

func TestAnOverpaidInvoiceIsNotChasedAndItsRefundIsNoLatePayment(t *testing.T) {
	o := newFixture(t)
	for i := range 3 {
		o.Call("POST "+o.invoice(fmt.Sprint("paid", i), object{"due_date": o.in(-100)})+"/payments", object{"amount": "1000", "date": o.in(-98)})
	}
	for _, number := range []string{"overpaid", "refunded"} {
		path := o.invoice(number, object{"due_date": o.in(-100)})
		o.Call("POST "+path+"/payments", object{"amount": "1300", "date": o.in(-98), "overpay": true})
		if number == "refunded" {
			o.Call("POST "+path+"/payments", object{"amount": "-300"})
		}
	}
	o.invoice("A", nil)
	require.Equal(t, []string{"digest amy A"}, o.scan(0))
	require.Equal(t, []string{"2"}, column(o.text(o.await("sent")), "usual_days_late"))
}

func TestOnlyADryRunLooksAhead(t *testing.T) {
	o := newFixture(t)
	o.invoice("A", object{"due_date": o.in(0)})
	tomorrow := object{"business_date": o.in(1)}
	require.Subset(t, o.Try("POST /receivables/scans", tomorrow).Body, object{"status": 422.0, "code": "future_date", "field": "business_date"})
	require.Empty(t, o.Items("/receivables/scans"))
	require.Len(t, o.Call("POST /receivables/dry-run", tomorrow)["digests"], 1)
}

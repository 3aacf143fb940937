package store

import (
	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Person is one of a merchant's staff.
type Person struct {
	ID                   ident.ID
	Code, Name           string
	Role, SupervisorCode string
	// Addresses is by kind of channel, and by email and phone. A phone is in E.164.
	Addresses map[string]string
	// Left is set for a leaver, whose work goes to SuccessorCode if there is one.
	Left          bool
	SuccessorCode string
}

// Debtor is a customer who owes.
type Debtor struct {
	ID   ident.ID
	Name string
	// Owner is a staff code or name, for those of its receivables that name nobody known.
	Owner      string
	Terms      string
	DoNotChase bool
}

// Receivable is one invoice, one instalment of it or, with an amount below zero, a credit note.
type Receivable struct {
	ID                       ident.ID
	Book, Number, Instalment string
	Debtor                   ident.ID
	// Owner is a staff code or name as it was given, since that person may be added later.
	Owner             string
	Currency          string
	Amount            money.Amount
	InvoicedOn, DueOn date.Day
	Disputed          bool
	// Paid and LastPaidOn sum up its payments.
	Paid       money.Amount
	LastPaidOn date.Day
	// ClosedOn is when a paid date or a snapshot settled the rest, and SettledOn the earlier of that and the day on
	// which its payments came to exactly its amount. Both are date.Never until then.
	ClosedOn, SettledOn date.Day
	// Vanished is set if a snapshot closed it, so that ClosedOn is only the latest day on which it can have been paid.
	Vanished bool
	// ClosedByFile is set if a file's paid date closed it, which a later file can undo.
	ClosedByFile bool
	Revision     int64
}

// Payment is money received for one receivable.
type Payment struct {
	ID     ident.ID
	PaidOn date.Day
	Amount money.Amount
	// Imported is set for one that a file's running total implies.
	Imported bool
	// Reference is the caller's own name for it, by which a repeat is recognised.
	Reference string
}

// OpenOn is the condition for the receivables r that are open on a date, which it takes twice.
const OpenOn = "r.settled_on > ? AND r.invoiced_on <= ?"

// OpenAmountOn is what is left of an open receivable r at the end of a date, which it takes twice.
// It is below zero for a credit.
const OpenAmountOn = `r.amount - CASE WHEN r.last_paid_on <= ? THEN r.paid ELSE (SELECT COALESCE(SUM(p.amount), 0)
	FROM receivable_payments p WHERE p.merchant_id = r.merchant_id AND p.receivable_id = r.id AND p.paid_on <= ?) END`

// Settle sums up a receivable's payments, which are in order of date. It must follow every change to either.
// One that is overpaid stays open, as a credit, until the excess is refunded or it is closed.
func (r *Receivable) Settle(payments []Payment) {
	r.Paid = 0
	r.LastPaidOn = date.Always
	r.SettledOn = r.ClosedOn
	for _, payment := range payments {
		r.Paid += payment.Amount
		r.LastPaidOn = payment.PaidOn
	}
	if r.Paid == r.Amount {
		r.SettledOn = min(r.LastPaidOn, r.ClosedOn)
	}
}

// Owed reports whether the debtor has something left to pay, after all its payments and any closing.
func (r *Receivable) Owed() bool { return r.SettledOn == date.Never && r.Amount > r.Paid }

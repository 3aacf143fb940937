package chase

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/risk"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// DigestItem is one line of a digest.
type DigestItem struct {
	ID            ident.ID `json:"id"`
	Number        string   `json:"number"`
	Instalment    string   `json:"instalment,omitempty"`
	Customer      string   `json:"customer"`
	Currency      string   `json:"currency"`
	OpenAmount    string   `json:"open_amount"`
	DueDate       string   `json:"due_date" format:"date"`
	DaysOverdue   int      `json:"days_overdue" doc:"0 or less in a warning before the due date."`
	Risk          string   `json:"risk" enum:"high,medium,low"`
	Disputed      bool     `json:"disputed"`
	UsualDaysLate *int64   `json:"usual_days_late,omitempty" doc:"Absent for a customer with too short a history."`
	PromisedDate  string   `json:"promised_date,omitempty" format:"date" doc:"The last promise to pay, kept or not."`

	open money.Amount
}

// content is a digest's current items, worst first, and their totals.
type content struct {
	items  []DigestItem
	totals []store.DigestTotal
}

func (d *merchantState) contentOf(ctx context.Context, digest store.Digest) (content, error) {
	items, err := store.DigestItems(ctx, d.db, digest)
	if err != nil {
		return content{}, err
	}
	return d.describe(ctx, digest, items)
}

// describe builds a digest's content. It uses each receivable as the scan found it, unless it has changed since. A
// changed one is read as of today, so that a digest that waited overnight leaves out what was paid after its business
// date.
func (d *merchantState) describe(ctx context.Context, digest store.Digest, items []store.DigestItem) (content, error) {
	now := max(digest.Date, d.today)
	found, err := store.GetReceivableDetails(ctx, d.db, d.ID, now, xslices.Map(items, func(i store.DigestItem) ident.ID { return i.Receivable }))
	c := content{items: make([]DigestItem, 0, len(items)), totals: []store.DigestTotal{}}
	sums := map[string]money.Amount{}
	for _, it := range items {
		r, exists := found[it.Receivable]
		if r.Revision > digest.Revision {
			it.Open = r.Open
			exists = r.SettledOn > now && r.Open > 0 && d.stillDue(r, digest.Date)
		}
		if !exists {
			continue
		}
		sums[r.Currency] += it.Open
		c.items = append(c.items, DigestItem{
			ID: r.ID, Number: r.Number, Instalment: r.Instalment, Customer: r.Customer, Currency: r.Currency, OpenAmount: it.Open.In(r.Currency),
			DueDate: r.DueOn.String(), DaysOverdue: int(digest.Date - r.DueOn), Risk: it.Risk, Disputed: r.Disputed, UsualDaysLate: it.UsualLate,
			PromisedDate: r.PromisedOn.String(), open: it.Open,
		})
	}
	slices.SortFunc(c.items, func(a, b DigestItem) int {
		return cmp.Or(cmp.Compare(slices.Index(risk.Grades, a.Risk), slices.Index(risk.Grades, b.Risk)),
			cmp.Compare(b.DaysOverdue, a.DaysOverdue), cmp.Compare(b.open, a.open), cmp.Compare(a.ID, b.ID))
	})
	for _, currency := range slices.Sorted(maps.Keys(sums)) {
		c.totals = append(c.totals, store.DigestTotal{Currency: currency, Amount: sums[currency].In(currency)})
	}
	return c, err
}

func (d *merchantState) stillDue(r store.ReceivableDetails, on date.Day) bool {
	return r.DueOn < d.policy.dueBefore(on) && !r.DoNotChase && (!r.Disputed || !d.policy.SkipDisputed)
}

// sameAs reports whether the content is what a digest last put into the ledger.
func (c content) sameAs(digest store.Digest) bool {
	return int64(len(c.items)) == digest.Items && slices.Equal(c.totals, digest.Totals)
}

package report

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// OpenBalance is what is open in one currency.
type OpenBalance struct {
	Currency      string `json:"currency"`
	Count         int    `json:"count" doc:"The open receivables, without credits."`
	Amount        string `json:"amount"`
	OverdueCount  int    `json:"overdue_count"`
	OverdueAmount string `json:"overdue_amount"`
	DaysOverdue   int    `json:"days_overdue" doc:"Those of the most overdue."`
	CreditCount   int    `json:"credit_count"`
	CreditAmount  string `json:"credit_amount" doc:"The open credit notes and overpayments, which are below zero."`
	NetAmount     string `json:"net_amount" doc:"The sum of amount and credit_amount."`
}

type tally struct {
	count int
	sum   total
}

func (t *tally) add(o store.Outstanding) {
	t.count++
	t.sum.add(o.Amount)
}

type balance struct {
	open, overdue, credit tally
	daysOverdue           date.Day
}

func (b *balance) add(o store.Outstanding, day date.Day) {
	if o.Amount < 0 {
		b.credit.add(o)
		return
	}
	b.open.add(o)
	if o.DueOn < day {
		b.overdue.add(o)
		b.daysOverdue = max(b.daysOverdue, day-o.DueOn)
	}
}

func (b *balance) net() total { return b.open.sum.plus(b.credit.sum) }

func (b *balance) present(currency string) OpenBalance {
	return OpenBalance{
		Currency: currency, Count: b.open.count, Amount: b.open.sum.format(currency),
		OverdueCount: b.overdue.count, OverdueAmount: b.overdue.sum.format(currency), DaysOverdue: int(b.daysOverdue),
		CreditCount: b.credit.count, CreditAmount: b.credit.sum.format(currency), NetAmount: b.net().format(currency),
	}
}

// Aging is what is open, by how long it is overdue.
type Aging struct {
	AsOf    string        `json:"as_of"`
	Buckets []AgingBucket `json:"buckets" nullable:"false" doc:"All five for each currency, the merchant's first. They hold no credits."`
	Totals  []OpenBalance `json:"totals" nullable:"false" doc:"One for each currency."`
}

// AgingBucket is what is overdue by a range of days.
type AgingBucket struct {
	Name     string `json:"name" enum:"current,1-30,31-60,61-90,91+"`
	Currency string `json:"currency"`
	Count    int    `json:"count"`
	Amount   string `json:"amount"`
}

const daysInBucket = 30

// Aging sorts what is open into buckets. With nothing open, it has empty ones in the merchant's currency.
func (s *Service) Aging(ctx context.Context, m store.Merchant, extent Extent) (Aging, error) {
	names := [...]string{"current", "1-30", "31-60", "61-90", "91+"}
	type aged struct {
		balance
		buckets [len(names)]tally
	}
	byCurrency := map[string]*aged{}
	err := store.EachOutstanding(ctx, s.db, m.ID, extent, func(o store.Outstanding) {
		sums := getOrAdd(byCurrency, o.Currency)
		sums.add(o, extent.Date)
		if o.Amount > 0 {
			late := int(max(extent.Date-o.DueOn, 0))
			sums.buckets[min((late+daysInBucket-1)/daysInBucket, len(names)-1)].add(o)
		}
	})
	if len(byCurrency) == 0 {
		getOrAdd(byCurrency, m.Currency)
	}
	aging := Aging{AsOf: extent.Date.String()}
	for _, currency := range currenciesOf(m, byCurrency) {
		aging.Totals = append(aging.Totals, byCurrency[currency].present(currency))
		for i, bucket := range byCurrency[currency].buckets {
			aging.Buckets = append(aging.Buckets, AgingBucket{Name: names[i], Currency: currency, Count: bucket.count, Amount: bucket.sum.format(currency)})
		}
	}
	return aging, err
}

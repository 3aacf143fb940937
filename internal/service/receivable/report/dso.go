package report

import (
	"context"
	"math"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

const monthsInTrend = 12

// DSO is days sales outstanding: how many days' invoicing is still unpaid.
type DSO struct {
	AsOf       string        `json:"as_of"`
	PeriodDays int           `json:"period_days"`
	Currencies []CurrencyDSO `json:"currencies" nullable:"false"`
}

// CurrencyDSO is the figure in one currency.
type CurrencyDSO struct {
	Currency string `json:"currency"`
	DSOPoint
	Undated int        `json:"undated" doc:"How many open receivables are left out because they have no invoice date."`
	Trend   []DSOPoint `json:"trend" nullable:"false" doc:"The ends of the 11 months before, and then as_of."`
}

// DSOPoint is the figure at the end of a date.
type DSOPoint struct {
	Date           string   `json:"date"`
	Days           *float64 `json:"days" doc:"open_amount ÷ invoiced_amount × period_days, to one decimal. Null if nothing was invoiced."`
	OpenAmount     string   `json:"open_amount" doc:"Net of credit notes and overpayments."`
	InvoicedAmount string   `json:"invoiced_amount" doc:"In the period that ends on the date, net of credit notes."`
}

type turnover struct {
	open, invoiced [monthsInTrend]total
	undated        int
}

// DSO works out the figure over a period of some days, on the extent's date and at the end of the months before it.
func (s *Service) DSO(ctx context.Context, m store.Merchant, extent Extent, periodDays int) (DSO, error) {
	dates, period := trendDates(extent.Date), date.Day(periodDays) //nolint:gosec // It is at most a year.
	byCurrency := map[string]*turnover{}
	invoiced := func(movement store.Movement) {
		if movement.InvoicedOn == date.Always {
			if movement.SettledOn > extent.Date {
				getOrAdd(byCurrency, movement.Currency).undated++
			}
			return
		}
		sums := getOrAdd(byCurrency, movement.Currency)
		for i, day := range dates {
			if movement.On <= day && movement.SettledOn > day {
				sums.open[i].add(movement.Amount)
			}
			if movement.On <= day && movement.On > day-period {
				sums.invoiced[i].add(movement.Amount)
			}
		}
	}
	paid := func(movement store.Movement) {
		for i, day := range dates {
			if movement.InvoicedOn != date.Always && max(movement.On, movement.InvoicedOn) <= day && movement.SettledOn > day {
				getOrAdd(byCurrency, movement.Currency).open[i].add(-movement.Amount)
			}
		}
	}
	err := s.db.Snapshot(ctx, func(q db.Querier) error {
		return store.EachMovement(ctx, q, m.ID, extent, dates[0]-period, invoiced, paid)
	})
	dso := DSO{AsOf: extent.Date.String(), PeriodDays: periodDays, Currencies: []CurrencyDSO{}}
	for _, currency := range currenciesOf(m, byCurrency) {
		dso.Currencies = append(dso.Currencies, byCurrency[currency].present(currency, dates, periodDays))
	}
	return dso, err
}

func trendDates(last date.Day) (dates [monthsInTrend]date.Day) {
	for i := monthsInTrend - 1; i >= 0; i-- {
		dates[i] = last
		last = date.Of(last.Time().AddDate(0, 0, -last.Time().Day()))
	}
	return dates
}

func (t *turnover) present(currency string, dates [monthsInTrend]date.Day, periodDays int) CurrencyDSO {
	figure := CurrencyDSO{Currency: currency, Undated: t.undated}
	for i, day := range dates {
		figure.DSOPoint = DSOPoint{Date: day.String(), OpenAmount: t.open[i].format(currency), InvoicedAmount: t.invoiced[i].format(currency)}
		if invoiced := t.invoiced[i].float(); invoiced > 0 {
			figure.Days = new(math.Round(max(t.open[i].float(), 0)/invoiced*float64(periodDays)*10) / 10)
		}
		figure.Trend = append(figure.Trend, figure.DSOPoint)
	}
	return figure
}

package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/money"
)

// carry is 10^12 of a currency's unit.
const carry money.Amount = 1e16

// total is an exact sum of any number of amounts, where a thousand of the largest would overflow a money.Amount.
// It is High × carry + Low, with Low from zero up to carry.
type total struct {
	High int64
	Low  money.Amount
}

func (t *total) add(amount money.Amount) {
	t.High, t.Low = t.High+int64((t.Low+amount)/carry), (t.Low+amount)%carry
	if t.Low < 0 {
		t.High, t.Low = t.High-1, t.Low+carry
	}
}

func (t total) plus(other total) total {
	t.High += other.High
	t.add(other.Low)
	return t
}

func (t total) compare(other total) int {
	return cmp.Or(cmp.Compare(t.High, other.High), cmp.Compare(t.Low, other.Low))
}

// float returns an approximate value, for ratios.
func (t total) float() float64 {
	if t.High < 0 {
		return -t.negated().float()
	}
	return float64(t.High)*float64(carry) + float64(t.Low)
}

func (t total) negated() total {
	negated := total{High: -t.High}
	negated.add(-t.Low)
	return negated
}

// format formats the total as money.Amount.In does.
func (t total) format(currency string) string {
	switch {
	case t.High < 0:
		return "-" + t.negated().format(currency)
	case t.High == 0:
		return t.Low.In(currency)
	}
	padded := strings.TrimPrefix((carry + t.Low).In(currency), "1")
	return fmt.Sprint(t.High) + padded
}

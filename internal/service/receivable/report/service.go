// Package report sums up the books as they stood at the end of a date. Currencies are never added together.
package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// Service makes reports.
type Service struct{ db *db.DB }

// New returns the service.
func New(database *db.DB) *Service { return &Service{db: database} }

// Extent is the part of a merchant's books that a report covers.
type Extent = store.Extent

// compareCurrencies puts the merchant's own first.
func compareCurrencies(m store.Merchant, a, b string) int {
	rank := func(currency string) string {
		if currency == m.Currency {
			return ""
		}
		return currency
	}
	return cmp.Compare(rank(a), rank(b))
}

func currenciesOf[T any](m store.Merchant, byCurrency map[string]T) []string {
	return slices.SortedFunc(maps.Keys(byCurrency), func(a, b string) int { return compareCurrencies(m, a, b) })
}

// getOrAdd returns what a map holds for a key, which it adds if need be.
func getOrAdd[K comparable, V any](m map[K]*V, key K) *V {
	value := m[key]
	if value == nil {
		value = new(V)
		m[key] = value
	}
	return value
}

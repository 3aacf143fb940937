package report

import (
	"cmp"
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/team"
)

// OwnerBalance is what one of the staff answers for, in one currency.
type OwnerBalance struct {
	Code       string `json:"code,omitempty"`
	Name       string `json:"name,omitempty"`
	Unassigned bool   `json:"unassigned" doc:"Set for what has no known owner."`
	OpenBalance
}

// CustomerBalance is what one debtor owes, in one currency.
type CustomerBalance struct {
	DebtorID ident.ID `json:"debtor_id"`
	Customer string   `json:"customer"`
	OpenBalance
}

// balanceKey is a debtor or one of the staff, in one currency.
type balanceKey struct {
	ID       ident.ID
	Currency string
}

// rank is a balance's sort key, which is also the cursor of a page.
type rank struct {
	balanceKey
	Net total
}

type balances map[balanceKey]*balance

// ranked returns a page of the balances in one currency, or in each in turn, with the largest net amount first.
func (b balances) ranked(m store.Merchant, currency string, request page.Request) (page.Of[rank], error) {
	compare := func(x, y rank) int {
		return cmp.Or(compareCurrencies(m, x.Currency, y.Currency), y.Net.compare(x.Net), cmp.Compare(x.ID, y.ID))
	}
	return page.Read(request, nil, func(r rank) *rank { return &r }, func(after *rank, _ int) (ranks []rank, _ error) {
		for of, sums := range b {
			if r := (rank{of, sums.net()}); (currency == "" || of.Currency == currency) && (after == nil || compare(r, *after) > 0) {
				ranks = append(ranks, r)
			}
		}
		slices.SortFunc(ranks, compare)
		return ranks, nil
	})
}

// ByOwner sums up what each of the staff answers for.
func (s *Service) ByOwner(ctx context.Context, m store.Merchant, extent Extent, currency string, request page.Request) (page.Of[OwnerBalance], error) {
	staff, err := team.Load(ctx, s.db, m.ID)
	if err != nil {
		return page.Of[OwnerBalance]{}, err
	}
	owners, err := store.DebtorOwners(ctx, s.db, m.ID)
	if err != nil {
		return page.Of[OwnerBalance]{}, err
	}
	unassigned := &store.Person{ID: ident.Nothing}
	sums, people := balances{}, map[ident.ID]*store.Person{}
	err = store.EachOutstanding(ctx, s.db, m.ID, extent, func(o store.Outstanding) {
		person := cmp.Or(staff.Find(o.Owner, owners[o.Debtor]), unassigned)
		people[person.ID] = person
		getOrAdd(sums, balanceKey{person.ID, o.Currency}).add(o, extent.Date)
	})
	ranks, pageErr := sums.ranked(m, currency, request)
	return page.Map(ranks, func(r rank) OwnerBalance {
		person := people[r.ID]
		return OwnerBalance{Code: person.Code, Name: person.Name, Unassigned: person == unassigned, OpenBalance: sums[r.balanceKey].present(r.Currency)}
	}), cmp.Or(err, pageErr)
}

// ByCustomer sums up what each debtor owes.
func (s *Service) ByCustomer(ctx context.Context, m store.Merchant, extent Extent, currency string, request page.Request) (page.Of[CustomerBalance], error) {
	sums, err := debtorBalances(ctx, s.db, m, extent)
	ranks, pageErr := sums.ranked(m, currency, request)
	if err = cmp.Or(err, pageErr); err != nil {
		return page.Of[CustomerBalance]{}, err
	}
	names, err := store.DebtorNames(ctx, s.db, m.ID, xslices.Map(ranks.Items, func(r rank) ident.ID { return r.ID }))
	return page.Map(ranks, func(r rank) CustomerBalance {
		return CustomerBalance{DebtorID: r.ID, Customer: names[r.ID], OpenBalance: sums[r.balanceKey].present(r.Currency)}
	}), err
}

// OfDebtors returns what each of an extent's debtors owes, in each currency.
func OfDebtors(ctx context.Context, q db.Querier, m store.Merchant, extent Extent) (map[ident.ID][]OpenBalance, error) {
	sums, err := debtorBalances(ctx, q, m, extent)
	owed := map[ident.ID][]OpenBalance{}
	for of, sum := range sums {
		owed[of.ID] = append(owed[of.ID], sum.present(of.Currency))
		slices.SortFunc(owed[of.ID], func(a, b OpenBalance) int { return compareCurrencies(m, a.Currency, b.Currency) })
	}
	return owed, err
}

func debtorBalances(ctx context.Context, q db.Querier, m store.Merchant, extent Extent) (balances, error) {
	sums := balances{}
	return sums, store.EachOutstanding(ctx, q, m.ID, extent, func(o store.Outstanding) {
		getOrAdd(sums, balanceKey{o.Debtor, o.Currency}).add(o, extent.Date)
	})
}

package imports

import (
	"cmp"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// findDebtor returns the receivable's current debtor if the row's name or code matches it. Otherwise it prefers a
// debtor stored under the row's code, since that one has the settings, to one stored under its name.
func (p *plan) findDebtor(e *entry, current ident.ID) (store.Debtor, bool) {
	coded, named := p.debtors[store.MatchKey(e.code)], p.debtors[store.MatchKey(e.customer)]
	for _, d := range slices.Concat(coded, named) {
		if d.ID == current {
			return d, true
		}
	}
	if d, found := store.Closest(coded, e.code); found {
		return d, true
	}
	return store.Closest(named, e.customer)
}

// debtorOf returns an entry's debtor, with a missing owner or terms filled in. It returns a zero debtor if a stored
// receivable is to keep its own.
func (p *plan) debtorOf(e *entry, before store.Receivable) (store.Debtor, error) {
	if before.ID != 0 && (e.customer == "" || e.inherited) {
		return store.Debtor{}, nil
	}
	known, found := p.findDebtor(e, before.Debtor)
	d := known
	if !found {
		d = store.Debtor{ID: ident.New(), Name: e.customer}
	}
	d.Owner, d.Terms = cmp.Or(d.Owner, e.owner), cmp.Or(d.Terms, p.file.termsOf(e.customer))
	if d == known {
		return d, nil
	}
	fault := problem.From(books.CheckDebtor(&d))
	if fault == nil {
		return d, nil
	}
	if fault.Field == nameField {
		return d, fault.At(customerField)
	}
	return d, fault
}

func (p *plan) addDebtor(d store.Debtor) {
	if d.ID == 0 {
		return
	}
	key := store.MatchKey(d.Name)
	alike := p.debtors[key]
	switch at := slices.IndexFunc(alike, func(other store.Debtor) bool { return other.ID == d.ID }); {
	case at < 0:
		p.debtors[key] = append(alike, d)
	case alike[at] == d:
		return
	default:
		if _, touched := p.changedDebtors[d.ID]; !touched && alike[at].Owner != d.Owner {
			p.reassigned = append(p.reassigned, d.ID)
		}
		alike[at] = d
	}
	p.changedDebtors[d.ID] = d
}

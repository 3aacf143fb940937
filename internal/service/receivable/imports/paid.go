package imports

import (
	"cmp"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// reconcile makes a receivable's payments come to a file's running total on a date, or in all for day.Always. It returns
// them all in order of date, and those that it changed, of which one that has come to nothing is to be deleted.
//
// Only imported payments change. So one that was entered by hand is not counted twice, and is not taken back by a file
// that does not know of it yet.
func reconcile(payments []store.Payment, total money.Amount, credit bool, day date.Day) (all, changed []store.Payment) {
	var entered, imported money.Amount
	lastImported := date.Always
	for _, p := range payments {
		switch {
		case day != date.Always && p.PaidOn > day:
		case p.Imported:
			imported, lastImported = imported+p.Amount, p.PaidOn
		default:
			entered += p.Amount
		}
	}
	// What was entered after the last file's payment cannot be a part of it, so a total that has not caught up takes none of that back.
	earlier := total
	for _, p := range payments {
		if !p.Imported && p.PaidOn <= lastImported {
			earlier -= p.Amount
		}
	}
	wanted := max(total-entered, min(imported, earlier), 0)
	if credit {
		wanted = min(total-entered, max(imported, earlier), 0)
	}
	if wanted == imported {
		return payments, nil
	}
	all = slices.Clone(payments)
	add := func(at int, amount money.Amount) {
		all[at].Amount += amount
		changed = append(changed, all[at])
	}
	// What a later file said of its own date must stay true.
	if later := slices.IndexFunc(all, func(p store.Payment) bool { return p.Imported && p.PaidOn > day }); later >= 0 && day != date.Always {
		add(later, imported-wanted)
	}
	if takesBack := wanted < imported != credit; takesBack { // Not before it was paid.
		day = max(day, lastImported)
	}
	at := slices.IndexFunc(all, func(p store.Payment) bool { return p.Imported && p.PaidOn == day })
	if at < 0 {
		at, all = len(all), append(all, store.Payment{ID: ident.New(), PaidOn: day, Imported: true})
	}
	add(at, wanted-imported)
	all = slices.DeleteFunc(all, func(p store.Payment) bool { return p.Amount == 0 })
	slices.SortStableFunc(all, func(a, b store.Payment) int { return cmp.Compare(a.PaidOn, b.PaidOn) })
	return all, changed
}

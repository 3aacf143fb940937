package imports

import (
	"cmp"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// reconcilePayments adjusts a receivable's payments to add up to a file's paid total on a day, or overall for date.Always. It
// returns all payments in order of date, and those that it changed. A changed payment of zero is to be deleted.
//
// Only imported payments change. So a payment that was entered by hand is not counted twice, and is not reversed by a
// file that does not include it yet.
func reconcilePayments(payments []store.Payment, total money.Amount, credit bool, day date.Day) (all, changed []store.Payment) {
	var entered, imported money.Amount
	lastImported := date.Always
	for _, p := range payments {
		switch {
		case day != date.Always && p.PaidOn > day:
		case p.Imported:
			imported += p.Amount
			lastImported = p.PaidOn
		default:
			entered += p.Amount
		}
	}
	// A payment entered after the last imported one cannot be part of it, so a total that lacks that payment must not
	// reduce the imported amount.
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
	// Offset the next imported payment, so that the total of a later file stays true.
	if later := slices.IndexFunc(all, func(p store.Payment) bool { return p.Imported && p.PaidOn > day }); later >= 0 && day != date.Always {
		add(later, imported-wanted)
	}
	if takesBack := wanted < imported != credit; takesBack { // A reversal is not dated before the payment.
		day = max(day, lastImported)
	}
	at := slices.IndexFunc(all, func(p store.Payment) bool { return p.Imported && p.PaidOn == day })
	if at < 0 {
		at = len(all)
		all = append(all, store.Payment{ID: ident.New(), PaidOn: day, Imported: true})
	}
	add(at, wanted-imported)
	all = slices.DeleteFunc(all, func(p store.Payment) bool { return p.Amount == 0 })
	slices.SortStableFunc(all, func(a, b store.Payment) int { return cmp.Compare(a.PaidOn, b.PaidOn) })
	return all, changed
}

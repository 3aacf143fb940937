package imports

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// match returns, for each entry of one number, the stored receivable that it means. For a new one that has no ID, and
// only an instalment that is free. An entry with a fault takes part, so that no other row lands on its receivable.
// Unmovable is asked only if a due date may have moved.
func match(entries []*entry, stored []store.Receivable, snapshot bool, unmovable func() func(store.Receivable) bool) []store.Receivable {
	matched := make([]store.Receivable, len(entries))
	free := slices.Clone(stored)
	slices.SortFunc(free, func(a, b store.Receivable) int { return cmp.Or(cmp.Compare(a.DueOn, b.DueOn), cmp.Compare(a.ID, b.ID)) })
	take := func(i int, fits func(store.Receivable) bool) bool {
		at := slices.IndexFunc(free, fits)
		if at >= 0 {
			matched[i] = free[at]
			free = slices.Delete(free, at, at+1)
		}
		return at >= 0
	}
	var left []int
	for i, e := range entries {
		if matched[i].Instalment = e.instalment; e.instalment == "" {
			left = append(left, i)
		} else if at := slices.IndexFunc(stored, func(r store.Receivable) bool { return r.Instalment == e.instalment }); at >= 0 {
			matched[i], free = stored[at], slices.DeleteFunc(free, func(r store.Receivable) bool { return r.ID == stored[at].ID })
		}
	}
	if left == nil { // A file that begins to number the parts of an invoice still means the one that was stored without.
		for _, fits := range []func(*entry, store.Receivable) bool{(*entry).sharesDate, (*entry).isFirstPart} {
			for i, e := range entries {
				take(i, func(r store.Receivable) bool { return matched[i].ID == 0 && r.Instalment == "" && fits(e, r) })
			}
		}
	}
	slices.SortStableFunc(left, func(a, b int) int {
		return cmp.Or(cmp.Compare(entries[a].due, entries[b].due), cmp.Compare(entries[a].invoiced, entries[b].invoiced))
	})
	// A void row takes only what the others leave, since a number may have been issued again.
	var voids []int
	left = slices.DeleteFunc(left, func(i int) bool {
		if entries[i].status == void {
			voids = append(voids, i)
		}
		return entries[i].status == void
	})
	voidCount := len(voids)
	left = slices.DeleteFunc(left, func(i int) bool { return take(i, entries[i].sharesDate) })
	voids = slices.DeleteFunc(voids, func(i int) bool { return take(i, entries[i].sharesDate) })

	// The rest are new, or have had their due date moved. An amount tells best, and otherwise it is the earliest that have left.
	if len(free) > 0 && len(left)+len(voids) > 0 {
		free = slices.DeleteFunc(free, unmovable())
	}
	moves := newMoves(stored, matched, snapshot)
	left = slices.DeleteFunc(left, func(i int) bool {
		return take(i, func(r store.Receivable) bool { return moves.identifies(entries[i], r) && moves.allows(entries[i], r) })
	})
	if spare := len(free) - len(left); spare > 0 {
		slices.Reverse(free)
		slices.Reverse(left)
	}
	left = slices.DeleteFunc(left, func(i int) bool {
		return take(i, func(r store.Receivable) bool { return moves.allows(entries[i], r) && !moves.passes(entries[i], r) })
	})
	slices.SortStableFunc(left, func(a, b int) int { return cmp.Compare(entries[a].place(), entries[b].place()) })
	if len(entries) == 1 && len(stored) == 1 && len(voids) == 1 {
		take(0, entries[0].sharesSign)
	}
	if len(stored) > 0 || len(left) > 1 || len(left) < len(entries)-voidCount {
		numberInstalments(matched, left, stored)
	}
	return matched
}

// place orders new instalments. A row that is rejected takes no number from the others.
func (e *entry) place() date.Day {
	if e.fault != nil {
		return date.Never
	}
	return e.due
}

func (e *entry) sharesDate(r store.Receivable) bool {
	return r.DueOn == e.due || e.due == date.Always && e.invoiced != date.Always && r.InvoicedOn == e.invoiced && e.sharesSign(r)
}

func (e *entry) isFirstPart(r store.Receivable) bool { return e.instalment == "1" && e.sharesSign(r) }

// sharesSign keeps a credit note that bears an invoice's number from taking the invoice's place.
func (e *entry) sharesSign(r store.Receivable) bool {
	amount := cmp.Or(e.amount.Amount, e.open.Amount)
	return amount == 0 || r.Amount == 0 || (amount < 0) == (r.Amount < 0)
}

// numberInstalments gives the new parts of an invoice the lowest numbers that are free.
func numberInstalments(matched []store.Receivable, unnumbered []int, stored []store.Receivable) {
	taken, next := map[string]bool{}, 1
	for _, r := range stored {
		taken[cmp.Or(r.Instalment, "1")] = true
	}
	for _, r := range matched {
		taken[r.Instalment] = true
	}
	for _, i := range unnumbered {
		for taken[strconv.Itoa(next)] {
			next++
		}
		matched[i].Instalment, next = strconv.Itoa(next), next+1
	}
}

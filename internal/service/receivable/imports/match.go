package imports

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// match returns, for each entry of one number, the stored receivable that it means. For a new receivable the result has
// no ID, and only a free instalment number. Entries match by instalment, then by date, then by a unique amount, and
// last in order.
//
// An entry with a fault takes part, so that no other row is matched to its receivable. unmovable is called only if a
// due date may have changed.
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
	var unmatched []int
	for i, e := range entries {
		matched[i].Instalment = e.instalment
		if e.instalment == "" {
			unmatched = append(unmatched, i)
		} else if at := slices.IndexFunc(stored, func(r store.Receivable) bool { return r.Instalment == e.instalment }); at >= 0 {
			matched[i] = stored[at]
			free = slices.DeleteFunc(free, func(r store.Receivable) bool { return r.ID == stored[at].ID })
		}
	}
	if unmatched == nil { // A file that begins to number the parts of an invoice still means the one that was stored without.
		for _, fits := range []func(*entry, store.Receivable) bool{(*entry).sharesDate, (*entry).isFirstPart} {
			for i, e := range entries {
				take(i, func(r store.Receivable) bool { return matched[i].ID == 0 && r.Instalment == "" && fits(e, r) })
			}
		}
	}
	slices.SortStableFunc(unmatched, func(a, b int) int {
		return cmp.Or(cmp.Compare(entries[a].due, entries[b].due), cmp.Compare(entries[a].invoiced, entries[b].invoiced))
	})
	// A void row takes only what the others leave, since a number may have been issued again.
	var voids []int
	unmatched = slices.DeleteFunc(unmatched, func(i int) bool {
		if entries[i].status == void {
			voids = append(voids, i)
		}
		return entries[i].status == void
	})
	voidCount := len(voids)
	unmatched = slices.DeleteFunc(unmatched, func(i int) bool { return take(i, entries[i].sharesDate) })
	voids = slices.DeleteFunc(voids, func(i int) bool { return take(i, entries[i].sharesDate) })

	// The rest are new, or have a changed due date. A unique amount identifies one best. Otherwise they match in order,
	// on the assumption that any instalments missing from the file are the earliest.
	if len(free) > 0 && len(unmatched)+len(voids) > 0 {
		free = slices.DeleteFunc(free, unmovable())
	}
	rescheduled := newRescheduleRules(stored, matched, snapshot)
	unmatched = slices.DeleteFunc(unmatched, func(i int) bool {
		return take(i, func(r store.Receivable) bool {
			return rescheduled.identifies(entries[i], r) && rescheduled.allows(entries[i], r)
		})
	})
	if spare := len(free) - len(unmatched); spare > 0 {
		slices.Reverse(free)
		slices.Reverse(unmatched)
	}
	unmatched = slices.DeleteFunc(unmatched, func(i int) bool {
		return take(i, func(r store.Receivable) bool {
			return rescheduled.allows(entries[i], r) && !rescheduled.skipsInstalment(entries[i], r)
		})
	})
	slices.SortStableFunc(unmatched, func(a, b int) int { return cmp.Compare(entries[a].sortDate(), entries[b].sortDate()) })
	if len(entries) == 1 && len(stored) == 1 && len(voids) == 1 {
		take(0, entries[0].sharesSign)
	}
	if len(stored) > 0 || len(unmatched) > 1 || len(unmatched) < len(entries)-voidCount {
		numberInstalments(matched, unmatched, stored)
	}
	return matched
}

// sortDate is the date by which new instalments are numbered. A rejected row comes last, so that it takes no number from
// the others.
func (e *entry) sortDate() date.Day {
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
		matched[i].Instalment = strconv.Itoa(next)
		next++
	}
}

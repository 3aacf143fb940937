package imports

import (
	"cmp"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// moves tells an instalment whose due date was moved from a later one that follows it once it is paid.
type moves struct {
	snapshot bool
	// amounts counts the stored instalments by amount, and kept has the due dates of those that the file has unmoved.
	amounts map[money.Amount]int
	kept    []date.Day
}

func newMoves(stored, matched []store.Receivable, snapshot bool) moves {
	m := moves{snapshot: snapshot, amounts: map[money.Amount]int{}}
	for _, r := range stored {
		m.amounts[r.Amount]++
	}
	for _, r := range matched {
		if r.ID != 0 {
			m.kept = append(m.kept, r.DueOn)
		}
	}
	slices.Sort(m.kept)
	return m
}

// identifies reports whether a receivable is the only one that has an entry's amount.
func (m moves) identifies(e *entry, r store.Receivable) bool {
	return m.amounts[r.Amount] == 1 && r.Amount == cmp.Or(e.amount.Amount, e.open.Amount+e.paid.Amount)
}

// allows reports whether an entry can be a receivable that has another due date.
func (m moves) allows(e *entry, r store.Receivable) bool {
	isPaid := e.status == paidInFull || e.paidOn != date.Always || e.open.given && e.open.Amount == 0 || e.paid.given && e.paid.Amount == r.Amount
	switch {
	case !e.sharesSign(r):
		return false
	case e.due <= r.DueOn || r.Amount < 0:
		return true
	case r.SettledOn != date.Never:
		const shortestInterval = 28 // Days between instalments.
		putOff := !r.Vanished && e.due-r.DueOn < shortestInterval && e.amount.Amount == r.Amount && len(m.amounts) == 1 && m.amounts[r.Amount] == 1
		return putOff || isPaid && (!e.amount.given || e.amount.Amount == r.Amount)
	}
	// A snapshot closes the one that has left it, so there a new instalment cannot be a twin.
	return !m.snapshot || e.amount.Amount == r.Amount || !e.amount.given && e.open.Amount <= r.Amount
}

// passes reports whether moving a receivable to an entry's due date would take it past an instalment that has stayed.
func (m moves) passes(e *entry, r store.Receivable) bool {
	next, _ := slices.BinarySearch(m.kept, r.DueOn+1)
	return next < len(m.kept) && m.kept[next] < e.due
}

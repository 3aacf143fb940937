package imports

import (
	"cmp"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// rescheduleRules decide whether a row with a new due date is a stored instalment that was rescheduled, or the next instalment
// after one that was paid.
type rescheduleRules struct {
	snapshot bool
	// amounts counts the stored instalments by amount, and unchanged has the due dates of those that already match a
	// row.
	amounts   map[money.Amount]int
	unchanged []date.Day
}

func newRescheduleRules(stored, matched []store.Receivable, snapshot bool) rescheduleRules {
	m := rescheduleRules{snapshot: snapshot, amounts: map[money.Amount]int{}}
	for _, r := range stored {
		m.amounts[r.Amount]++
	}
	for _, r := range matched {
		if r.ID != 0 {
			m.unchanged = append(m.unchanged, r.DueOn)
		}
	}
	slices.Sort(m.unchanged)
	return m
}

// identifies reports whether a receivable is the only one that has an entry's amount.
func (m rescheduleRules) identifies(e *entry, r store.Receivable) bool {
	return m.amounts[r.Amount] == 1 && r.Amount == cmp.Or(e.amount.Amount, e.open.Amount+e.paid.Amount)
}

// allows reports whether an entry can be a receivable that has another due date.
func (m rescheduleRules) allows(e *entry, r store.Receivable) bool {
	isPaid := e.status == paidInFull || e.paidOn != date.Always || e.open.given && e.open.Amount == 0 || e.paid.given && e.paid.Amount == r.Amount
	switch {
	case !e.sharesSign(r):
		return false
	case e.due <= r.DueOn || r.Amount < 0:
		return true
	case r.SettledOn != date.Never:
		const minIntervalDays = 28 // Days between instalments.
		postponed := !r.Vanished && e.due-r.DueOn < minIntervalDays && e.amount.Amount == r.Amount && len(m.amounts) == 1 && m.amounts[r.Amount] == 1
		return postponed || isPaid && (!e.amount.given || e.amount.Amount == r.Amount)
	}
	// A snapshot closes the instalment that it lacks, so taking the row for a new instalment cannot double the debt.
	return !m.snapshot || e.amount.Amount == r.Amount || !e.amount.given && e.open.Amount <= r.Amount
}

// skipsInstalment reports whether moving a receivable to an entry's due date would take it past an unchanged instalment.
func (m rescheduleRules) skipsInstalment(e *entry, r store.Receivable) bool {
	next, _ := slices.BinarySearch(m.unchanged, r.DueOn+1)
	return next < len(m.unchanged) && m.unchanged[next] < e.due
}

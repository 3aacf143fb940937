package intake

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/hongyan-sms/hongyan/internal/day"
	"github.com/hongyan-sms/hongyan/internal/field"
	"github.com/hongyan-sms/hongyan/internal/problem"
	"github.com/hongyan-sms/hongyan/internal/receivable/store"
)

var (
	errTwins = problem.Define(problem.Invalid, "same_number_and_due_date",
		"lines %d and %d share a number and a due date; give each its instalment, or have them added up if they are lines of one invoice",
		"第 %d 行与第 %d 行的单号和到期日相同；请分别填写期数，若为同一单据的多行明细，请选择合计")
	errOtherLine = problem.Define(problem.Invalid, "other_line_rejected",
		"line %d of the same number is rejected, so the sum would be wrong", "同一单号的第 %d 行被拒绝，因此无法得出正确的合计")
	errLinesDiffer = problem.Define(problem.Invalid, "lines_differ",
		"lines %d and %d differ in customer or currency, so they cannot be added", "第 %d 行与第 %d 行的客户或币种不同，无法合计")
)

// fold makes one entry of the rows of a number that mean the same receivable. They are in the order of the file.
func fold(entries []*entry, sum bool) (folded []*entry) {
	if len(entries) == 1 {
		return entries
	}
	type key struct {
		instalment    string
		due, invoiced day.Day
	}
	firsts, spoilt := map[key]*entry{}, slices.IndexFunc(entries, func(e *entry) bool { return e.fault != nil })
	for _, e := range entries {
		k := key{instalment: e.instalment}
		if e.instalment == "" {
			if k.due = e.due; e.due == day.Always {
				k.invoiced = e.invoiced
			}
		}
		first := firsts[k]
		switch {
		case e.fault != nil:
		case sum && spoilt >= 0:
			e.fault = errOtherLine.New(entries[spoilt].rows[0].Line)
		case first == nil:
			firsts[k] = e
		default:
			first.absorb(e, sum)
			continue
		}
		folded = append(folded, e)
	}
	return folded
}

// absorb takes in a later row. What that gives wins, or is added to a sum.
func (e *entry) absorb(later *entry, sum bool) {
	differ := func(a, b string) bool { return a != "" && b != "" && field.Key(a) != field.Key(b) }
	switch lines := []any{e.rows[0].Line, later.rows[0].Line}; {
	case e.fault != nil:
	case !sum && e.instalment == "":
		e.fault = errTwins.New(lines...).WithHint("lines=sum adds them up")
	case sum && (differ(e.customer, later.customer) || differ(e.currency, later.currency) || differ(e.signed, later.signed)):
		e.fault = errLinesDiffer.New(lines...)
	}
	e.rows = append(e.rows, later.rows...)
	for to, next := range map[*figure]figure{&e.amount: later.amount, &e.paid: later.paid, &e.open: later.open} {
		const tooLarge = 1e18 // A sum that gets here is refused, and must not wrap round.
		if next.given && sum && to.Amount > -tooLarge && to.Amount < tooLarge {
			*to = figure{to.Amount + next.Amount, true}
		} else if next.given && !sum {
			*to = next
		}
	}
	if !later.inherited {
		e.customer = cmp.Or(later.customer, e.customer)
	}
	e.owner, e.terms = cmp.Or(later.owner, e.owner), cmp.Or(later.terms, e.terms)
	e.currency, e.signed = cmp.Or(later.currency, e.currency), cmp.Or(later.signed, e.signed)
	e.invoiced, e.due, e.paidOn = cmp.Or(later.invoiced, e.invoiced), cmp.Or(later.due, e.due), cmp.Or(later.paidOn, e.paidOn)
	if !sum || e.disputed == nil || !*e.disputed { // One disputed line disputes the invoice.
		e.disputed = cmp.Or(later.disputed, e.disputed)
	}
}

// match returns, for each entry of one number, the stored receivable that it means. For a new one that has no ID, and
// only an instalment that is free. An entry with a fault takes part, so that no other row lands on its receivable.
func match(entries []*entry, stored []store.Receivable) []store.Receivable {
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
	left = slices.DeleteFunc(left, func(i int) bool { return take(i, entries[i].sharesDate) })
	spare := len(free) - len(left) // If the file has fewer, those that it has dropped are the settled ones.
	free = slices.DeleteFunc(free, func(r store.Receivable) bool {
		if spare <= 0 || r.SettledOn == day.Never {
			return false
		}
		spare--
		return true
	})
	left = slices.DeleteFunc(left, func(i int) bool { return take(i, entries[i].sharesSign) })
	if len(stored) > 0 || len(entries) > 1 {
		numberInstalments(matched, left, stored)
	}
	return matched
}

func (e *entry) sharesDate(r store.Receivable) bool {
	return r.DueOn == e.due || e.due == day.Always && e.invoiced != day.Always && r.InvoicedOn == e.invoiced && e.sharesSign(r)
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

package imports

import (
	"cmp"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

var (
	errDuplicateRows = problem.Define(problem.Invalid, "same_number_and_due_date",
		"lines %d and %d share a number and a due date; give each its instalment, or have them added up if they are lines of one invoice",
		"第 %d 行与第 %d 行的单号和到期日相同；请分别填写期数，若为同一单据的多行明细，请选择合计")
	errOtherLine = problem.Define(problem.Invalid, "other_line_rejected",
		"line %d of the same number is rejected, so the sum would be wrong", "同一单号的第 %d 行被拒绝，因此无法得出正确的合计")
	errLinesDiffer = problem.Define(problem.Invalid, "lines_differ",
		"lines %d and %d differ in customer or currency, so they cannot be added", "第 %d 行与第 %d 行的客户或币种不同，无法合计")
)

// combineEntries combines the entries of one number that mean the same receivable: the same instalment, or else the same date.
// The entries are in the order of the file.
func combineEntries(entries []*entry, sum bool) (combined []*entry) {
	if len(entries) == 1 {
		return entries
	}
	type key struct {
		instalment    string
		due, invoiced date.Day
	}
	firsts := map[key]*entry{}
	firstRejected := slices.IndexFunc(entries, func(e *entry) bool { return e.fault != nil })
	for _, e := range entries {
		k := key{instalment: e.instalment}
		if e.instalment == "" {
			k.due = e.due
			if e.due == date.Always {
				k.invoiced = e.invoiced
			}
		}
		first := firsts[k]
		switch {
		case e.fault != nil, e.status == void:
		case sum && firstRejected >= 0:
			e.fault = errOtherLine.New(entries[firstRejected].rows[0].Line)
		case first == nil:
			firsts[k] = e
		default:
			first.merge(e, sum)
			continue
		}
		combined = append(combined, e)
	}
	return combined
}

// merge merges a later row into e. Its values replace those of e, except that amounts are added if sum is set.
func (e *entry) merge(later *entry, sum bool) {
	differ := func(a, b string) bool { return a != "" && b != "" && store.MatchKey(a) != store.MatchKey(b) }
	switch lines := []any{e.rows[0].Line, later.rows[0].Line}; {
	case e.fault != nil:
	case !sum && e.instalment == "":
		e.fault = errDuplicateRows.New(lines...).WithHint("lines=sum adds them up")
	case sum && (differ(e.customer, later.customer) || differ(e.currency, later.currency) || differ(e.currencySign, later.currencySign)):
		e.fault = errLinesDiffer.New(lines...)
	}
	e.rows = append(e.rows, later.rows...)
	if sum {
		e.alignLines(later)
	} else if later.status != issued {
		e.status = later.status
	}
	e.blankBalance, e.foreign = e.blankBalance || later.blankBalance, e.foreign || later.foreign
	for to, next := range map[*optionalAmount]optionalAmount{&e.amount: later.amount, &e.paid: later.paid, &e.open: later.open} {
		if next.given && sum {
			*to = optionalAmount{addCapped(to.Amount, next.Amount), true}
		} else if next.given {
			*to = next
		}
	}
	if !later.inherited {
		e.customer, e.code = cmp.Or(later.customer, e.customer), cmp.Or(later.code, e.code)
	}
	e.owner, e.terms = cmp.Or(later.owner, e.owner), cmp.Or(later.terms, e.terms)
	e.currency, e.currencySign = cmp.Or(later.currency, e.currency), cmp.Or(later.currencySign, e.currencySign)
	e.invoiced = cmp.Or(later.invoiced, e.invoiced)
	e.due = cmp.Or(later.due, e.due)
	e.paidOn = cmp.Or(later.paidOn, e.paidOn)
	if !sum || e.disputed == nil || !*e.disputed { // One disputed line disputes the invoice.
		e.disputed = cmp.Or(later.disputed, e.disputed)
	}
}

// alignLines lets two lines of an invoice be added although only one is paid, or only one has a balance.
func (e *entry) alignLines(later *entry) {
	hasBalance := e.open.given || later.open.given
	for _, line := range []*entry{e, later} {
		if line.status == paidInFull && e.status != later.status {
			line.paid = line.amount
		}
		if hasBalance && !line.open.given && line.paid.given {
			line.open = optionalAmount{line.amount.Amount - line.paid.Amount, true}
		}
	}
	if e.status != later.status {
		e.status = issued
	}
}

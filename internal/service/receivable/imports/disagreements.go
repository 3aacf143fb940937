package imports

import (
	"cmp"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

var (
	noteSettledByHand = problem.Define(problem.Conflict, "settled_by_hand",
		"the file has %s %s open, but it was settled by hand on %s, and stays so", "文件中未收 %s %s，但此单已于 %s 手工结清，仍保持结清")
	noteSettledByFile = problem.Define(problem.Conflict, "settled_by_file",
		"the file has %s %s open, but another file settled it on %s, and it stays so", "文件中未收 %s %s，但另一文件已于 %s 将其结清，仍保持结清")
	notePaidDate = problem.Define(problem.Conflict, "closed_by_paid_date",
		"the file has %s %s open, but its paid date settles it on %s", "文件中未收 %s %s，但其结清日期为 %s，已按结清处理")
	notePaidMore = problem.Define(problem.Conflict, "paid_more",
		"the file has %s %s open, but the payments that are recorded leave %s", "文件中未收 %s %s，而按已登记的回款应为 %s")
)

// reportEntry adds an entry's open amount to the report's totals, and records a disagreement if the books give another.
func (p *plan) reportEntry(e *entry, r store.Receivable, total optionalAmount, payments []store.Payment) {
	day := p.job.Options.Date()
	var paid money.Amount
	for _, payment := range payments {
		if payment.PaidOn <= day {
			paid += payment.Amount
		}
	}
	// With no figure, a row says that its invoice is open only by its status, or by being in a list of open ones.
	listedOpen := p.job.Options.Snapshot || e.status == unpaid || p.file.has(paidDateField)
	left := r.Amount - total.Amount
	switch {
	case e.paidOn != date.Always && r.ClosedOn <= day:
		left = 0
	case total.given:
	case !listedOpen && r.ClosedOn <= day:
		left = 0
	case !listedOpen || paid != r.Amount:
		left = r.Amount - paid
	}
	p.addTotal(r, left)

	var note *problem.Problem
	switch open := left.In(r.Currency); {
	case left == 0 && e.open.Amount != 0 && r.ClosedOn <= day:
		note = notePaidDate.New(e.open.In(r.Currency), r.Currency, r.ClosedOn)
	case left == 0:
	case r.ClosedOn <= day && (r.ClosedByFile || r.Vanished):
		note = noteSettledByFile.New(open, r.Currency, r.ClosedOn)
	case r.ClosedOn <= day:
		note = noteSettledByHand.New(open, r.Currency, r.ClosedOn)
	case r.Amount-paid != left:
		note = notePaidMore.New(open, r.Currency, (r.Amount - paid).In(r.Currency))
	}
	if note != nil {
		p.disagreements = append(p.disagreements, store.Disagreement{Number: r.Number, Instalment: r.Instalment, Note: note})
	}
}

func (p *plan) addTotal(r store.Receivable, left money.Amount) {
	one := store.ImportTotal{Currency: r.Currency, Open: max(left, 0), Credit: min(left, 0)}
	if r.Amount > 0 {
		one.Paid = r.Amount - left
	}
	p.totals = addTotal(p.totals, one)
}

// addTotal keeps the totals in the order of their currencies.
func addTotal(totals []store.ImportTotal, one store.ImportTotal) []store.ImportTotal {
	at, found := slices.BinarySearchFunc(totals, one, func(a, b store.ImportTotal) int { return cmp.Compare(a.Currency, b.Currency) })
	if !found {
		return slices.Insert(totals, at, one)
	}
	sum := &totals[at]
	sum.Open = addCapped(sum.Open, one.Open)
	sum.Paid = addCapped(sum.Paid, one.Paid)
	sum.Credit = addCapped(sum.Credit, one.Credit)
	return totals
}

package imports

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// batch holds the entries of some numbers, those of each number together.
type batch [][]*entry

// plan is what a batch does to the books as they stood when it was made.
type plan struct {
	job  *Job
	file *file

	stored   map[string][]store.Receivable
	payments map[ident.ID][]store.Payment
	// debtors has them by store.MatchKey.
	debtors map[string][]store.Debtor

	changed        []store.Receivable
	paid           []store.ImportedPayment
	changedDebtors map[ident.ID]store.Debtor
	// reassigned lists the stored debtors that get an owner, and present the receivables that the batch names.
	reassigned, present []ident.ID
	// reopened lists those that are owed again.
	reopened []ident.ID
	// taken has the due dates of the rows that are stored.
	taken []takenRow

	created, updated, duplicates, notOwed int
	// rejected holds entries, each with its fault.
	rejected      []*entry
	totals        []store.ImportTotal
	disagreements []store.Disagreement
}

func (r *run) plan(ctx context.Context, q db.Querier, f *file, b batch) (*plan, error) {
	p := &plan{job: &r.job, file: f, changedDebtors: map[ident.ID]store.Debtor{}}
	if err := p.load(ctx, q, b); err != nil {
		return nil, err
	}
	for _, entries := range b {
		number := entries[0].number
		unmovable := func() func(store.Receivable) bool { return r.unmovable(entries, p.stored[number]) }
		for i, before := range match(entries, p.stored[number], p.job.Options.Snapshot, unmovable) {
			e := entries[i]
			e.reject(numberField, checkCorrectedRow(e, before, p.job.Options.Taken))
			if p.addEntry(e, before) {
				p.taken = append(p.taken, takenRow{number, e.due})
			}
		}
	}
	return p, nil
}

// addEntry plans one entry and counts its outcome. It reports whether the entry will be stored.
func (p *plan) addEntry(e *entry, before store.Receivable) bool {
	fault := e.fault
	if fault == nil && e.status != void {
		fault = problem.From(p.apply(e, before))
	}
	switch {
	case fault != nil:
		p.rejected = append(p.rejected, &entry{
			rows: e.rows, fault: fault, currency: e.currency, currencySign: e.currencySign, number: e.number, customer: e.customer, amount: e.amount, open: e.open, due: e.due,
		})
	case e.status == void:
		p.closeVoided(before)
		p.notOwed += len(e.rows)
	case before.ID == 0:
		p.created++
		p.duplicates += len(e.rows) - 1
	default:
		p.updated++
		p.duplicates += len(e.rows) - 1
	}
	if before.ID != 0 {
		p.present = append(p.present, before.ID)
	}
	if e.fault != nil { // A faulty row may mean any receivable of its number, so a snapshot must close none of them.
		for _, other := range p.stored[e.number] {
			p.present = append(p.present, other.ID)
		}
	}
	return fault == nil && e.status != void
}

func (p *plan) load(ctx context.Context, q db.Querier, b batch) error {
	var numbers []string
	names := map[string]bool{}
	for _, entries := range b {
		numbers = append(numbers, entries[0].number)
		for _, e := range entries {
			names[store.MatchKey(e.customer)], names[store.MatchKey(e.code)] = true, true
		}
	}
	stored, err := store.ReceivablesNumbered(ctx, q, p.job.Merchant, p.job.Book, numbers)
	if err != nil {
		return fmt.Errorf("load receivables: %w", err)
	}
	p.stored, p.debtors = make(map[string][]store.Receivable, len(stored)), make(map[string][]store.Debtor, len(names))
	for _, r := range stored {
		p.stored[r.Number] = append(p.stored[r.Number], r)
	}
	debtors, err := store.DebtorsNamed(ctx, q, p.job.Merchant, slices.Collect(maps.Keys(names)))
	if err != nil {
		return fmt.Errorf("load debtors: %w", err)
	}
	for _, d := range debtors {
		key := store.MatchKey(d.Name)
		p.debtors[key] = append(p.debtors[key], d)
	}
	p.payments, err = paymentsOf(ctx, q, p.job.Merchant, stored)
	return err
}

// paymentsOf loads payments, but skips the query for receivables that have none, which are most.
func paymentsOf(ctx context.Context, q db.Querier, merchant ident.Merchant, receivables []store.Receivable) (map[ident.ID][]store.Payment, error) {
	var paid []ident.ID
	for _, r := range receivables {
		if r.Paid != 0 || r.LastPaidOn != date.Always {
			paid = append(paid, r.ID)
		}
	}
	all := map[ident.ID][]store.Payment{}
	for some := range slices.Chunk(paid, batchRows) {
		payments, err := store.Payments(ctx, q, merchant, some...)
		if err != nil {
			return nil, err
		}
		maps.Copy(all, payments)
	}
	return all, nil
}

func (p *plan) addTo(counts *store.ImportProgress) {
	counts.Created += p.created
	counts.Updated += p.updated
	counts.Duplicates += p.duplicates
	counts.NotOwed += p.notOwed
	// The lists are copied, since the transaction that counts them may be rolled back.
	counts.Totals, counts.FileTotals = slices.Clone(counts.Totals), slices.Clone(counts.FileTotals)
	for _, total := range p.totals {
		counts.Totals = addTotal(counts.Totals, total)
	}
	for _, e := range p.rejected {
		counts.Rejected += len(e.rows)
		p.file.moveToRejected(e, counts.FileTotals)
	}
	counts.Disagreements += len(p.disagreements)
	listed := slices.Concat(counts.DisagreementList, p.disagreements)
	counts.DisagreementList = listed[:min(len(listed), maxDisagreements)]
}

func (p *plan) save(ctx context.Context, t writeTx) error {
	merchant := p.job.Merchant
	for i := range p.changed {
		p.changed[i].Revision = t.revision
	}
	debtors := slices.SortedFunc(maps.Values(p.changedDebtors), func(a, b store.Debtor) int { return cmp.Compare(a.ID, b.ID) })
	if err := store.SaveDebtors(ctx, t.tx, merchant, debtors...); err != nil {
		return fmt.Errorf("save debtors: %w", err)
	}
	for _, debtor := range p.reassigned {
		if err := store.MarkDebtorChanged(ctx, t.tx, merchant, debtor, p.job.Options.Today, t.revision); err != nil {
			return fmt.Errorf("mark receivables changed: %w", err)
		}
	}
	if p.created > 0 {
		if err := store.AddBook(ctx, t.tx, merchant, p.job.Book, p.job.Options.Date()); err != nil {
			return fmt.Errorf("add book: %w", err)
		}
	}
	if err := store.SaveReceivables(ctx, t.tx, merchant, p.changed...); err != nil {
		return fmt.Errorf("save receivables: %w", err)
	}
	for some := range slices.Chunk(p.reopened, batchRows) {
		if err := store.RestartChases(ctx, t.tx, merchant, some, p.job.Options.Today); err != nil {
			return fmt.Errorf("restart escalation: %w", err)
		}
	}
	return store.SaveImportedPayments(ctx, t.tx, merchant, p.paid)
}

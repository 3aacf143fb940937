package imports

import (
	"cmp"
	"context"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

const (
	// maxTakenNumbers limits the stored numbers that are remembered. As many again are kept for numbers with rejected
	// rows.
	maxTakenNumbers = 2000
	// A number with more due dates than this counts as not known.
	maxDueDates = 60
	// A retyped row is compared with up to maxRejectsKept rejected rows of each of the last maxEarlierImports imports.
	maxRejectsKept, maxEarlierImports = 200, 10
)

var errDuplicateStored = problem.Define(problem.Invalid, "same_number_and_due_date",
	"another row of the first file has this number and due date; give each its instalment, or import them together and have them added up",
	"原文件中已有单号和到期日相同的另一行；请分别填写期数，或将各行一起导入并选择合计")

// rowHistory records which rows an import stored and rejected. With it, a corrected row that is imported later, under
// any number, is not mistaken for a stored instalment with a changed due date.
type rowHistory struct {
	Taken   store.TakenRows `json:"taken_rows,omitzero"`
	Lacking []rejectedRow   `json:"lacking,omitempty"`
	// importID is set when the history is loaded. Receivables added since that import have greater IDs.
	importID ident.ID
}

type takenRow struct {
	number string
	due    date.Day
}

// rejectedRow is what could be read of a rejected row. It has a checksum of the customer, so as to keep no name.
type rejectedRow struct {
	Number   string       `json:"number,omitempty"`
	Customer uint32       `json:"customer,omitempty"`
	Amount   money.Amount `json:"amount,omitempty"`
	Due      date.Day     `json:"due,omitempty"`
}

func rejectedRowOf(e *entry) rejectedRow {
	l := rejectedRow{Customer: crc32.ChecksumIEEE([]byte(store.MatchKey(e.customer))), Amount: cmp.Or(e.amount.Amount, e.open.Amount), Due: e.due}
	if checkNumber(e.number) == nil && len(e.number) <= maxHeaderLength {
		l.Number = strings.Clone(e.number)
	}
	return l
}

// mayBe reports whether row can be a corrected version of l.
func (l rejectedRow) mayBe(row rejectedRow) bool {
	if l.Number == "" {
		return l.Customer == row.Customer && l.Amount == row.Amount && l.Due == row.Due
	}
	if l.Amount != 0 && l.Due != date.Always { // Something else was wrong with it.
		return l.Number == row.Number && l.Due == row.Due
	}
	return l.Number == row.Number && cmp.Or(l.Amount, row.Amount) == row.Amount && cmp.Or(l.Due, row.Due) == row.Due
}

func newRowHistory(o store.ImportOptions) rowHistory {
	return rowHistory{Taken: store.TakenRows{Dates: orEmpty(maps.Clone(o.Taken.Dates)), Whole: o.Taken.Whole || !o.Mended}}
}

// record records the stored and rejected rows of a saved plan.
func (m *rowHistory) record(p *plan) {
	o, dates := p.job.Options, m.Taken.Dates
	for _, e := range p.rejected {
		l := rejectedRowOf(e)
		if len(m.Lacking) < maxRejectsKept {
			m.Lacking = append(m.Lacking, l)
		}
		if _, listed := dates[l.Number]; !listed && l.Number != "" && len(dates) < 2*maxTakenNumbers && (o.Taken.Whole || !o.Mended) {
			dates[l.Number] = []date.Day{}
		}
	}
	for _, row := range p.taken {
		if _, listed := dates[row.number]; len(dates[row.number]) < maxDueDates && (listed || m.Taken.Whole && len(dates) < maxTakenNumbers) {
			dates[strings.Clone(row.number)] = append(slices.Clip(dates[row.number]), row.due)
		} else {
			delete(dates, row.number)
			m.Taken.Whole = false
		}
	}
}

// mayHaveStored reports whether the import may have stored r. It is true when that is unknown, since a user notices an extra
// instalment but not an overwritten one.
func mayHaveStored(taken store.TakenRows, r store.Receivable) bool {
	dates, listed := taken.Dates[r.Number]
	return !listed && !taken.Whole || slices.Contains(dates, r.DueOn)
}

// loadRowHistories loads the row histories of recent imports into the same book. The result need not be saved for a
// retry, since no other file of the merchant is imported meanwhile.
func (r *run) loadRowHistories(ctx context.Context, names []string) error {
	if o := r.job.Options; r.job.Kind != Receivables || o.Snapshot || o.Forget || importing.ReasonColumns(names) > 0 {
		return nil
	}
	origins, err := r.history.ListWithRejects(ctx, r.db, r.job.Job, maxEarlierImports)
	for _, o := range origins {
		o.ForRejects.importID = o.Import
		if o.ForRejects.Book == r.job.Book {
			r.earlier = append(r.earlier, o.ForRejects.rowHistory)
		}
	}
	return err
}

// unmovable returns a test for the receivables whose due date these entries must not change. If all the entries are
// corrected rejects, those are the receivables from other rows of the same file: the ones that it stored, and the ones
// that were corrected earlier.
func (r *run) unmovable(entries []*entry, stored []store.Receivable) func(store.Receivable) bool {
	if o := &r.job.Options; o.Mended {
		return func(one store.Receivable) bool { return mayHaveStored(o.Taken, one) || one.ID > o.Remembered.Import }
	}
	for _, m := range r.earlier {
		waiting := m.countMatches(entries)
		for _, one := range stored {
			if one.ID > m.importID && !mayHaveStored(m.Taken, one) && one.Amount == rejectedRowOf(entries[0]).Amount {
				waiting-- // This reject was already imported again.
			}
		}
		if waiting >= len(entries) {
			return func(one store.Receivable) bool { return mayHaveStored(m.Taken, one) || one.ID > m.importID }
		}
	}
	return func(store.Receivable) bool { return false }
}

// countMatches counts the rejected rows that the entries may be corrections of. It returns zero if some entry matches none.
func (m rowHistory) countMatches(entries []*entry) int {
	found := map[int]bool{}
	for _, e := range entries {
		row, fits := rejectedRowOf(e), false
		for at, l := range m.Lacking {
			if l.mayBe(row) {
				found[at], fits = true, true
			}
		}
		if !fits {
			return 0
		}
	}
	return len(found)
}

// checkCorrectedRow refuses a corrected row that has the number and due date of a stored row of its own file, which it would
// overwrite.
func checkCorrectedRow(e *entry, before store.Receivable, taken store.TakenRows) *problem.Problem {
	if before.ID != 0 && e.instalment == "" && e.status != void && slices.Contains(taken.Dates[before.Number], before.DueOn) {
		return errDuplicateStored.New()
	}
	return nil
}

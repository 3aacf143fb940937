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
	// So many numbers are kept of the rows that were stored, and as many again of those that have rejected rows too.
	mostTaken = 2000
	// A number with more due dates than this counts as not known.
	mostParts = 60
	// A row that is typed again is compared with so many rejected rows of so many imports.
	mostLacking, importsRecalled = 200, 10
)

var errTwinStored = problem.Define(problem.Invalid, "same_number_and_due_date",
	"another row of the first file has this number and due date; give each its instalment, or import them together and have them added up",
	"原文件中已有单号和到期日相同的另一行；请分别填写期数，或将各行一起导入并选择合计")

// remainder is what an import has stored and rejected. It keeps a rejected row that comes back, under whatever number,
// from being taken for a stored instalment whose due date has moved.
type remainder struct {
	Taken   store.TakenRows `json:"taken_rows,omitzero"`
	Lacking []lackingRow    `json:"lacking,omitempty"`
	// of is the import, once it is recalled. What was added since has a greater ID.
	of ident.ID
}

type takenRow struct {
	number string
	due    date.Day
}

// lackingRow is what could be read of a rejected row. It has a checksum of the customer, so as to keep no name.
type lackingRow struct {
	Number   string       `json:"number,omitempty"`
	Customer uint32       `json:"customer,omitempty"`
	Amount   money.Amount `json:"amount,omitempty"`
	Due      date.Day     `json:"due,omitempty"`
}

func lackOf(e *entry) lackingRow {
	l := lackingRow{Customer: crc32.ChecksumIEEE([]byte(store.MatchKey(e.customer))), Amount: cmp.Or(e.amount.Amount, e.open.Amount), Due: e.due}
	if checkNumber(e.number) == nil && len(e.number) <= longestHeader {
		l.Number = strings.Clone(e.number)
	}
	return l
}

// mayBe reports whether a row can be this one, mended.
func (l lackingRow) mayBe(row lackingRow) bool {
	if l.Number == "" {
		return l.Customer == row.Customer && l.Amount == row.Amount && l.Due == row.Due
	}
	if l.Amount != 0 && l.Due != date.Always { // Something else was wrong with it.
		return l.Number == row.Number && l.Due == row.Due
	}
	return l.Number == row.Number && cmp.Or(l.Amount, row.Amount) == row.Amount && cmp.Or(l.Due, row.Due) == row.Due
}

func newRemainder(o store.ImportOptions) remainder {
	return remainder{Taken: store.TakenRows{Dates: orEmpty(maps.Clone(o.Taken.Dates)), Whole: o.Taken.Whole || !o.Mended}}
}

// note takes in a plan that has been stored.
func (m *remainder) note(p *plan) {
	o, dates := p.job.Options, m.Taken.Dates
	for _, e := range p.rejected {
		l := lackOf(e)
		if len(m.Lacking) < mostLacking {
			m.Lacking = append(m.Lacking, l)
		}
		if _, listed := dates[l.Number]; !listed && l.Number != "" && len(dates) < 2*mostTaken && (o.Taken.Whole || !o.Mended) {
			dates[l.Number] = []date.Day{}
		}
	}
	for _, row := range p.taken {
		if _, listed := dates[row.number]; len(dates[row.number]) < mostParts && (listed || m.Taken.Whole && len(dates) < mostTaken) {
			dates[strings.Clone(row.number)] = append(slices.Clip(dates[row.number]), row.due)
		} else {
			delete(dates, row.number)
			m.Taken.Whole = false
		}
	}
}

// mayHave is also true where it is not known, since a part too many is seen and a lost one is not.
func mayHave(taken store.TakenRows, r store.Receivable) bool {
	dates, listed := taken.Dates[r.Number]
	return !listed && !taken.Whole || slices.Contains(dates, r.DueOn)
}

// recallRemainders stores nothing, since no other file of the merchant's is imported meanwhile.
func (r *run) recallRemainders(ctx context.Context, names []string) error {
	if o := r.job.Options; r.job.Kind != Receivables || o.Snapshot || o.Forget || importing.ReasonColumns(names) > 0 {
		return nil
	}
	origins, err := r.history.ListWithRejects(ctx, r.db, r.job.Job, importsRecalled)
	for _, o := range origins {
		if o.ForRejects.of = o.Import; o.ForRejects.Book == r.job.Book {
			r.earlier = append(r.earlier, o.ForRejects.remainder)
		}
	}
	return err
}

// unmovable tells, if all of a number's rows are rejected ones that have come back, which receivables other rows of their
// file gave: those that it stored, and those that were mended first.
func (r *run) unmovable(entries []*entry, stored []store.Receivable) func(store.Receivable) bool {
	if o := &r.job.Options; o.Mended {
		return func(one store.Receivable) bool { return mayHave(o.Taken, one) || one.ID > o.Remembered.Import }
	}
	for _, m := range r.earlier {
		waiting := m.waiting(entries)
		for _, one := range stored {
			if one.ID > m.of && !mayHave(m.Taken, one) && one.Amount == lackOf(entries[0]).Amount {
				waiting-- // It has come back before.
			}
		}
		if waiting >= len(entries) {
			return func(one store.Receivable) bool { return mayHave(m.Taken, one) || one.ID > m.of }
		}
	}
	return func(store.Receivable) bool { return false }
}

// waiting counts the rejected rows that some entries can be. It is zero if any of them can be none.
func (m remainder) waiting(entries []*entry) int {
	found := map[int]bool{}
	for _, e := range entries {
		row, fits := lackOf(e), false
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

// checkMended refuses a mended row that would have been a twin in its own file, and would now replace the other.
func checkMended(e *entry, before store.Receivable, taken store.TakenRows) *problem.Problem {
	if before.ID != 0 && e.instalment == "" && e.status != void && slices.Contains(taken.Dates[before.Number], before.DueOn) {
		return errTwinStored.New()
	}
	return nil
}

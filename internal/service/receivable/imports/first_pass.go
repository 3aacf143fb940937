package imports

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"unique"

	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/team"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/terms"
)

// firstPass is what is needed only while a file is read.
type firstPass struct {
	*file
	groups   *groups
	sections sections
	remarks  *remarks
	survey   *sheet.Survey
	leftOut  *leftOut
	running  runningBalance
	staff    *team.Team
	money    []int

	balances, blankBalances int
	// above has the latest names, lastNumber the latest number, and firstLine the line at which that began.
	above      map[string]string
	lastNumber string
	firstLine  int
}

func (r *run) sortRows(ctx context.Context, table *sheet.Table, f *firstPass) error {
	var packed []byte
	for {
		row, err := table.Next()
		if errors.Is(err, io.EOF) {
			f.remarks.flush("", true, false)
			return nil
		} else if err != nil {
			return err
		}
		kind, inherited := f.groups.take(&row)
		f.sections.take(kind, &row)
		if kind != dataRow && row.Fault == nil {
			f.counts.Skipped++
			f.remarks.hear(kind, row.Cells)
			f.totals.addOther(kind, row)
			continue
		}
		number := f.number(row.Cells)
		if !f.countMergedOnce(&row, number) {
			f.counts.Skipped++
			continue
		}
		r.claim.RowsRead.Add(1)
		f.fillDittos(row)
		f.totals.addData(row)
		f.remarks.addData(f.cell(row.Cells, customerField), f.sections.gives(currencyField), row.Cells, f.money)
		owed := f.raisesDebt(row.Cells)
		if row.Fault == nil {
			f.statuses.count(row, owed)
		}
		if row.Fault = cmp.Or(row.Fault, checkNumber(number)); row.Fault == nil {
			f.learn(row, owed)
		}
		if err := importing.ReserveExtra(ctx, r.heldBytes(f.file)); err != nil {
			return err
		}
		packed = pack(packed[:0], row, inherited)
		if err := f.rows.Add(number, packed); err != nil {
			return err
		}
	}
}

// heldBytes is the memory that the rows so far take outside the sorter, or will when a snapshot lists them as present.
func (r *run) heldBytes(f *file) (bytes int64) {
	const perMapEntry, perPresent = 40, 12
	if r.job.Options.Snapshot {
		bytes = perPresent * r.claim.RowsRead.Load()
	}
	return bytes + perMapEntry*int64(len(f.terms)+len(f.strangers)+len(f.sharedLines))
}

var dittos = []string{"同上", "〃", "″", "ditto"}

func (f *firstPass) fillDittos(row sheet.Row) {
	for _, name := range []string{customerField, ownerField, termsField, currencyField} {
		if cell := f.cell(row.Cells, name); slices.Contains(dittos, cell) {
			row.Cells[f.of[name]] = f.above[name]
		} else if cell != "" {
			f.above[name] = cell
		}
	}
}

func (f *firstPass) learn(row sheet.Row, owed bool) {
	for _, name := range dateFields {
		f.survey.Add(row.Line, f.of[name], f.cell(row.Cells, name))
	}
	for _, at := range f.money {
		digits, _ := unmarked(row.Cells[at])
		f.survey.Add(row.Line, at, digits)
	}
	f.leftOut.add(row, owed)
	f.running.add(f.file, row)
	if balance := f.cell(row.Cells, openField); !sheet.IsPlaceholder(balance) || dashedZero.MatchString(balance) {
		f.balances++
	} else if f.has(openField) {
		f.blankBalances++
	}
	if owner := identifier(stated(f.cell(row.Cells, ownerField))); owner != "" && f.staff.Find(owner) == nil && !f.strangers[f.hash(owner)] {
		if f.strangers[f.hash(owner)] = true; len(f.strangers) <= mostExamples {
			f.counts.UnknownOwnerNames = append(f.counts.UnknownOwnerNames, fmt.Sprintf("%.100s", owner))
		}
	}
	if spelled, customer := identifier(f.cell(row.Cells, termsField)), f.cell(row.Cells, customerField); spelled != "" && f.termsOf(customer) == "" {
		if _, err := terms.Parse(spelled); err == nil {
			f.terms[f.hash(customer)] = unique.Make(spelled)
		}
	}
}

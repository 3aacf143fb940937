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

// firstPass holds the state that is needed only while a file's rows are first read.
type firstPass struct {
	*file
	groups   *groups
	sections sections
	hints    *fileHints
	survey   *sheet.Survey
	unmapped *unmappedColumns
	running  runningBalance
	staff    *team.Team
	money    []int

	balances, blankBalances int
	// lastValues has the latest value of each field that a ditto mark may repeat. lastNumber is the latest invoice
	// number, and firstLine the line of its first row.
	lastValues map[string]string
	lastNumber string
	firstLine  int
}

// sortRows reads every row, collects evidence about the file's layout, and adds the rows of data to the sorter.
func (r *run) sortRows(ctx context.Context, table *sheet.Table, f *firstPass) error {
	var packed []byte
	for {
		row, err := table.Next()
		if errors.Is(err, io.EOF) {
			f.hints.flush("", true, false)
			return nil
		}
		if err != nil {
			return err
		}
		kind, inherited := f.groups.classify(&row)
		f.sections.apply(kind, &row)
		if kind != dataRow && row.Fault == nil {
			f.counts.Skipped++
			f.hints.addNonData(kind, row.Cells)
			f.totals.addNonData(kind, row)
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
		f.hints.addData(f.cell(row.Cells, customerField), f.sections.provides(currencyField), row.Cells, f.money)
		owed := f.isOwed(row.Cells)
		if row.Fault == nil {
			f.statuses.record(row, owed)
		}
		row.Fault = cmp.Or(row.Fault, checkNumber(number))
		if row.Fault == nil {
			f.inspect(row, owed)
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
	return bytes + perMapEntry*int64(len(f.terms)+len(f.unknownOwners)+len(f.sharedLines))
}

var dittos = []string{"同上", "〃", "″", "ditto"}

func (f *firstPass) fillDittos(row sheet.Row) {
	for _, name := range []string{customerField, ownerField, termsField, currencyField} {
		if cell := f.cell(row.Cells, name); slices.Contains(dittos, cell) {
			row.Cells[f.of[name]] = f.lastValues[name]
		} else if cell != "" {
			f.lastValues[name] = cell
		}
	}
}

// inspect collects evidence from a valid row: its notation, its unmapped columns, unknown owners and its customer's
// terms.
func (f *firstPass) inspect(row sheet.Row, owed bool) {
	for _, name := range dateFields {
		f.survey.Add(row.Line, f.of[name], f.cell(row.Cells, name))
	}
	for _, at := range f.money {
		digits, _ := stripCreditMark(row.Cells[at])
		f.survey.Add(row.Line, at, digits)
	}
	f.unmapped.add(row, owed)
	f.running.add(f.file, row)
	if balance := f.cell(row.Cells, openField); !sheet.IsPlaceholder(balance) || dashedZero.MatchString(balance) {
		f.balances++
	} else if f.has(openField) {
		f.blankBalances++
	}
	if owner := identifier(textOrBlank(f.cell(row.Cells, ownerField))); owner != "" && f.staff.Find(owner) == nil && !f.unknownOwners[f.hash(owner)] {
		f.unknownOwners[f.hash(owner)] = true
		if len(f.unknownOwners) <= maxExamples {
			f.counts.UnknownOwnerNames = append(f.counts.UnknownOwnerNames, fmt.Sprintf("%.100s", owner))
		}
	}
	if spelled, customer := identifier(f.cell(row.Cells, termsField)), f.cell(row.Cells, customerField); spelled != "" && f.termsOf(customer) == "" {
		if _, err := terms.Parse(spelled); err == nil {
			f.terms[f.hash(customer)] = unique.Make(spelled)
		}
	}
}

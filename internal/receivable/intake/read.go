package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"unique"

	"github.com/hongyan-sms/hongyan/internal/field"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/problem"
	"github.com/hongyan-sms/hongyan/internal/receivable/store"
	"github.com/hongyan-sms/hongyan/internal/receivable/team"
	"github.com/hongyan-sms/hongyan/internal/receivable/terms"
	"github.com/hongyan-sms/hongyan/internal/sheet"
)

const (
	// The rows of one number are stored together.
	mostRowsOfNumber  = 5000
	mostBytesOfNumber = 8 << 20
	// A report names this many of what it counts.
	mostExamples = 20
)

var errCrowded = problem.Define(problem.Invalid, "too_many_lines",
	"the number %.40q has over %d rows or %d MB; check which column holds the numbers", "单号 %.40q 超过了 %d 行或 %d MB；请检查哪一列是单号")

// file is a file of receivables that has been read to its end.
type file struct {
	columns
	notation *notation
	// rows holds all its data, by number.
	rows *importing.Sorter
	// counts has what is known without the books.
	counts store.ImportProgress

	// terms has the first that the file gives each customer, so that the order of storing makes no difference. Like
	// strangers, the owners who are not staff, it goes by hash, as there may be a million.
	terms     map[uint64]unique.Handle[string]
	strangers map[uint64]bool
	seed      maphash.Seed
}

func (f *file) hash(name string) uint64 { return maphash.String(f.seed, field.Key(name)) }

func (f *file) termsOf(customer string) string {
	if agreed, found := f.terms[f.hash(customer)]; found {
		return agreed.Value()
	}
	return ""
}

// read sorts a file's rows, and settles how they are read.
func (r *run) read(ctx context.Context, content io.ReaderAt, rows *importing.Sorter) (*file, error) {
	table, err := r.open(ctx, content, sheet.IsDate)
	if err != nil {
		return nil, err
	}
	f := &file{rows: rows, terms: map[uint64]unique.Handle[string]{}, strangers: map[uint64]bool{}, seed: maphash.MakeSeed()}
	var doubt error
	f.columns, doubt = r.assignColumns(table)
	grouped := findGroups(table, &f.columns)
	err = cmp.Or(r.describe(ctx, table, f.columns), doubt, f.require(numberField), f.require(customerField),
		f.require(amountField, openField), f.require(dueDateField, invoiceDateField))
	if err != nil {
		return nil, err
	}
	staff, err := team.Load(ctx, r.db, r.job.Merchant)
	if err != nil {
		return nil, err
	}
	survey := table.Survey()
	var packed []byte
	for {
		row, err := table.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		isData, inherited := grouped.take(&row)
		if !isData && row.Fault == nil {
			f.counts.Skipped++
			continue
		}
		r.rowsRead.Add(1)
		number := f.number(row.Cells)
		if row.Fault = cmp.Or(row.Fault, checkNumber(number)); row.Fault == nil {
			f.learn(row, survey, staff)
		}
		if err := importing.ReserveExtra(ctx, r.remembered(f)); err != nil {
			return nil, err
		}
		packed = pack(packed[:0], row, inherited)
		if err := rows.Add(number, packed); err != nil {
			return nil, err
		}
	}
	f.counts.Skipped, f.counts.UnknownOwners = f.counts.Skipped+table.Skipped, len(f.strangers)
	if f.notation, err = r.settleNotation(table, f.columns, survey); err != nil {
		return nil, err
	}
	return f, f.checkCrowds()
}

// remembered is the memory that the rows so far take outside the sorter, or will when a snapshot lists them as present.
func (r *run) remembered(f *file) (bytes int64) {
	const perMapEntry, perPresent = 40, 12
	if r.job.Options.Snapshot {
		bytes = perPresent * r.rowsRead.Load()
	}
	return bytes + perMapEntry*int64(len(f.terms)+len(f.strangers))
}

func (f *file) learn(row sheet.Row, survey *sheet.Survey, staff *team.Team) {
	for _, name := range dateFields {
		survey.Add(row.Line, f.of[name], f.cell(row.Cells, name))
	}
	for _, name := range moneyFields {
		digits, _ := unmarked(f.cell(row.Cells, name))
		survey.Add(row.Line, f.of[name], digits)
	}
	if owner := identifier(stated(f.cell(row.Cells, ownerField))); owner != "" && staff.Find(owner) == nil && !f.strangers[f.hash(owner)] {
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

func (f *file) checkCrowds() error {
	var last string
	var rows, size int
	return f.rows.Each(func(packed []byte) error {
		row, _ := unpack(packed)
		if number := f.number(row.Cells); number != last || checkNumber(number) != nil {
			last, rows, size = number, 0, 0
		}
		if rows, size = rows+1, size+len(packed); rows > mostRowsOfNumber || size > mostBytesOfNumber {
			return errCrowded.New(last, mostRowsOfNumber, mostBytesOfNumber>>20).At("map")
		}
		return nil
	})
}

package consent

import (
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
)

// rowReader turns the rows of a list into entries. Its integers are column indexes.
type rowReader struct {
	region roster.Region
	phones int
	// freeForm is set if the numbers are typed one after another, so that any cell may hold some.
	freeForm  bool
	countries *roster.Countries
	standing  roster.ListStatus
	reasons   []int
	expiries  []int
}

func (l *list) readerOf(table *sheet.Table) (*rowReader, error) {
	r := &rowReader{region: l.region, freeForm: l.isFreeForm(table)}
	if r.freeForm {
		r.countries = l.region.Countries(nil, -1, false, nil)
		return r, nil
	}
	var err error
	r.phones, err = l.phoneColumn(table.Sample)
	if err != nil {
		return nil, problem.In("column", err)
	}
	headers := slices.Clone(l.headers)
	headers[r.phones] = ""
	r.standing = roster.NewListStatus(headers, table.Sample)
	r.reasons = headers.Among(reasonHeaders)
	r.expiries = headers.Among(expiryHeaders)
	r.countries, err = l.countries(r.phones, table.Sample)
	return r, err
}

// isFreeForm reports whether a file has nothing but numbers, several to a line. Regular columns of numbers count as a
// table instead, since the second column may hold somebody else's number.
func (l *list) isFreeForm(table *sheet.Table) bool {
	if l.options.Column != "" || strings.Join(table.Headers, "") != "" {
		return false
	}
	several, uneven := false, len(table.Sample) == 1
	for _, row := range table.Sample {
		phones := 0
		for _, cell := range row.Cells {
			numbers := l.region.NumbersIn(cell)
			if cell != "" && numbers == nil {
				return false
			}
			uneven = uneven || len(numbers) > 1
			phones += len(slices.DeleteFunc(numbers, func(number string) bool { return !l.region.IsPhone(number) }))
		}
		several = several || phones > 1
	}
	return several && uneven
}

func (r *rowReader) read(row sheet.Row) (all []listEntry) {
	entry := listEntry{line: row.Line, fault: row.Fault}
	if row.Fault != nil {
		return []listEntry{entry}
	}
	entry.notOptedOut = r.standing.IsUnblocked(row) || len(r.expiries) > 0 && row.Cells[r.expiries[0]] != ""
	if len(r.reasons) > 0 && !sheet.IsError(row.Cells[r.reasons[0]]) {
		// The cell may share its memory with the whole row.
		entry.reason = strings.Clone(row.Cells[r.reasons[0]])
	}
	spellings := r.spellingsIn(row)
	row.Cells = slices.Clone(row.Cells)
	for _, spelling := range spellings {
		row.Cells[r.phones] = spelling
		entry.phone, entry.fault = r.countries.ReadPhone(row, r.phones)
		all = append(all, entry)
	}
	return all
}

func (r *rowReader) spellingsIn(row sheet.Row) (spellings []string) {
	for at, cell := range row.Cells {
		if r.freeForm && cell == "" || !r.freeForm && at != r.phones {
			continue
		}
		numbers := r.region.NumbersIn(cell)
		if numbers == nil {
			numbers = []string{cell}
		}
		spellings = append(spellings, numbers...)
	}
	return spellings
}

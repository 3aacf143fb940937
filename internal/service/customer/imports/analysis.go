package imports

import (
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

// analysis is what the rows of a file show of how to read it.
type analysis struct {
	*sheet.Survey
	table   *sheet.Table
	columns columns
	// known has the merchant's attributes.
	known       []directory.Attribute
	isExport    bool
	phoneColumn int
	countries   *roster.Countries
	// resumed is set once an earlier worker has settled the file, so that nothing is asked any more.
	resumed bool
}

// beginAnalysis decides what each column is. Beside a problem that an option can settle, it returns what it could decide.
func (r *run) beginAnalysis(ctx context.Context, table *sheet.Table) (*analysis, error) {
	known, err := r.directory.Attributes(ctx, r.job.Merchant)
	if err != nil {
		return nil, err
	}
	r.columns = newColumns(table)
	ambiguity := r.applyHistory(ctx, table, known)
	if ambiguity != nil && problem.From(ambiguity) == nil {
		return nil, ambiguity
	}
	if err := r.columns.assign(r.job.Options.ImportReading, table.Sample, r.region, known); ambiguity == nil {
		ambiguity = err
	}
	a := &analysis{Survey: table.Survey(), table: table, columns: r.columns, known: known, isExport: r.columns.isExport()}
	if earlier := r.job.Layout; earlier != nil && len(earlier.Columns) == len(r.columns) {
		for at := range r.columns {
			r.columns[at].restore(earlier.Columns[at])
		}
		a.resumed, ambiguity = true, nil
	}
	a.prepare(r.region)
	return a, ambiguity
}

func (a *analysis) prepare(region roster.Region) {
	country := a.columns.indexOfRole(roster.CountryCode)
	a.phoneColumn = a.columns.indexOfRole(field.Phone)
	a.countries = region.Countries(a.columns.headers(), country, country >= 0 && a.columns[country].explicit, a.table.Sample)
	answered := slices.ContainsFunc(a.columns, func(c column) bool { return c.question.Asks() })
	for at := range a.columns {
		c := &a.columns[at]
		c.dates = newDateColumn(c, a.isExport, a.known)
		if c.isAttribute() && c.role == "" && !c.explicit && !a.isExport && !a.resumed {
			c.suspicion = roster.Suspect(c.header, answered)
		}
	}
}

// readPhone returns a row's number or why the row is rejected, or else a question about the whole file.
func (a *analysis) readPhone(row sheet.Row) (number phone.Number, fault, ambiguity *problem.Problem) {
	if row.Fault != nil {
		return "", row.Fault, nil
	}
	number, fault = a.countries.ReadPhone(row, a.phoneColumn)
	if fault == nil || !fault.Is(roster.ErrWhichCountry) {
		return number, fault, nil
	}
	header := a.columns[a.columns.indexOfRole(roster.CountryCode)].header
	return "", nil, fault.At("map").WithHint("give map=%[1]s:%[2]s if it does, and else map=%[2]s:%[2]s or ignore=%[2]s", roster.CountryCode, header)
}

// add takes in those cells of a row whose reading the survey settles.
func (a *analysis) add(row sheet.Row) {
	for at := range a.columns {
		c, cell := &a.columns[at], row.Cells[at]
		if a.isExport && row.MarkedAsText(at) && sheet.IsError(cell) {
			c.errorsAreText = true
		}
		if cell == "" || !c.isAttribute() && c.role != consentAt {
			continue
		}
		c.suspicion.Add(row.Line, cell)
		if a.isExport && row.MarkedAsText(at) && !isExportedDate(cell) {
			a.AddText(row.Line, at, cell)
		} else {
			a.Add(row.Line, at, c.dates.forSurvey(row.Line, cell))
		}
	}
}

// finish notes what only all the rows show, and returns the first column that may hold refusals, with its question.
func (a *analysis) finish() (ambiguousAt int, ambiguity error) {
	ambiguousAt = -1
	for at := range a.columns {
		c := &a.columns[at]
		c.dates.hidesYear = a.table.HidesYear(at) && (yearlyHeader.MatchString(c.header) || yearlyHeader.MatchString(c.attribute))
		c.dates.dropsZeros = a.table.DropsZeros(at)
		if question := c.suspicion.Doubt(); question != nil && ambiguity == nil {
			ambiguousAt = at
			ambiguity = question.At("map").WithHint("give map=%[1]s:%[3]s, map=%[2]s:%[3]s, or for neither map=%[3]s:%[3]s", roster.OptOut, roster.Agrees, c.header)
		}
	}
	return ambiguousAt, ambiguity
}

// layoutOf says what becomes of a column.
func (a *analysis) layoutOf(at int) Column {
	shown := a.columns[at].layout()
	if a.columns[at].role == roster.CountryCode && a.countries.Abroad > 0 {
		shown.Note = noteCountry.New()
	}
	return shown
}

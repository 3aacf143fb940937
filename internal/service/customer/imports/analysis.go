package imports

import (
	"cmp"
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

// analysis collects, while a file is read, the evidence for how each column is to be parsed.
type analysis struct {
	*sheet.Survey
	table   *sheet.Table
	columns columns
	// known has the merchant's attributes.
	known       []directory.Attribute
	isExport    bool
	phoneColumn int
	countries   *roster.Countries
	// resumed is set if an earlier worker has accepted the file. No question is then raised again.
	resumed bool
}

// beginAnalysis assigns the columns. If it returns a problem that an option can resolve, it also returns an analysis of what
// it could assign, for a preview to show.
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
	ambiguity = cmp.Or(ambiguity, r.columns.assign(r.job.Options.ImportReading, table.Sample, r.region, known))
	a := &analysis{Survey: table.Survey(), table: table, columns: r.columns, known: known, isExport: r.columns.isExport()}
	if earlier := r.job.Layout; earlier != nil && len(earlier.Columns) == len(r.columns) {
		for at := range r.columns {
			r.columns[at].restore(earlier.Columns[at])
		}
		a.resumed = true
		ambiguity = nil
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
			c.detector = roster.NewRefusalDetector(c.header, answered)
		}
	}
}

// readPhone returns one of three things: the row's number, the fault for which the row is rejected, or an ambiguity for which
// the whole file is refused.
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

// add passes a row's attribute and consent time cells to the survey, which infers their types and notation.
func (a *analysis) add(row sheet.Row) {
	for at := range a.columns {
		c := &a.columns[at]
		cell := row.Cells[at]
		if a.isExport && row.MarkedAsText(at) && sheet.IsError(cell) {
			c.errorsAreText = true
		}
		if cell == "" || !c.isAttribute() && c.role != consentAt {
			continue
		}
		c.detector.Add(row.Line, cell)
		if a.isExport && row.MarkedAsText(at) && !isExportedDate(cell) {
			a.AddText(row.Line, at, cell)
		} else {
			a.Add(row.Line, at, c.dates.forSurvey(row.Line, cell))
		}
	}
}

// finish is called after the last row. If a column may hold opt-outs but its meaning is unclear, finish returns the first such
// column and a problem that asks about it.
func (a *analysis) finish() (ambiguousAt int, ambiguity error) {
	ambiguousAt = -1
	for at := range a.columns {
		c := &a.columns[at]
		c.dates.hidesYear = a.table.HidesYear(at) && (yearlyHeader.MatchString(c.header) || yearlyHeader.MatchString(c.attribute))
		c.dates.dropsZeros = a.table.DropsZeros(at)
		if question := c.detector.Problem(); question != nil && ambiguity == nil {
			ambiguousAt = at
			ambiguity = question.At("map").WithHint("give map=%[1]s:%[3]s, map=%[2]s:%[3]s, or for neither map=%[3]s:%[3]s", roster.OptOut, roster.Agrees, c.header)
		}
	}
	return ambiguousAt, ambiguity
}

// layoutOf describes how a column is imported.
func (a *analysis) layoutOf(at int) Column {
	shown := a.columns[at].layout()
	if a.columns[at].role == roster.CountryCode && a.countries.Abroad > 0 {
		shown.Note = noteCountry.New()
	}
	return shown
}

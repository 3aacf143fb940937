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

// survey is what the rows of a file show of how to read it.
type survey struct {
	*sheet.Survey
	table   *sheet.Table
	columns columns
	// known has the merchant's attributes.
	known     []directory.Attribute
	isExport  bool
	phones    int
	countries *roster.Countries
	// resumed is set once an earlier worker has settled the file, so that nothing is asked any more.
	resumed bool
}

// beginSurvey decides what each column is. Beside a problem that an option can settle, it returns what it could decide.
func (r *run) beginSurvey(ctx context.Context, table *sheet.Table) (*survey, error) {
	known, err := r.directory.Attributes(ctx, r.job.Merchant)
	if err != nil {
		return nil, err
	}
	r.columns = columnsOf(table)
	doubt := r.recall(ctx, table, known)
	if doubt != nil && problem.From(doubt) == nil {
		return nil, doubt
	}
	if err := r.columns.assign(r.job.Options.ImportReading, table.Sample, r.region, known); doubt == nil {
		doubt = err
	}
	s := &survey{Survey: table.Survey(), table: table, columns: r.columns, known: known, isExport: r.columns.isExport()}
	if earlier := r.job.Layout; earlier != nil && len(earlier.Columns) == len(r.columns) {
		for at := range r.columns {
			r.columns[at].restore(earlier.Columns[at])
		}
		s.resumed, doubt = true, nil
	}
	s.watch(r.region)
	return s, doubt
}

func (s *survey) watch(region roster.Region) {
	country := s.columns.withRole(roster.CountryCode)
	s.phones = s.columns.withRole(field.Phone)
	s.countries = region.Countries(s.columns.headers(), country, country >= 0 && s.columns[country].chosen, s.table.Sample)
	answered := slices.ContainsFunc(s.columns, func(c column) bool { return c.question.Asks() })
	for at := range s.columns {
		c := &s.columns[at]
		c.dates = datesUnder(c, s.isExport, s.known)
		if c.isAttribute() && c.role == "" && !c.chosen && !s.isExport && !s.resumed {
			c.suspicion = roster.Suspect(c.header, answered)
		}
	}
}

// readPhone returns a row's number or why the row is rejected, or else a question about the whole file.
func (s *survey) readPhone(row sheet.Row) (number phone.Number, fault, doubt *problem.Problem) {
	if row.Fault != nil {
		return "", row.Fault, nil
	}
	number, fault = s.countries.ReadPhone(row, s.phones)
	if fault == nil || !fault.Is(roster.ErrWhichCountry) {
		return number, fault, nil
	}
	header := s.columns[s.columns.withRole(roster.CountryCode)].header
	return "", nil, fault.At("map").WithHint("give map=%[1]s:%[2]s if it does, and else map=%[2]s:%[2]s or ignore=%[2]s", roster.CountryCode, header)
}

// add takes in those cells of a row whose reading the survey settles.
func (s *survey) add(row sheet.Row) {
	for at := range s.columns {
		c, cell := &s.columns[at], row.Cells[at]
		if s.isExport && row.MarkedAsText(at) && sheet.IsError(cell) {
			c.errorsAreText = true
		}
		if cell == "" || !c.isAttribute() && c.role != consentAt {
			continue
		}
		c.suspicion.Add(row.Line, cell)
		if s.isExport && row.MarkedAsText(at) && !isExportedDate(cell) {
			s.AddText(row.Line, at, cell)
		} else {
			s.Add(row.Line, at, c.dates.surveyed(row.Line, cell))
		}
	}
}

// end notes what only all the rows show, and returns the first column that may hold refusals, with its question.
func (s *survey) end() (doubted int, doubt error) {
	doubted = -1
	for at := range s.columns {
		c := &s.columns[at]
		c.dates.hidesYear = s.table.HidesYear(at) && (yearlyHeader.MatchString(c.header) || yearlyHeader.MatchString(c.attribute))
		c.dates.dropsZeros = s.table.DropsZeros(at)
		if question := c.suspicion.Doubt(); question != nil && doubt == nil {
			doubted = at
			doubt = question.At("map").WithHint("give map=%[1]s:%[3]s, map=%[2]s:%[3]s, or for neither map=%[3]s:%[3]s", roster.OptOut, roster.Agrees, c.header)
		}
	}
	return doubted, doubt
}

// layoutOf says what becomes of a column.
func (s *survey) layoutOf(at int) Column {
	shown := s.columns[at].layout()
	if s.columns[at].role == roster.CountryCode && s.countries.Abroad > 0 {
		shown.Note = noteCountry.New()
	}
	return shown
}

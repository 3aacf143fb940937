package imports

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

const (
	previewRowsShown    = 10
	previewRowsAnalysed = 5000
)

// Preview is how the start of a file would be read.
type Preview struct {
	Encoding, Sheet string
	Sheets          []string
	Columns         []PreviewColumn
	Rows            [][]string
	// HiddenRows counts those that are left out among the rows surveyed.
	HiddenRows int
	Remembered *Remembered
	// Problem is the first thing that an import would be refused for, at the option that settles it.
	Problem *problem.Problem
}

// PreviewColumn is what would become of one column.
type PreviewColumn struct {
	Column
	// Existing is set if the merchant has the attribute, whose type the import cannot change.
	Existing bool
	// Ambiguous is set if the preview's Doubt asks what this column is.
	Ambiguous bool
}

// Preview reads the start of a file as an import would, or the whole of it, and stores nothing.
func (s *Imports) Preview(ctx context.Context, merchant store.Merchant, request Request, whole bool, content io.Reader) (Preview, error) {
	options, err := s.parseOptions(ctx, merchant, request)
	if err != nil {
		return Preview{}, err
	}
	// A workbook is read from its end, and the bytes that are not Unicode may come far down.
	file, err := importing.ScratchFile()
	if err != nil {
		return Preview{}, err
	}
	defer importing.Discard(file)
	r := &run{Imports: s, job: Job{Job: importing.Job{Merchant: merchant.ID, Kind: Kind}, Options: options}, region: roster.Region(merchant.Region)}
	if r.job.Size, err = io.Copy(file, io.LimitReader(content, sheet.MaxFileBytes+1)); err != nil {
		return Preview{}, err
	}
	grant, err := importing.ReserveTable(ctx, s.budget, merchant.ID)
	if err != nil {
		return Preview{}, err
	}
	defer grant.Release()
	p := Preview{Sheets: sheet.Names(importing.Interruptible(ctx, file), r.job.Size, sheet.Options{Encoding: r.job.Options.Encoding, Legacy: r.job.Options.FileEncoding})}
	table, err := r.open(ctx, file)
	if err == nil {
		defer table.Close()
		p.Encoding, p.Sheet = table.Encoding, table.Sheet
		err = p.fill(ctx, r, table, whole)
	}
	err = p.recordProblem(err)
	return p, err
}

// recordProblem keeps a problem that an option can settle, and returns any other error.
func (p *Preview) recordProblem(err error) error {
	if ambiguity := problem.From(err); ambiguity != nil && ambiguity.Field != "" {
		p.Problem = cmp.Or(p.Problem, ambiguity)
		return nil
	}
	return err
}

func (p *Preview) fill(ctx context.Context, r *run, table *sheet.Table, whole bool) error {
	a, err := r.beginAnalysis(ctx, table)
	if a == nil {
		return err
	}
	if ambiguity := problem.From(err); ambiguity != nil {
		p.Problem = ambiguity.At(cmp.Or(ambiguity.Field, "map"))
	}
	p.Columns = make([]PreviewColumn, len(r.columns))
	if err := p.recordProblem(p.readRows(a, whole)); err != nil {
		return err
	}
	if at, ambiguity := a.finish(); ambiguity != nil {
		p.recordColumnProblem(at, problem.From(ambiguity))
	}
	for at := range r.columns {
		if err := p.recordProblem(r.resolveColumn(at, a.Survey, a.known)); err != nil {
			return err
		}
		p.dropHiddenYears(at, &r.columns[at], r.clock())
		shown := &p.Columns[at]
		shown.Column = a.layoutOf(at)
		if i := indexOfAttribute(a.known, r.columns[at].attribute); i >= 0 {
			shown.Existing, shown.Type = true, a.known[i].Type
		}
	}
	p.HiddenRows, p.Remembered = table.HiddenRows, r.inherited.used.OrNil()
	return nil
}

// dropHiddenYears shows a birthday without the year that neither the sheet shows nor the import stores.
func (p *Preview) dropHiddenYears(at int, c *column, now time.Time) {
	if c.kind != field.Date || !c.dates.hidesYear {
		return
	}
	for _, cells := range p.Rows {
		if stored, fits := c.dates.read(cells[at], time.UTC, now); fits && isStoredYearless(stored) {
			cells[at] = stored
		}
	}
}

func (p *Preview) recordColumnProblem(at int, ambiguity *problem.Problem) {
	if p.Problem == nil {
		p.Problem, p.Columns[at].Ambiguous = ambiguity, true
	}
}

func (p *Preview) readRows(a *analysis, whole bool) error {
	for read := 0; whole || read < previewRowsAnalysed; read++ {
		row, err := a.table.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if len(p.Rows) < previewRowsShown {
			p.Rows = append(p.Rows, row.Cells[:len(a.columns)])
		}
		fault := row.Fault
		if a.phoneColumn >= 0 {
			var ambiguity *problem.Problem
			if _, fault, ambiguity = a.readPhone(row); ambiguity != nil {
				p.recordColumnProblem(a.columns.indexOfRole(roster.CountryCode), ambiguity)
			}
		}
		if fault == nil {
			a.add(row)
		}
	}
	return nil
}

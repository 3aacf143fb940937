package imports

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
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
	// HiddenRows counts the hidden rows that were skipped, in the part of the file that was read.
	HiddenRows int
	Remembered *Remembered
	// Problem is the first reason why an import would be refused. Its field is the option that resolves it.
	Problem *problem.Problem
}

// PreviewColumn is how one column would be imported.
type PreviewColumn struct {
	Column
	// Existing is set if the merchant has the attribute, whose type the import cannot change.
	Existing bool
	// Ambiguous is set if the preview's Problem is about this column.
	Ambiguous bool
}

// Preview reads the start of a file as an import would, or the whole of it, and stores nothing.
func (s *Imports) Preview(ctx context.Context, merchant store.Merchant, request Request, whole bool, content io.Reader) (Preview, error) {
	options, err := s.parseOptions(ctx, merchant, request)
	if err != nil {
		return Preview{}, err
	}
	file, size, err := importing.Spool(content)
	if err != nil {
		return Preview{}, err
	}
	defer importing.Discard(file)
	grant, err := s.budget.Reserve(ctx, memory.Need{Merchant: merchant.ID, Bytes: sheet.MaxMemory})
	if err != nil {
		return Preview{}, err
	}
	defer grant.Release()

	job := Job{Job: importing.Job{Merchant: merchant.ID, Kind: Kind, Size: size}, Options: options}
	r := &run{Imports: s, job: job, region: roster.Region(merchant.Region)}
	var p Preview
	p.Sheets = sheet.Names(importing.Interruptible(ctx, file), size, sheet.Options{Encoding: options.Encoding, Legacy: options.FileEncoding})
	err = p.recordProblem(p.fill(ctx, r, file, whole))
	return p, err
}

// recordProblem keeps a problem that an option can resolve, and returns any other error.
func (p *Preview) recordProblem(err error) error {
	if ambiguity := problem.From(err); ambiguity != nil && ambiguity.Field != "" {
		p.Problem = cmp.Or(p.Problem, ambiguity)
		return nil
	}
	return err
}

func (p *Preview) fill(ctx context.Context, r *run, file io.ReaderAt, whole bool) error {
	table, err := r.open(ctx, file)
	if err != nil {
		return err
	}
	defer table.Close()
	p.Encoding, p.Sheet = table.Encoding, table.Sheet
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
			shown.Existing = true
			shown.Type = a.known[i].Type
		}
	}
	p.HiddenRows = table.HiddenRows
	p.Remembered = r.inherited.used.OrNil()
	return nil
}

// dropHiddenYears removes the year from birthdays where the sheet hides it, because the import will not store it.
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
		p.Problem = ambiguity
		p.Columns[at].Ambiguous = true
	}
}

func (p *Preview) readRows(a *analysis, whole bool) error {
	for read := 0; whole || read < previewRowsAnalysed; read++ {
		row, err := a.table.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		if len(p.Rows) < previewRowsShown {
			p.Rows = append(p.Rows, row.Cells[:len(a.columns)])
		}
		fault := row.Fault
		if a.phoneColumn >= 0 {
			var ambiguity *problem.Problem
			_, fault, ambiguity = a.readPhone(row)
			if ambiguity != nil {
				p.recordColumnProblem(a.columns.indexOfRole(roster.CountryCode), ambiguity)
			}
		}
		if fault == nil {
			a.add(row)
		}
	}
	return nil
}

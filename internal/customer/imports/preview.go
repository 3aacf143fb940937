package imports

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/hongyan-sms/hongyan/internal/customer/store"
	"github.com/hongyan-sms/hongyan/internal/field"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/problem"
	"github.com/hongyan-sms/hongyan/internal/roster"
	"github.com/hongyan-sms/hongyan/internal/sheet"
)

const (
	rowsShown    = 10
	rowsSurveyed = 5000
)

// Preview is how the start of a file would be read.
type Preview struct {
	Encoding, Sheet string
	Sheets          []string
	Columns         []PreviewColumn
	Rows            [][]string
	// Doubt is the first thing that an import would be refused for, at the option that settles it.
	Doubt *problem.Problem
}

// PreviewColumn is what would become of one column.
type PreviewColumn struct {
	Column
	// Existing is set if the merchant has the attribute, whose type the import cannot change.
	Existing bool
}

// Preview reads the start of a file as an import would, and stores nothing.
func (s *Imports) Preview(ctx context.Context, merchant store.Merchant, request Request, content io.Reader) (Preview, error) {
	options, err := s.optionsOf(ctx, merchant, request)
	if err != nil {
		return Preview{}, err
	}
	// A workbook is read from its end, and the words that tell an encoding may come far down.
	file, err := importing.ScratchFile()
	if err != nil {
		return Preview{}, err
	}
	defer importing.Discard(file)
	r := &run{Imports: s, job: Job{Job: importing.Job{Merchant: merchant.ID}, Options: options}, region: roster.Region(merchant.Region)}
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
		p.Encoding, p.Sheet = table.Encoding, table.Sheet
		err = p.fill(ctx, r, table)
	}
	err = p.note(err)
	return p, err
}

// note keeps a problem that an option can settle, and returns any other error.
func (p *Preview) note(err error) error {
	if doubt := problem.From(err); doubt != nil && doubt.Field != "" {
		p.Doubt = cmp.Or(p.Doubt, doubt)
		return nil
	}
	return err
}

func (p *Preview) fill(ctx context.Context, r *run, table *sheet.Table) error {
	known, err := r.directory.Attributes(ctx, r.job.Merchant)
	if err != nil {
		return err
	}
	r.columns, err = assignColumns(table, r.job.Options.ImportReading, r.region)
	if doubt := problem.From(err); doubt != nil {
		p.Doubt = doubt.At(cmp.Or(doubt.Field, "map"))
	}
	survey := table.Survey()
	if err := p.note(p.readStart(r, table, survey)); err != nil {
		return err
	}
	for at := range r.columns {
		if err := p.note(r.settleColumn(at, survey, known)); err != nil {
			return err
		}
		shown := PreviewColumn{Column: r.columns[at].layout()}
		if i := indexOfAttribute(known, shown.Field); i >= 0 && r.columns[at].isAttribute {
			shown.Existing, shown.Type = true, known[i].Type
		}
		p.Columns = append(p.Columns, shown)
	}
	return nil
}

func (p *Preview) readStart(r *run, table *sheet.Table, survey *sheet.Survey) error {
	phones := r.columns.indexOf(field.Phone)
	for range rowsSurveyed {
		row, err := table.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if len(p.Rows) < rowsShown {
			p.Rows = append(p.Rows, row.Cells[:len(r.columns)])
		}
		if row.Fault == nil && (phones < 0 || r.region.IsPhone(row.Cells[phones])) {
			r.columns.survey(survey, row)
		}
	}
	return nil
}

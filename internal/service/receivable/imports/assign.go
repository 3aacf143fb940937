package imports

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

func sameHeader(a, b string) bool {
	return field.Key(strings.Join(strings.Fields(a), " ")) == field.Key(strings.Join(strings.Fields(b), " "))
}

func (r *run) open(ctx context.Context, file io.ReaderAt, isKey func(string) bool) (*sheet.Table, error) {
	o := r.job.Options
	named := slices.AppendSeq(slices.AppendSeq(slices.Clone(o.Ignore), maps.Values(o.Map)), maps.Keys(o.MapMore))
	isHeader := func(cell string) bool {
		if cell == "" {
			return false
		}
		meant, _ := vocabularies[r.job.Kind].meaning(cell)
		return meant != "" || ownCurrency.ReplaceAllString(cell, "") == "" || slices.ContainsFunc(named, func(h string) bool { return sameHeader(h, cell) })
	}
	table, err := sheet.Open(importing.Interruptible(ctx, file), r.job.Size, o.Reading, sheet.Landmarks{IsHeader: isHeader, IsKey: isKey, Report: true})
	if err != nil {
		return nil, err
	}
	if err := r.applyHistory(ctx, table); err != nil {
		table.Close()
		return nil, err
	}
	return table, nil
}

// assignColumns decides which column is which field: as the options say, and then by the usual headers. Beside a
// problem it returns what it could decide.
func (r *run) assignColumns(table *sheet.Table) (columns, error) {
	c := columns{names: importing.ColumnNames(table, longestHeader), of: map[string]int{}, more: map[int]string{}, notes: map[int]*problem.Problem{}}
	err := c.follow(r.job.Options)
	headers := slices.Clone(table.Headers)
	if own := importing.ReasonColumns(c.names); own > 0 {
		clear(headers[:own]) // A mended file of rejects comes back with its reasons, and with each header on one line.
		for at := range own {
			c.settled = append(c.settled, at)
		}
		for at, header := range headers {
			headers[at] = strings.Replace(header, " ", "\n", 1)
		}
	}
	ranks := map[string]int{}
	for at, header := range headers {
		meant, rank := vocabularies[r.job.Kind].meaning(header)
		if (meant == paidField || meant == creditedField) && holdsWords(table.Sample, at) { // Such as yes and no under "Paid".
			meant = map[string]string{paidField: statusField}[meant]
		}
		if r.job.Kind == Receivables && roster.Bare(header) == "state" && holdsWords(table.Sample, at) { // It may also be a part of an address.
			meant = statusField
		}
		switch best, guessed := ranks[meant]; {
		case meant == "" || slices.Contains(c.settled, at):
		case meant == statusField, meant == typeField, meant == creditedField && markOf(header) == notMarked:
			c.give(at, meant)
		case !c.has(meant) || guessed && rank < best:
			c.of[meant], ranks[meant] = at, rank
		}
	}
	if c.guessed(paidField) && !c.has(openField) && strings.HasPrefix(c.names[c.of[paidField]], "本期") { // It may be no running total.
		delete(c.of, paidField)
	}
	if c.guessed(paidDateField) && c.among(paidField, openField, statusField) != nil &&
		slices.Contains(strings.Fields(paymentDates), roster.Bare(c.names[c.of[paidDateField]])) {
		delete(c.of, paidDateField)
	}
	if r.job.Kind == Receivables {
		c.assignSides()
		c.preferNames(headers, table.Sample)
	}
	return c, err
}

// holdsWords reports whether a column has answers or statuses, and no amount.
func holdsWords(sample []sheet.Row, at int) (words bool) {
	for _, row := range sample {
		cell := stated(row.Cells[at])
		if answer, _ := flag(cell); hasDigit(cell) {
			return false
		} else if answer != nil && !sheet.IsPlaceholder(cell) || usualStatus(statusKey(cell)) != unknownStatus {
			words = true
		}
	}
	return words
}

// follow applies the options.
func (c *columns) follow(o store.ImportOptions) error {
	take := func(option, header string) (int, error) {
		reasons := importing.ReasonColumns(c.names)
		at := reasons + slices.IndexFunc(c.names[reasons:], func(name string) bool { return sameHeader(name, header) })
		switch {
		case at < reasons:
			return at, errNoColumn.New(header, c.names.Quote(nil)).At(option)
		case slices.Contains(c.settled, at):
			return at, errTwice.New(header).At(option)
		}
		c.settled = append(c.settled, at)
		return at, nil
	}
	for _, name := range slices.Sorted(maps.Keys(o.Map)) {
		at, err := take("map", o.Map[name])
		if err != nil {
			return err
		}
		c.of[name] = at
	}
	for _, header := range slices.Sorted(maps.Keys(o.MapMore)) {
		at, err := take("map", header)
		if err != nil {
			return err
		}
		c.give(at, o.MapMore[header])
	}
	for _, header := range o.Ignore {
		if _, err := take("ignore", header); err != nil {
			return err
		}
	}
	return nil
}

// describe stores how the file is read, before that is judged, so that a job refused for it shows the columns to choose from.
func (r *run) describe(ctx context.Context, table *sheet.Table, c columns, statuses []store.ImportStatus) error {
	layout := store.ImportLayout{Encoding: table.Encoding, Sheet: table.Sheet, Statuses: statuses, Remembered: r.job.Options.Remembered}
	for at, name := range c.names {
		layout.Columns = append(layout.Columns, Column{Header: name, Field: c.fieldAt(at), Note: c.notes[at], Question: c.questions[at]})
	}
	return r.claim.SaveLayout(ctx, r.db, layout)
}

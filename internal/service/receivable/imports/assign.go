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
		fieldName, _ := vocabularies[r.job.Kind].fieldOf(cell)
		return fieldName != "" || originalCurrency.ReplaceAllString(cell, "") == "" || slices.ContainsFunc(named, func(h string) bool { return sameHeader(h, cell) })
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

// assignColumns decides which column holds which field: first by the options, and then by the usual headers. With a
// problem, it still returns the columns that it could assign.
func (r *run) assignColumns(table *sheet.Table) (columns, error) {
	c := columns{names: importing.ColumnNames(table, maxHeaderLength), of: map[string]int{}, more: map[int]string{}, notes: map[int]*problem.Problem{}}
	err := c.applyOptions(r.job.Options)
	headers := slices.Clone(table.Headers)
	if own := importing.ReasonColumns(c.names); own > 0 {
		clear(headers[:own]) // A corrected file of rejects begins with the reason columns, and has each two-row header on one line.
		for at := range own {
			c.decided = append(c.decided, at)
		}
		for at, header := range headers {
			headers[at] = strings.Replace(header, " ", "\n", 1)
		}
	}
	ranks := map[string]int{}
	for at, header := range headers {
		fieldName, rank := vocabularies[r.job.Kind].fieldOf(header)
		if (fieldName == paidField || fieldName == creditedField) && holdsWords(table.Sample, at) { // Such as yes and no under "Paid".
			fieldName = map[string]string{paidField: statusField}[fieldName]
		}
		if r.job.Kind == Receivables && roster.Bare(header) == "state" && holdsWords(table.Sample, at) { // It may also be a part of an address.
			fieldName = statusField
		}
		switch best, guessed := ranks[fieldName]; {
		case fieldName == "" || slices.Contains(c.decided, at):
		case fieldName == statusField, fieldName == typeField, fieldName == creditedField && markOf(header) == notMarked:
			c.assign(at, fieldName)
		case !c.has(fieldName) || guessed && rank < best:
			c.of[fieldName], ranks[fieldName] = at, rank
		}
	}
	if c.guessed(paidField) && !c.has(openField) && strings.HasPrefix(c.names[c.of[paidField]], "本期") { // 本期收款 may cover only one period, and not all payments so far.
		delete(c.of, paidField)
	}
	// Beside payments or a status, a header such as 收款日期 dates only the last payment, and does not settle the invoice.
	if c.guessed(paidDateField) && c.firstColumns(paidField, openField, statusField) != nil &&
		slices.Contains(strings.Fields(paymentDates), roster.Bare(c.names[c.of[paidDateField]])) {
		delete(c.of, paidDateField)
	}
	if r.job.Kind == Receivables {
		c.assignSides()
		c.preferNames(headers, table.Sample)
	}
	return c, err
}

// holdsWords reports whether a column holds yes or no answers or statuses, and no amounts.
func holdsWords(sample []sheet.Row, at int) (words bool) {
	for _, row := range sample {
		cell := textOrBlank(row.Cells[at])
		if answer, _ := parseFlag(cell); hasDigit(cell) {
			return false
		} else if answer != nil && !sheet.IsPlaceholder(cell) || usualStatus(statusKey(cell)) != unknownStatus {
			words = true
		}
	}
	return words
}

// applyOptions assigns the columns that the options map or ignore.
func (c *columns) applyOptions(o store.ImportOptions) error {
	take := func(option, header string) (int, error) {
		reasons := importing.ReasonColumns(c.names)
		at := reasons + slices.IndexFunc(c.names[reasons:], func(name string) bool { return sameHeader(name, header) })
		switch {
		case at < reasons:
			return at, errNoColumn.New(header, c.names.Quote(nil)).At(option)
		case slices.Contains(c.decided, at):
			return at, errTwice.New(header).At(option)
		}
		c.decided = append(c.decided, at)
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
		c.assign(at, o.MapMore[header])
	}
	for _, header := range o.Ignore {
		if _, err := take("ignore", header); err != nil {
			return err
		}
	}
	return nil
}

// saveLayout stores how the columns are read. It runs before they are validated, so that a refused job still shows the
// columns to choose from.
func (r *run) saveLayout(ctx context.Context, table *sheet.Table, c columns, statuses []store.ImportStatus) error {
	layout := store.ImportLayout{Encoding: table.Encoding, Sheet: table.Sheet, Statuses: statuses, Remembered: r.job.Options.Remembered}
	for at, name := range c.names {
		layout.Columns = append(layout.Columns, Column{Header: name, Field: c.fieldAt(at), Note: c.notes[at], Question: c.questions[at]})
	}
	return r.claim.SaveLayout(ctx, r.db, layout)
}

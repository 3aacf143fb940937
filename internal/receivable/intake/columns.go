package intake

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/field"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/problem"
	"github.com/hongyan-sms/hongyan/internal/receivable/store"
	"github.com/hongyan-sms/hongyan/internal/roster"
	"github.com/hongyan-sms/hongyan/internal/sheet"
)

const longestHeader = 200

var (
	errNoColumn = problem.Define(problem.Invalid, "column_not_found", "the file has no column %.60q; it has %s", "文件中没有 %.60q 列；现有 %s")
	errMissing  = problem.Define(problem.Invalid, "column_missing",
		"no column was found for the %s; choose one of %s", "没有找到“%s”对应的列；请从 %s 中选择")
)

// columns is a file's columns, and which field each holds.
type columns struct {
	names roster.Headers
	// of has the column of each field that the file has.
	of    map[string]int
	notes map[int]*problem.Problem
}

func (c columns) has(name string) bool {
	_, found := c.of[name]
	return found
}

// cell is empty if the file or the row has no such field.
func (c columns) cell(cells []string, name string) string {
	if at, found := c.of[name]; found && at < len(cells) {
		return cells[at]
	}
	return ""
}

// among returns the columns of those of some fields that the file has.
func (c columns) among(names ...string) (found []int) {
	for _, name := range names {
		if at, ok := c.of[name]; ok {
			found = append(found, at)
		}
	}
	return found
}

// require wants one of some fields, and asks for the first.
func (c columns) require(names ...string) error {
	if c.among(names...) == nil {
		return errMissing.New(problem.Column(names[0]), c.names.Quote(nil)).At("map").WithHint("give map=%s:HEADER", names[0])
	}
	return nil
}

func sameHeader(a, b string) bool {
	return field.Key(strings.Join(strings.Fields(a), " ")) == field.Key(strings.Join(strings.Fields(b), " "))
}

func (r *run) open(ctx context.Context, file io.ReaderAt, isKey func(string) bool) (*sheet.Table, error) {
	o := r.job.Options
	named := slices.AppendSeq(slices.Clone(o.Ignore), maps.Values(o.Map))
	isHeader := func(cell string) bool {
		if cell == "" {
			return false
		}
		meant, _ := vocabularies[r.job.Kind].meaning(cell)
		return meant != "" || ownCurrency.ReplaceAllString(cell, "") == "" || slices.ContainsFunc(named, func(h string) bool { return sameHeader(h, cell) })
	}
	return sheet.Open(importing.Interruptible(ctx, file), r.job.Size, o.Reading, sheet.Landmarks{IsHeader: isHeader, IsKey: isKey, Report: true})
}

// assignColumns decides which column is which field: as the options say, and then by the usual headers. Beside a
// problem it returns what it could decide.
func (r *run) assignColumns(table *sheet.Table) (columns, error) {
	c := columns{of: map[string]int{}, notes: map[int]*problem.Problem{}}
	for at := range table.Headers {
		c.names = append(c.names, roster.UnusedName(table.Name(at), c.names, longestHeader))
	}
	taken, err := c.follow(r.job.Options)
	headers := slices.Clone(table.Headers)
	if own := len(importing.RejectHeaders); len(headers) > own && slices.Equal(headers[:own], importing.RejectHeaders) {
		clear(headers[:own]) // A mended file of rejects comes back with its reasons, and with each header on one line.
		for at, header := range headers {
			headers[at] = strings.Replace(header, " ", "\n", 1)
		}
	}
	ranks := map[string]int{}
	for at, header := range headers {
		meant, rank := vocabularies[r.job.Kind].meaning(header)
		if best, guessed := ranks[meant]; meant != "" && !slices.Contains(taken, at) && (!c.has(meant) || guessed && rank < best) {
			c.of[meant], ranks[meant] = at, rank
		}
	}
	if _, guessed := ranks[paidDateField]; guessed && c.among(paidField, openField) != nil &&
		slices.Contains(strings.Fields(paymentDates), roster.Bare(c.names[c.of[paidDateField]])) {
		delete(c.of, paidDateField)
	}
	return c, err
}

// follow applies the options, and returns the columns that they decide.
func (c columns) follow(o store.ImportOptions) (taken []int, err error) {
	take := func(option, header string) (int, error) {
		at := slices.IndexFunc(c.names, func(name string) bool { return sameHeader(name, header) })
		switch {
		case at < 0:
			return at, errNoColumn.New(header, c.names.Quote(nil)).At(option)
		case slices.Contains(taken, at):
			return at, errTwice.New(header).At(option)
		}
		taken = append(taken, at)
		return at, nil
	}
	for _, name := range slices.Sorted(maps.Keys(o.Map)) {
		at, err := take("map", o.Map[name])
		if err != nil {
			return taken, err
		}
		c.of[name] = at
	}
	for _, header := range o.Ignore {
		if _, err := take("ignore", header); err != nil {
			return taken, err
		}
	}
	return taken, nil
}

// describe stores how the file is read, before that is judged, so that a job refused for it shows the columns to choose from.
func (r *run) describe(ctx context.Context, table *sheet.Table, c columns) error {
	layout := store.ImportLayout{Encoding: table.Encoding, Sheet: table.Sheet}
	for at, name := range c.names {
		layout.Columns = append(layout.Columns, Column{Header: name, Note: c.notes[at]})
	}
	for name, at := range c.of {
		layout.Columns[at].Field = name
	}
	return r.db.Write(ctx, func(tx *db.Tx) error { return r.job.Describe(ctx, tx, layout) })
}

package imports

import (
	"maps"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
)

const maxHeaderLength = 200

var (
	errNoColumn = problem.Define(problem.Invalid, "column_not_found", "the file has no column %.60q; it has %s", "文件中没有 %.60q 列；现有 %s")
	errMissing  = problem.Define(problem.Invalid, "column_missing",
		"no column was found for the %s; choose one of %s", "没有找到“%s”对应的列；请从 %s 中选择")
)

// columns is a file's columns, and which field each holds.
type columns struct {
	names roster.Headers
	// of has the first column of each field that the file has, and more the field of each further one.
	of   map[string]int
	more map[int]string
	// decided lists the columns that the user mapped or ignored, or whose use is otherwise known. They raise no
	// question.
	decided          []int
	notes, questions map[int]*problem.Problem
	// ledger is set if the payments are a ledger's credit side, where a receipt has a row of its own.
	ledger bool
	// codeAt is the column of the customers' codes, if hasCodes.
	codeAt   int
	hasCodes bool
}

func (c columns) has(name string) bool {
	_, found := c.of[name]
	return found
}

// guessed reports whether a field's column was found by its header alone.
func (c columns) guessed(name string) bool {
	return c.has(name) && !slices.Contains(c.decided, c.of[name])
}

func (c columns) assign(at int, name string) {
	if c.has(name) {
		c.more[at] = name
	} else {
		c.of[name] = at
	}
}

// fieldAt is empty for a column that is left out.
func (c columns) fieldAt(column int) string {
	for name, at := range c.of {
		if at == column {
			return name
		}
	}
	return c.more[column]
}

// all returns every column of the fields, in the order of names.
func (c columns) all(names ...string) (found []int) {
	for _, name := range names {
		found = append(found, c.firstColumns(name)...)
		for _, at := range slices.Sorted(maps.Keys(c.more)) {
			if c.more[at] == name {
				found = append(found, at)
			}
		}
	}
	return found
}

// twinOf returns the column with the same amounts in the home currency, as 金额(本位币) is to 金额(原币).
func (c columns) twinOf(column int) (twin int, found bool) {
	bare := func(header string) (currencyMark, string) {
		mark, rest := splitMark(header)
		return mark, roster.Bare(rest)
	}
	mark, name := bare(c.names[column])
	twin = slices.IndexFunc(c.names, func(header string) bool {
		otherMark, otherName := bare(header)
		return otherName == name && otherMark > mark
	})
	return twin, twin >= 0
}

// cell is empty if the file or the row has no such field.
func (c columns) cell(cells []string, name string) string {
	if at, found := c.of[name]; found && at < len(cells) {
		return cells[at]
	}
	return ""
}

// firstColumns returns the first column of each of the fields that the file has.
func (c columns) firstColumns(names ...string) (found []int) {
	for _, name := range names {
		if at, ok := c.of[name]; ok {
			found = append(found, at)
		}
	}
	return found
}

// require returns an error unless the file has one of the fields. The error asks for the first.
func (c columns) require(names ...string) error {
	if c.firstColumns(names...) == nil {
		return errMissing.New(problem.Column(names[0]), c.names.Quote(nil)).At("map").WithHint("give map=%s:HEADER", names[0])
	}
	return nil
}

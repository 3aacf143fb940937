package imports

import (
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

var (
	noteAlsoName = problem.Define(problem.Invalid, "read_as_name", "it also gives the customer's name", "同时用作客户姓名")
	noteCountry  = problem.Define(problem.Invalid, "read_as_country",
		"numbers with no country code are read as this country's", "不带国家代码的号码按本列的国家或地区读取")

	roleNotes = map[string]*problem.Definition{field.Name: noteAlsoName, givenName: noteAlsoName, familyName: noteAlsoName}
)

// column is one column of a file, and how its cells are read.
type column struct {
	// header is unique in the file. rawHeader is as the file has it, and may be repeated.
	header, rawHeader string
	// role is the built-in field that the column fills, and attribute is the attribute. It may have both, or neither.
	role, attribute string
	// question is the marketing question that the column answers, if any.
	question roster.Question
	// assigned is set once the column's use is decided, and explicit if the user decided it.
	assigned, explicit bool

	kind  field.Type
	note  *problem.Problem
	mark  sheet.DecimalMark
	dates dateColumn
	// errorsAreText is set if an export has a value such as #N/A as a customer's real text, and not as a formula's error.
	errorsAreText bool

	// detector collects signs that an attribute's column really holds opt-outs.
	detector roster.RefusalDetector
}

func (c *column) isAttribute() bool { return c.attribute != "" }

// assignTo takes the name of a built-in field or of an attribute, or "" to ignore the column.
func (c *column) assignTo(name string) {
	c.assigned = true
	c.role, c.attribute = "", strings.TrimSpace(name)
	if directory.IsImportField(name) {
		c.role, c.attribute = field.Key(name), ""
	}
	c.question = c.consentQuestion()
}

func (c *column) layout() Column {
	shown := Column{Header: c.header, Field: c.role, Type: c.kind, Note: c.note}
	if c.isAttribute() {
		shown.Field, shown.Also = c.attribute, c.role
		if c.question.Asks() {
			shown.Note = questionNotes[c.question.Topic].New()
		} else if note := roleNotes[c.role]; note != nil {
			shown.Note = note.New()
		}
	}
	return shown
}

// restore assigns the column as an earlier worker did. That worker may have been of a release that knew other headers.
func (c *column) restore(earlier Column) {
	switch {
	case earlier.Type != "":
		c.role, c.attribute = earlier.Also, earlier.Field
	case earlier.Field != "":
		c.role, c.attribute = earlier.Field, ""
	default:
		c.role = ""
	}
	c.question = c.consentQuestion()
}

type columns []column

func (all columns) headers() roster.Headers {
	return xslices.Map(all, func(c column) string { return c.header })
}

// unassignedHeaders returns the headers, with "" for each column that is already assigned.
func (all columns) unassignedHeaders() roster.Headers {
	headers := all.headers()
	for at := range all {
		if all[at].assigned {
			headers[at] = ""
		}
	}
	return headers
}

// withRawHeaders replaces each non-empty header with its raw form, which may be repeated.
func (all columns) withRawHeaders(headers roster.Headers) roster.Headers {
	for at := range headers {
		if headers[at] != "" {
			headers[at] = all[at].rawHeader
		}
	}
	return headers
}

func (all columns) indexOfRole(role string) int {
	return slices.IndexFunc(all, func(c column) bool { return c.role == role })
}

// indexOfHeader returns the last match, so that in corrected rejects the file's own column wins over a reason column.
func (all columns) indexOfHeader(header string) int {
	found := -1
	for at := range all {
		if sameName(all[at].header, header) {
			found = at
		}
	}
	return found
}

func (all columns) fills(attribute string) bool {
	return slices.ContainsFunc(all, func(c column) bool { return sameName(c.attribute, attribute) })
}

func sameName(a, b string) bool { return field.Key(a) == field.Key(b) }

func indexOfName(names []string, name string) int {
	return slices.IndexFunc(names, func(other string) bool { return sameName(other, name) })
}

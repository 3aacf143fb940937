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
	// header is that of no other column, as written may be.
	header, rawHeader string
	// role is the built-in field that it gives, and attribute the one that it fills. It may have both, or neither.
	role, attribute string
	// question is what its role, or its attribute's name, says about marketing.
	question roster.Question
	// assigned is set once the column's use is decided, and chosen if a person decided it.
	assigned, explicit bool

	kind  field.Type
	note  *problem.Problem
	mark  sheet.DecimalMark
	dates dateColumn
	// errorsAreText is set where an export has written #N/A as the text that a customer has.
	errorsAreText bool

	suspicion roster.Suspicion
}

func (c *column) isAttribute() bool { return c.attribute != "" }

// assignTo takes a built-in field, an attribute's name, or nothing for a column that is left out.
func (c *column) assignTo(name string) {
	c.assigned, c.role, c.attribute = true, "", strings.TrimSpace(name)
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

// restore reads the column as an earlier worker did, whose release may have known other headers.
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

// unassignedHeaders is headers without those of the columns whose use is decided.
func (all columns) unassignedHeaders() roster.Headers {
	headers := all.headers()
	for at := range all {
		if all[at].assigned {
			headers[at] = ""
		}
	}
	return headers
}

// withRawHeaders puts back the headers that the file repeats.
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

// indexOfHeader prefers a column of the file's own to one of the reasons before it.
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

package imports

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/field"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/page"
	"github.com/hongyan-sms/hongyan/internal/problem"
	"github.com/hongyan-sms/hongyan/internal/roster"
	"github.com/hongyan-sms/hongyan/internal/sheet"
)

const phoneHint = "give map=phone:HEADER"

var (
	errNoColumn = problem.Define(problem.Invalid, "column_not_found",
		"the file has no column %.60q; it has %s", "文件中没有 %.60q 列；现有 %s")
	errNoPhoneColumn = problem.Define(problem.Invalid, "phone_column_missing",
		"no column holds phone numbers; choose one of %s", "没有找到手机号列；请从 %s 中选择")
	errWhichPhoneColumn = problem.Define(problem.Invalid, "phone_column_ambiguous",
		"several columns hold phone numbers; choose one of %s", "有多列都是手机号；请从 %s 中选择")
)

// column is one column of a file, and how its cells are read.
type column struct {
	header string
	// field is a built-in field or an attribute's name, and empty if the column is left out.
	field       string
	isAttribute bool
	// question is what its field, or its attribute's name, says about marketing.
	question roster.Question
	// claimed is set once the column's use is decided.
	claimed bool

	kind  field.Type
	note  *problem.Problem
	order sheet.DateOrder
	mark  sheet.DecimalMark
}

func (c column) layout() Column {
	shown := Column{Header: c.header, Field: c.field, Type: c.kind, Note: c.note}
	if c.isAttribute && c.question.Asks() {
		shown.Note = questionNotes[c.question.Topic].New()
	}
	return shown
}

type columns []column

// survey shows a survey those cells of a row whose reading it settles.
func (all columns) survey(survey *sheet.Survey, row sheet.Row) {
	for at, c := range all {
		if c.isAttribute || c.field == consentAt {
			survey.Add(row.Line, at, row.Cells[at])
		}
	}
}

// assignColumns decides which column is which field: as the reading says, then by the usual headers, and for the phone
// at last by the values. The columns that remain are attributes. Beside a problem it returns what it could decide.
func assignColumns(table *sheet.Table, reading Reading, region roster.Region) (columns, error) {
	var headers []string
	all := make(columns, len(table.Headers))
	for i := range all {
		headers = append(headers, unusedName(table.Name(i), headers))
		all[i].header = headers[i]
	}
	doubt := all.follow(reading)
	all.recogniseOwnFiles(headers)
	if all.indexOf(field.Phone) < 0 {
		at, err := all.findPhones(table.Sample, region)
		if doubt = cmp.Or(doubt, err); err == nil {
			all.claim(at, field.Phone)
		}
	}
	for _, name := range builtInFields {
		if name == field.Phone || all.indexOf(name) >= 0 {
			continue
		}
		for rank, at := range all.free().Among(usualHeaders[name]) {
			if rank == 0 || name == field.Tags {
				all.claim(at, name)
			}
		}
	}
	for at, header := range all.free() {
		if question := roster.QuestionOf(header); question.Asks() {
			all.claim(at, string(question.Topic))
		}
	}
	all.nameAttributes()
	return all, doubt
}

func (all columns) claim(at int, name string) {
	c := &all[at]
	c.claimed, c.isAttribute = true, name != "" && !slices.Contains(allFields, field.Key(name))
	if c.field = field.Key(name); c.isAttribute {
		c.field = strings.TrimSpace(name)
	}
	c.question = c.questionOf()
}

func (all columns) follow(reading Reading) error {
	find := func(option, header string, found func(at int)) error {
		at := slices.IndexFunc(all, func(c column) bool { return field.Key(c.header) == field.Key(header) })
		if at < 0 {
			return errNoColumn.New(header, all.headers().Quote(nil)).At(option)
		}
		found(at)
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(reading.Map)) {
		if err := find("map", reading.Map[name], func(at int) { all.claim(at, name) }); err != nil {
			return err
		}
	}
	for _, header := range reading.Ignore {
		if err := find("ignore", header, func(at int) { all.claim(at, "") }); err != nil {
			return err
		}
	}
	for header, kind := range reading.Types {
		if err := find("type", header, func(at int) { all[at].kind = kind }); err != nil {
			return err
		}
	}
	return nil
}

// recogniseOwnFiles lets a mended file of rejects come back without its reasons, and an export come back as it left even
// if an attribute is called mobile.
func (all columns) recogniseOwnFiles(headers []string) {
	begins := func(with []string) bool { return len(headers) >= len(with) && slices.Equal(headers[:len(with)], with) }
	for at := range all {
		switch {
		case all[at].claimed:
		case at < len(importing.RejectHeaders) && begins(importing.RejectHeaders):
			all.claim(at, "")
		case at < len(builtInFields) && begins(builtInFields) && all.indexOf(headers[at]) < 0:
			all.claim(at, headers[at])
		}
	}
}

func (all columns) headers() roster.Headers {
	return page.Convert(all, func(c column) string { return c.header })
}

// free is headers without those of the columns whose use is decided.
func (all columns) free() roster.Headers {
	headers := all.headers()
	for at, c := range all {
		if c.claimed {
			headers[at] = ""
		}
	}
	return headers
}

func (all columns) findPhones(sample []sheet.Row, region roster.Region) (int, error) {
	switch candidates := region.PhoneColumns(all.free(), sample); len(candidates) {
	case 0:
		return 0, errNoPhoneColumn.New(all.headers().Quote(nil)).WithHint(phoneHint)
	case 1:
		return candidates[0], nil
	default:
		return 0, errWhichPhoneColumn.New(all.headers().Quote(candidates)).WithHint(phoneHint)
	}
}

func (all columns) nameAttributes() {
	taken := slices.Clone(builtInFields)
	for _, c := range all {
		taken = append(taken, c.field)
	}
	for at, c := range all {
		if !c.claimed {
			all.claim(at, unusedName(c.header, taken))
			taken = append(taken, all[at].field)
		}
	}
}

func unusedName(wanted string, taken []string) string {
	return roster.UnusedName(wanted, taken, directory.LongestAttributeName)
}

func (all columns) indexOf(name string) int {
	return slices.IndexFunc(all, func(c column) bool { return c.field == name })
}

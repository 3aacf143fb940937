package imports

import (
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
)

const phoneHint = "give map=phone:HEADER"

var (
	errNoPhoneColumn = problem.Define(problem.Invalid, "phone_column_missing",
		"no column holds the customers' phone numbers; choose one of %s", "没有找到客户的手机号列；请从 %s 中选择")
	errWhichPhoneColumn = problem.Define(problem.Invalid, "phone_column_ambiguous",
		"several columns hold phone numbers; choose one of %s", "有多列都是手机号；请从 %s 中选择")
)

// isExport reports whether the columns begin and end as those of an export do, in any language.
func (all columns) isExport() bool {
	last := len(all) - len(answerHeaders)
	if last < len(builtInFields) {
		return false
	}
	for at, name := range builtInFields {
		if !slices.Contains(usualHeaders[name], roster.Plain(all[at].header)) {
			return false
		}
	}
	return roster.QuestionOf(all[last].header).Topic == roster.Agrees && roster.QuestionOf(all[last+1].header).Topic == roster.OptOut
}

// recogniseExport assigns the columns of an export by position, so that an attribute called mobile or 收货人 stays an attribute.
func (all columns) recogniseExport() {
	isExport := all.isExport()
	if len(all) < len(builtInFields) || !isExport && !slices.Equal([]string(all.headers()[:len(builtInFields)]), builtInFields) {
		return
	}
	for at, name := range builtInFields {
		if !all[at].assigned && all.indexOfRole(name) < 0 {
			all[at].assignTo(name)
		}
	}
	if !isExport {
		return
	}
	for at := range all[:len(all)-len(answerHeaders)] {
		if c := &all[at]; !c.assigned && !roster.QuestionOf(c.header).Asks() {
			c.assigned = true
			c.attribute = all.unusedName(c.header)
			c.question = c.consentQuestion()
		}
	}
}

func (all columns) findPhones(sample []sheet.Row, region roster.Region) error {
	switch candidates := region.PhoneColumns(all.withRawHeaders(all.unassignedHeaders()), sample); len(candidates) {
	case 0:
		return errNoPhoneColumn.New(all.headers().Quote(nil)).WithHint(phoneHint)
	case 1:
		all[candidates[0]].assignTo(field.Phone)
		return nil
	default:
		return errWhichPhoneColumn.New(all.headers().Quote(candidates)).WithHint(phoneHint)
	}
}

// findName finds the name column, or else columns for the given and family names. Those two also remain attributes, because
// a greeting needs only one of them.
func (all columns) findName(sample []sheet.Row, region roster.Region) {
	if all.indexOfRole(field.Name) >= 0 {
		return
	}
	phones := all.indexOfRole(field.Phone)
	phoneHeader := ""
	if phones >= 0 {
		phoneHeader = all[phones].header
	}
	if at := region.NameColumn(all.unassignedHeaders(), phoneHeader, sample); at >= 0 {
		at = all.withRawHeaders(all.headers()).NameBeside(at, phones)
		if !all[at].assigned {
			all[at].assignTo(field.Name)
		}
	} else if given, family := all.unassignedHeaders().NameHalves(phoneHeader); given >= 0 && family >= 0 {
		all[given].role, all[family].role = givenName, familyName
	}
}

func (all columns) findUsualFields() {
	for _, name := range []string{field.Tags, consentSource, consentAt} {
		if all.indexOfRole(name) >= 0 {
			continue
		}
		for rank, at := range all.unassignedHeaders().Among(usualHeaders[name]) {
			if rank == 0 || name == field.Tags {
				all[at].assignTo(name)
			}
		}
	}
	for at, header := range all.unassignedHeaders() {
		if question := roster.QuestionOf(header); question.Asks() {
			all[at].assignTo(string(question.Topic))
		}
	}
}

// findCountry finds the column with the phones' countries. It skips a column that the user has ignored or mapped to its own
// name. A column that is mapped to another attribute name is still considered.
func (all columns) findCountry(sample []sheet.Row, region roster.Region) {
	phones := all.indexOfRole(field.Phone)
	if phones < 0 || all.indexOfRole(roster.CountryCode) >= 0 {
		return
	}
	headers := all.headers()
	for at, c := range all {
		if c.role != "" || c.assigned && !c.isAttribute() || c.explicit && sameName(c.attribute, c.header) {
			headers[at] = ""
		}
	}
	if at := region.CountryColumn(headers, sample, phones); at >= 0 {
		all[at].role = roster.CountryCode
		all[at].explicit = false
	}
}

package imports

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/field"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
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

func columnsOf(table *sheet.Table) columns {
	headers := importing.DistinctNames(roster.HeadersOf(table), directory.LongestAttributeName)
	all, reasons := make(columns, len(headers)), importing.ReasonColumns(headers)
	for at, header := range headers {
		all[at] = column{header: header, claimed: at < reasons}
	}
	return all
}

// assign decides which column is which field: as the reading says, then by the usual headers, and at last by the values.
// The columns that remain are attributes. Beside a problem it decides what it can.
func (all columns) assign(reading Reading, sample []sheet.Row, region roster.Region, known []directory.Attribute) error {
	doubt := all.follow(reading)
	all.recogniseExport()
	if all.withRole(field.Phone) < 0 {
		doubt = cmp.Or(doubt, all.findPhones(sample, region))
	}
	all.findName(sample)
	all.findUsualFields()
	all.findCountry(sample, region)
	all.nameAttributes(known)
	return doubt
}

func (all columns) follow(reading Reading) error {
	find := func(option, header string, found func(*column)) error {
		at := all.withHeader(header)
		if at < 0 {
			return errNoColumn.New(header, all.headers().Quote(nil)).At(option)
		}
		found(&all[at])
		return nil
	}
	choose := func(name string) func(*column) {
		return func(c *column) {
			c.claim(name)
			c.chosen = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(reading.Map)) {
		if err := find("map", reading.Map[name], choose(name)); err != nil {
			return err
		}
	}
	for _, header := range reading.Ignore {
		if err := find("ignore", header, choose("")); err != nil {
			return err
		}
	}
	for header, kind := range reading.Types {
		if err := find("type", header, func(c *column) { c.kind = kind }); err != nil {
			return err
		}
	}
	return nil
}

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

// recogniseExport lets an export come back as it left, even if an attribute is called mobile or 收货人.
func (all columns) recogniseExport() {
	isExport := all.isExport()
	if len(all) < len(builtInFields) || !isExport && !slices.Equal([]string(all.headers()[:len(builtInFields)]), builtInFields) {
		return
	}
	for at, name := range builtInFields {
		if !all[at].claimed && all.withRole(name) < 0 {
			all[at].claim(name)
		}
	}
	if !isExport {
		return
	}
	for at := range all[:len(all)-len(answerHeaders)] {
		if c := &all[at]; !c.claimed && !roster.QuestionOf(c.header).Asks() {
			c.claimed, c.attribute = true, all.unusedName(c.header)
			c.question = c.questionOf()
		}
	}
}

func (all columns) findPhones(sample []sheet.Row, region roster.Region) error {
	switch candidates := region.PhoneColumns(all.free(), sample); len(candidates) {
	case 0:
		return errNoPhoneColumn.New(all.headers().Quote(nil)).WithHint(phoneHint)
	case 1:
		all[candidates[0]].claim(field.Phone)
		return nil
	default:
		return errWhichPhoneColumn.New(all.headers().Quote(candidates)).WithHint(phoneHint)
	}
}

// findName leaves the halves of a name as attributes too, since a greeting needs only one.
func (all columns) findName(sample []sheet.Row) {
	if all.withRole(field.Name) >= 0 {
		return
	}
	phoneHeader := ""
	if at := all.withRole(field.Phone); at >= 0 {
		phoneHeader = all[at].header
	}
	if at := all.free().NameColumn(phoneHeader, sample); at >= 0 {
		all[at].claim(field.Name)
	} else if given, family := all.free().NameHalves(phoneHeader); given >= 0 && family >= 0 {
		all[given].role, all[family].role = givenName, familyName
	}
}

func (all columns) findUsualFields() {
	for _, name := range []string{field.Tags, consentSource, consentAt} {
		if all.withRole(name) >= 0 {
			continue
		}
		for rank, at := range all.free().Among(usualHeaders[name]) {
			if rank == 0 || name == field.Tags {
				all[at].claim(name)
			}
		}
	}
	for at, header := range all.free() {
		if question := roster.QuestionOf(header); question.Asks() {
			all[at].claim(string(question.Topic))
		}
	}
}

// findCountry passes over a column that a person has left out or mapped to its own name. To rename it is no answer.
func (all columns) findCountry(sample []sheet.Row, region roster.Region) {
	phones := all.withRole(field.Phone)
	if phones < 0 || all.withRole(roster.CountryCode) >= 0 {
		return
	}
	headers := all.headers()
	for at, c := range all {
		if c.role != "" || c.claimed && !c.isAttribute() || c.chosen && sameName(c.attribute, c.header) {
			headers[at] = ""
		}
	}
	if at := region.CountryColumn(headers, sample, phones); at >= 0 {
		all[at].role, all[at].chosen = roster.CountryCode, false
	}
}

// nameAttributes also lets a column that gives a field go on filling the attribute of its name, which segments and
// templates may rely on.
func (all columns) nameAttributes(known []directory.Attribute) {
	for at := range all {
		c := &all[at]
		onlyRole := c.claimed
		if c.role == roster.CountryCode { // Where somebody lives is worth keeping.
			onlyRole = roster.IsCountryCodeHeader(c.header)
		}
		switch exists := indexOfAttribute(known, c.header) >= 0 && !all.fills(c.header); {
		case c.isAttribute():
		case exists && c.role != "" && !slices.Contains(builtInFields, c.header):
			c.attribute = c.header
		case !onlyRole:
			c.attribute = all.unusedName(c.header)
		}
		c.claimed, c.question = true, c.questionOf()
	}
}

func (all columns) unusedName(wanted string) string {
	taken := slices.Clone(builtInFields)
	for at := range all {
		taken = append(taken, cmp.Or(all[at].attribute, all[at].role))
	}
	return roster.UnusedName(wanted, taken, directory.LongestAttributeName)
}

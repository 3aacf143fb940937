package imports

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

var errNoColumn = problem.Define(problem.Invalid, "column_not_found",
	"the file has no column %.60q; it has %s", "文件中没有 %.60q 列；现有 %s")

func newColumns(table *sheet.Table) columns {
	raw := roster.HeadersOf(table)
	headers := importing.DistinctNames(raw, directory.MaxAttributeNameLength)
	reasons := importing.ReasonColumns(headers)
	all := make(columns, len(headers))
	for at, header := range headers {
		all[at] = column{header: header, rawHeader: raw[at], assigned: at < reasons}
	}
	return all
}

// assign decides which column is which field: first by the options, then by the usual headers, and last by the values. The
// remaining columns become attributes. Even when it returns a problem, it assigns all the columns that it can.
func (all columns) assign(reading Reading, sample []sheet.Row, region roster.Region, known []directory.Attribute) error {
	ambiguity := all.applyReading(reading)
	all.recogniseExport()
	if all.indexOfRole(field.Phone) < 0 {
		ambiguity = cmp.Or(ambiguity, all.findPhones(sample, region))
	}
	all.findName(sample, region)
	all.findUsualFields()
	all.findCountry(sample, region)
	all.nameAttributes(known)
	return ambiguity
}

func (all columns) applyReading(reading Reading) error {
	find := func(option, header string, found func(*column)) error {
		at := all.indexOfHeader(header)
		if at < 0 {
			return errNoColumn.New(header, all.headers().Quote(nil)).At(option)
		}
		found(&all[at])
		return nil
	}
	choose := func(name string) func(*column) {
		return func(c *column) {
			c.assignTo(name)
			c.explicit = true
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

// nameAttributes names the attributes of the remaining columns. A column that fills a built-in field also keeps filling an
// existing attribute of the same name, because segments and templates may rely on that attribute.
func (all columns) nameAttributes(known []directory.Attribute) {
	for at := range all {
		c := &all[at]
		onlyRole := c.assigned
		if c.role == roster.CountryCode { // A column of countries is also kept as an attribute, unless it holds only calling codes.
			onlyRole = roster.IsCountryCodeHeader(c.header)
		}
		switch exists := indexOfAttribute(known, c.header) >= 0 && !all.fills(c.header); {
		case c.isAttribute():
		case exists && c.role != "" && !slices.Contains(builtInFields, c.header):
			c.attribute = c.header
		case !onlyRole:
			c.attribute = all.unusedName(c.header)
		}
		c.assigned = true
		c.question = c.consentQuestion()
	}
}

func (all columns) unusedName(wanted string) string {
	taken := slices.Clone(builtInFields)
	for at := range all {
		taken = append(taken, cmp.Or(all[at].attribute, all[at].role))
	}
	return roster.UnusedName(wanted, taken, directory.MaxAttributeNameLength)
}

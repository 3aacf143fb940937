package imports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet/roster"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

var missingNames = strings.Fields("None none nan NaN undefined N/A n/a <NA> <nil> unknown Unknown 无 暂无 未知 未填写")

// customer is the merged values of all the rows with one phone.
type customer struct {
	directory.Row
	// source is the last of those rows.
	source sheet.Row
}

// parseCustomer converts a row to a customer, or returns why the row is rejected.
func (r *run) parseCustomer(found record) (customer, *problem.Problem) {
	c := customer{Row: directory.Row{Phone: found.phone, Values: make([]string, 0, len(r.attributes))}, source: found.Row}
	c.Preferences = r.columns.preferencesOf(found.Row)
	c.Preferences.RecordTags(r.job.Options.Tag)
	var given, family string
	for at, cell := range found.Cells {
		column := &r.columns[at]
		if sheet.IsError(cell) && !column.errorsAreText {
			cell = ""
		}
		if column.isAttribute() {
			value, fits := r.parseValue(column, cell)
			if !fits && column.dates.mayLackZero(cell) {
				return c, errLostZero.New(cell, cell+"0").At(column.header)
			}
			if !fits && column.role != field.Phone { // A phone that also fills a number attribute may contain dashes.
				return c, directory.ErrValueType.New(cell, column.kind.Noun()).At(column.header)
			}
			c.Values = append(c.Values, value)
		}
		switch column.role {
		case field.Name:
			c.Name = r.cleanName(cell)
		case givenName:
			given = r.cleanName(cell)
		case familyName:
			family = r.cleanName(cell)
		case field.Tags:
			c.addTags(splitTags(cell)...)
		case consentSource:
			c.Consent.Source = cell
		case consentAt:
			date := addDateSeparators(cell)
			consentTime, fits := sheet.Time(date, column.dates.order, r.zone)
			if !fits && !sheet.IsPlaceholder(date) {
				return c, errConsentAt.New(cell).At(column.header)
			}
			c.Consent.At = consentTime
		}
	}
	c.Name = cmp.Or(c.Name, roster.FullName(given, family))
	c.addTags(r.job.Options.Tag)
	if c.Consent != (directory.Consent{}) { // The job's creation time is used, so that a resumed job rejects the same rows.
		if fault := validateConsent(c.Consent, r.job.CreatedAt); fault != nil {
			return c, fault
		}
	}
	return c, c.Check(r.attributes)
}

// cleanName drops a placeholder for a missing name, such as N/A, which a message would otherwise print. Nan and Nil are real
// names. The names in an export are always kept.
func (r *run) cleanName(cell string) string {
	isPlaceholder := slices.Contains(missingNames, cell) || strings.Trim(cell, "-–—－_/.?？") == ""
	if isPlaceholder && cell != "" && !r.columns.isExport() {
		return ""
	}
	return cell
}

// parseValue returns a cell as its attribute stores it.
func (r *run) parseValue(c *column, cell string) (value string, fits bool) {
	switch c.kind {
	case field.Number:
		digits, ok := sheet.Number(cell, c.mark)
		if !ok {
			break
		}
		// Messages print ¥1,234.50 as it was typed. A spelling that rules could not read is stored as plain digits.
		if asTyped, _ := field.Digits(cell); asTyped != string(digits) {
			cell = string(digits)
		}
		return field.Number.Read(cell)
	case field.Date:
		return c.dates.read(cell, r.zone, r.job.CreatedAt)
	default:
		return cell, true
	}
	return "", sheet.IsPlaceholder(cell)
}

func splitTags(cell string) []string {
	return strings.FieldsFunc(cell, func(r rune) bool { return r == '\n' || strings.ContainsRune(directory.TagSeparators, r) })
}

// addTags stops at one tag above the limit, which is enough for the row to be rejected.
func (c *customer) addTags(tags ...string) {
	for _, tag := range tags {
		tag = strings.TrimSpace(tag)
		if tag != "" && len(c.Tags) <= directory.MaxTagsPerCustomer && !slices.Contains(c.Tags, tag) {
			c.Tags = append(c.Tags, tag)
		}
	}
}

// overlay merges a later row for the same phone. A blank cell keeps the earlier value, and a refusal of marketing stays.
func (c *customer) overlay(later customer) {
	c.Name = cmp.Or(later.Name, c.Name)
	c.source = later.source
	for i, value := range later.Values {
		c.Values[i] = cmp.Or(value, c.Values[i])
	}
	c.addTags(later.Tags...)
	c.Consent = cmp.Or(later.Consent, c.Consent) // The source and the time are replaced together.
	c.Preferences.Add(later.Preferences)
}

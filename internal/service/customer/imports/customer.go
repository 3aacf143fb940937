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

// customer is what the rows of one phone say.
type customer struct {
	directory.Row
	// source is the last of those rows.
	source sheet.Row
}

// parseCustomer reads a row's cells as their columns say, or returns why it cannot.
func (r *run) parseCustomer(found record) (customer, *problem.Problem) {
	c := customer{Row: directory.Row{Phone: found.phone, Values: make([]string, 0, len(r.attributes))}, source: found.Row}
	c.Wishes = r.columns.wishesOf(found.Row)
	c.Wishes.HearTags(r.job.Options.Tag)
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
			if !fits && column.role != field.Phone { // A number that is kept as a number may be spelled with dashes.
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
			date, fits := addDateSeparators(cell), false
			if c.Consent.At, fits = sheet.Time(date, column.dates.order, r.zone); !fits && !sheet.IsPlaceholder(date) {
				return c, errConsentAt.New(cell).At(column.header)
			}
		}
	}
	c.Name = cmp.Or(c.Name, roster.FullName(given, family))
	c.addTags(r.job.Options.Tag)
	if c.Consent != (directory.Consent{}) { // Against the job's own time, so that a restart rejects the same rows.
		if fault := validateConsent(c.Consent, r.job.CreatedAt); fault != nil {
			return c, fault
		}
	}
	return c, c.Check(r.attributes)
}

// cleanName leaves out what stands for a missing name, which a message would print. Nan and Nil are names, and so is
// whatever an export has.
func (r *run) cleanName(cell string) string {
	if (slices.Contains(missingNames, cell) || strings.Trim(cell, "-–—－_/.?？") == "") && cell != "" && !r.columns.isExport() {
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

// addTags stops one past the limit, which is enough for the row to be refused.
func (c *customer) addTags(tags ...string) {
	for _, tag := range tags {
		if tag = strings.TrimSpace(tag); tag != "" && len(c.Tags) <= directory.MostTagsPerCustomer && !slices.Contains(c.Tags, tag) {
			c.Tags = append(c.Tags, tag)
		}
	}
}

// overlay takes the values of a later row for the same phone. What that leaves blank stays, and so does a refusal.
func (c *customer) overlay(later customer) {
	c.Name, c.source = cmp.Or(later.Name, c.Name), later.source
	for i, value := range later.Values {
		c.Values[i] = cmp.Or(value, c.Values[i])
	}
	c.addTags(later.Tags...)
	c.Consent = cmp.Or(later.Consent, c.Consent) // Whole, so that no source gets another's time.
	c.Wishes.Add(later.Wishes)
}

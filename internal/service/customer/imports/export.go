package imports

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

var errNoTag = problem.Define(problem.Invalid, "tag_not_found", "there is no tag %.60q", "标签 %.60q 不存在")

// Export returns a function that writes a merchant's customers, or those with a tag, as a file that imports to the same
// customers. An error from that function means that the file is incomplete. It reads a page at a time, so that a slow
// download holds nothing in the database. If only is not nil, its ascending pages are the numbers to export, which the
// caller has already narrowed by the tag.
func (s *Imports) Export(ctx context.Context, merchant store.Merchant, tag string, only directory.Pages, format sheet.Format,
) (func(io.Writer) error, error) {
	if tag != "" {
		if _, err := store.TagByName(ctx, s.db, merchant.ID, tag); err != nil {
			return nil, db.OrElse(err, errNoTag.New(tag).At("tag"))
		}
	}
	zone, err := time.LoadLocation(merchant.Timezone)
	if err != nil {
		return nil, err
	}
	attributes, err := s.directory.Attributes(ctx, merchant.ID)
	if err != nil {
		return nil, err
	}
	headers := slices.Clone(builtInFields)
	for _, attribute := range attributes {
		headers = append(headers, attribute.Name)
	}
	headers = append(headers, answerHeaders...)
	return func(out io.Writer) error {
		table, err := format(out, headers)
		if err != nil {
			return err
		}
		err = s.directory.Each(ctx, merchant.ID, tag, only, func(c directory.Customer) error {
			return table.Write(cellsOf(c, attributes, zone)...)
		})
		if err != nil {
			return err
		}
		return table.Close()
	}, nil
}

func cellsOf(c directory.Customer, attributes []directory.Attribute, zone *time.Location) []any {
	origin, answers := consentCells(c.Consent, zone)
	cells := make([]any, 0, len(builtInFields)+len(attributes)+len(answerHeaders))
	cells = append(append(cells, string(c.Phone), c.Name, strings.Join(c.Tags, "|")), origin...)
	for _, attribute := range attributes {
		cells = append(cells, cellOf(c.Attributes[attribute.Name].Text, attribute.Type, zone))
	}
	return append(cells, answers...)
}

func cellOf(stored string, kind field.Type, zone *time.Location) any {
	switch kind {
	case field.Number:
		if digits, ok := field.Digits(stored); ok {
			return sheet.Decimal(digits)
		}
	case field.Date:
		if date, ok := kind.Read(field.InZone(stored, zone)); ok { // A value from before the attribute became a date is stored as it was typed.
			stored = date
		}
		if day, err := time.Parse(time.DateOnly, stored); err == nil {
			return sheet.Date(day)
		}
	}
	return stored
}

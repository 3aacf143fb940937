package segment

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// The rows of an import are stored as an audience with these values, so they expire and are erased as audiences are.
const (
	rowName = iota
	rowTags
	rowRefusal
	firstAttribute
)

// tagSeparator joins a row's tags, because a store.List cannot be nested and no tag has a line break.
const tagSeparator = "\n"

var (
	errNoRows = problem.Define(problem.Conflict, "rows_gone",
		"the rows of that file are not kept, as after %d hours or an erasure; import it again", "该文件的数据未保留（超过 %d 小时或删除客户后即清除），请重新导入")
	errEnough = errors.New("there are enough rows")
)

// SaveImportRows stores an import's rows, so that a campaign can select from them. The rows must be sorted by phone,
// with their Attributes in the order of columns.
func (s *Segments) SaveImportRows(ctx context.Context, merchant ident.Merchant, id ident.ID, columns []store.Attribute,
	each func(keep func(row store.Customer, refuses bool) error) error,
) error {
	width := firstAttribute + len(columns)
	_, err := s.write(ctx, audienceKey(merchant, id), audienceIndex{Fields: width, Columns: columns}, func(use func([]string) error) error {
		return each(func(row store.Customer, refuses bool) error {
			items := []string{string(row.Phone), row.Name, strings.Join(row.Tags.Items(0), tagSeparator), strconv.FormatBool(refuses)}
			return use(append(items, row.Attributes.Items(len(columns))...))
		})
	})
	return err
}

func (s *Segments) openRows(ctx context.Context, merchant ident.Merchant, id ident.ID) (*audienceReader, error) {
	job, err := store.Imports.Get(ctx, s.db, merchant, id)
	if err != nil && !errors.Is(err, db.ErrNoRows) {
		return nil, err
	}
	gone := errNoRows.New(int(audienceTTL.Hours())).At("file")
	if job.State != importing.Done {
		return nil, gone
	}
	rows, err := openAudience(ctx, s.files, audienceKey(merchant, id))
	if errors.Is(err, blob.ErrNotFound) {
		return nil, gone
	}
	return rows, err
}

// pickRows runs the rules over one page of an import's rows at a time.
func (s *Segments) pickRows(ctx context.Context, merchant ident.Merchant, wanted rule.Audience, fields []string) recipientSource {
	return func(use func([]string) error) error {
		grant, err := s.tables.reserve(ctx, merchant)
		if err != nil {
			return err
		}
		defer grant.Release()
		rows, err := s.openRows(ctx, merchant, wanted.Import)
		if err != nil {
			return err
		}
		defer rows.file.Close()
		scope, err := s.readScope(ctx, s.db, merchant)
		if err != nil {
			return err
		}
		scope.attributes = rows.Columns
		scope.Types = map[string]field.Type{}
		for slot, column := range scope.attributes {
			scope.attributes[slot].Slot = slot
			scope.Types[field.Key(column.Name)] = column.Type
		}
		include, exclude, err := audienceRules(wanted)(s.db, scope)
		if err != nil {
			return err
		}
		printer := store.NewPrinter(scope.attributes, fields)
		for number := range rows.Pages {
			stored, err := rows.page(number)
			if err != nil {
				return err
			}
			if wanted.SkipRefusals {
				stored = slices.DeleteFunc(stored, func(row sms.Recipient) bool { return row.Values[rowRefusal] == "true" })
			}
			chosen, err := matching(ctx, scope, xslices.Map(stored, customerOfRow), include, exclude)
			if err != nil {
				return err
			}
			for i := range chosen {
				if err := use(printer.Print([]string{string(chosen[i].Phone)}, &chosen[i])); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

func customerOfRow(row sms.Recipient) store.Customer {
	return store.Customer{
		Phone: row.Phone, Name: row.Values[rowName],
		Tags: store.ListOf(strings.Split(row.Values[rowTags], tagSeparator)), Attributes: store.ListOf(row.Values[firstAttribute:]),
	}
}

func matching(ctx context.Context, scope scope, customers []store.Customer, include, exclude []*rule.Rule) (matches []store.Customer, err error) {
	var fields []string
	for _, parsed := range slices.Concat(include, exclude) {
		fields = append(fields, parsed.Fields()...)
	}
	columns := emptyTable(scope, fields, notSharing)
	_, add := columns.appender(scope)
	for i := range customers {
		add(&customers[i])
	}
	chosen, err := columns.selectRows(ctx, include, exclude)
	if err != nil {
		return nil, err
	}
	for row, c := range customers {
		if hasRow(chosen.rows, row) {
			matches = append(matches, c)
		}
	}
	return matches, nil
}

func (s *Segments) firstRows(ctx context.Context, merchant ident.Merchant, wanted rule.Audience, fields []string, after phone.Number, limit int) (first []sms.Recipient, err error) {
	err = s.pickRows(ctx, merchant, wanted, fields)(func(items []string) error {
		if len(first) == limit {
			return errEnough
		}
		if phone.Number(items[0]) > after {
			first = append(first, recipientOf(items))
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return first, err
}

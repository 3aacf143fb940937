package segment

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/customer/store"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/page"
	"github.com/hongyan-sms/hongyan/internal/phone"
	"github.com/hongyan-sms/hongyan/internal/problem"
	"github.com/hongyan-sms/hongyan/internal/rule"
	"github.com/hongyan-sms/hongyan/internal/sms"
)

const recipientsPerPage = 5000

// ErrAudienceGone says that an audience was released or swept, or was never frozen.
var ErrAudienceGone = problem.Define(problem.NotFound, "audience_gone", "the frozen audience is gone", "已冻结的受众不存在")

// Freeze stores, under the ID audience, the customers who are wanted, each with the printed values of fields, all as they
// were at one moment. An audience that is already frozen stays as it is. A broken rule gives a problem that names its segment.
func (s *Segments) Freeze(ctx context.Context, merchant ident.Merchant, audience ident.ID, wanted rule.Audience, fields []string) (size int, err error) {
	key := audienceKey(merchant, audience)
	if frozen, err := openAudience(ctx, s.files, key); err == nil {
		return frozen.Size, frozen.file.Close()
	} else if !errors.Is(err, blob.ErrNotFound) {
		return 0, err
	}
	err = s.pick(ctx, merchant, wanted, fields, func(pages pageSource) (err error) {
		size, err = s.write(ctx, key, contents{Fields: len(fields)}, pages)
		return err
	})
	if err == nil {
		s.log.InfoContext(ctx, "audience frozen", "merchant", merchant, "audience", audience, "size", size)
	}
	return size, err
}

// pageSource hands out pages of numbers, each followed by its values.
type pageSource func(use func(items []string) error) error

func (s *Segments) pick(ctx context.Context, merchant ident.Merchant, wanted rule.Audience, fields []string, use func(pageSource) error) error {
	if wanted.Import != 0 {
		return use(s.pickRows(ctx, merchant, wanted, fields))
	}
	return s.choose(ctx, merchant, given(wanted), func(q db.Querier, scope scope, chosen selection) error {
		printer := store.NewPrinter(scope.attributes, fields)
		return use(func(usePage func([]string) error) error {
			for numbers := range chosen.pages {
				items, err := printPage(ctx, q, merchant, printer, numbers)
				if err == nil {
					err = usePage(items)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// Page returns page 0, 1, 2… of a frozen audience, and nothing after the last. Phones ascend across the pages.
func (s *Segments) Page(ctx context.Context, merchant ident.Merchant, audience ident.ID, number int) ([]sms.Recipient, error) {
	frozen, err := openAudience(ctx, s.files, audienceKey(merchant, audience))
	if errors.Is(err, blob.ErrNotFound) {
		return nil, ErrAudienceGone.New()
	}
	if err != nil {
		return nil, err
	}
	defer frozen.file.Close()
	return frozen.page(number)
}

// Rules returns those of some segments that exist.
func (s *Segments) Rules(ctx context.Context, merchant ident.Merchant, ids []ident.ID) (map[ident.ID]rule.Segment, error) {
	segments := make(map[ident.ID]rule.Segment, len(ids))
	for _, id := range ids {
		stored, err := store.GetSegment(ctx, s.db, merchant, id)
		if err == nil {
			segments[id] = rule.Segment{ID: id, Name: stored.Name, Rule: stored.Rule}
		} else if !errors.Is(err, db.ErrNoRows) {
			return nil, err
		}
	}
	return segments, nil
}

// Size counts those whom Freeze would store now.
func (s *Segments) Size(ctx context.Context, merchant ident.Merchant, wanted rule.Audience) (int, error) {
	if size := 0; wanted.Import != 0 {
		err := s.pickRows(ctx, merchant, wanted, nil)(func(numbers []string) error {
			size += len(numbers)
			return nil
		})
		return size, err
	}
	counted, err := s.count(ctx, merchant, given(wanted), 0)
	return counted.Count, err
}

// Attributes returns the names of those that an audience can have.
func (s *Segments) Attributes(ctx context.Context, merchant ident.Merchant, wanted rule.Audience) ([]string, error) {
	name := func(a store.Attribute) string { return a.Name }
	if wanted.Import == 0 {
		attributes, err := store.Attributes(ctx, s.db, merchant)
		return page.Convert(attributes, name), err
	}
	rows, err := s.openRows(ctx, merchant, wanted.Import)
	if err != nil {
		return nil, err
	}
	return page.Convert(rows.Columns, name), rows.file.Close()
}

func given(wanted rule.Audience) question {
	return func(_ db.Querier, scope scope) (include, exclude []*rule.Rule, err error) {
		var rules []*rule.Rule
		for _, segment := range slices.Concat(wanted.Include, wanted.Exclude) {
			parsed, err := rule.Parse(segment.Rule, scope.Scope)
			if err != nil && segment.ID == 0 {
				return nil, nil, problem.In("rule", err)
			} else if err != nil {
				return nil, nil, errBroken.New(segment.Name, problem.From(err))
			}
			rules = append(rules, parsed)
		}
		return rules[:len(wanted.Include)], rules[len(wanted.Include):], nil
	}
}

// Members returns the first few that Freeze would store now, of those after a number.
func (s *Segments) Members(ctx context.Context, merchant ident.Merchant, wanted rule.Audience, fields []string, after phone.Number, limit int) (members []sms.Recipient, err error) {
	if wanted.Import != 0 {
		return s.firstRows(ctx, merchant, wanted, fields, after, limit)
	}
	err = s.choose(ctx, merchant, given(wanted), func(q db.Querier, scope scope, chosen selection) error {
		items, err := printPage(ctx, q, merchant, store.NewPrinter(scope.attributes, fields), chosen.after(after, limit))
		members = recipientsOf(items, len(fields))
		return err
	})
	return members, err
}

// pages yields the same slice each time.
func (s selection) pages(yield func([]phone.Number) bool) {
	var numbers []phone.Number
	for number := range s.ascending {
		if numbers = append(numbers, number); len(numbers) == recipientsPerPage {
			if !yield(numbers) {
				return
			}
			numbers = numbers[:0]
		}
	}
	if len(numbers) > 0 {
		yield(numbers)
	}
}

// printPage returns each number followed by its values. They come from the database and not from the column copy, which
// would otherwise have to hold every name.
func printPage(ctx context.Context, q db.Querier, merchant ident.Merchant, printer store.Printer, numbers []phone.Number) ([]string, error) {
	items, printed := make([]string, 0, len(numbers)*(1+printer.Width())), 0
	add := func(_ int, c *store.Customer) {
		items, printed = printer.Print(append(items, string(c.Phone)), c), printed+1
	}
	if printer.Parts == 0 {
		var c store.Customer
		for _, c.Phone = range numbers {
			add(0, &c)
		}
		return items, ctx.Err()
	}
	err := store.CustomersByPhone(ctx, q, merchant, numbers, printer.Parts, add)
	if err == nil && printed != len(numbers) {
		err = fmt.Errorf("the database has %d of %d customers that the column copy has", printed, len(numbers))
	}
	return items, err
}

package segment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// ErrAudienceGone says that an audience was released or swept, or was never frozen.
var ErrAudienceGone = problem.Define(problem.NotFound, "audience_gone", "the frozen audience is gone", "已冻结的受众不存在")

// Freeze stores a snapshot of the wanted customers under the ID audience, each with the printed values of fields. An
// audience that is already frozen is left unchanged. A broken rule gives a problem that names its segment.
func (s *Segments) Freeze(ctx context.Context, merchant ident.Merchant, audience ident.ID, wanted rule.Audience, fields []string) (size int, err error) {
	key := audienceKey(merchant, audience)
	frozen, err := openAudience(ctx, s.files, key)
	if err == nil {
		return frozen.Size, frozen.file.Close()
	}
	if !errors.Is(err, blob.ErrNotFound) {
		return 0, fmt.Errorf("open audience: %w", err)
	}
	err = s.pick(ctx, merchant, wanted, fields, func(each recipientSource) (err error) {
		size, err = s.write(ctx, key, audienceIndex{Fields: len(fields)}, each)
		return err
	})
	if err != nil {
		return size, err
	}
	s.log.InfoContext(ctx, "audience frozen", "merchant", merchant, "audience", audience, "size", size)
	return size, nil
}

// recipientSource calls use for each recipient, with the phone number followed by the values. The slice is reused.
type recipientSource func(use func(items []string) error) error

func (s *Segments) pick(ctx context.Context, merchant ident.Merchant, wanted rule.Audience, fields []string, use func(recipientSource) error) error {
	if wanted.Import != 0 {
		return use(s.pickRows(ctx, merchant, wanted, fields))
	}
	var matches spool
	defer matches.close()
	return s.evaluate(ctx, merchant, audienceRules(wanted), &matches, func(q db.Querier, scope scope) error {
		printer := store.NewPrinter(scope.attributes, fields)
		return use(func(useOne func([]string) error) error {
			return matches.pages(func(numbers []phone.Number) error { return printEach(ctx, q, merchant, printer, numbers, useOne) })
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

// Rules returns the rules of some segments, by ID. Segments that do not exist are left out.
func (s *Segments) Rules(ctx context.Context, merchant ident.Merchant, ids []ident.ID) (map[ident.ID]rule.Segment, error) {
	found, err := store.SegmentsByID(ctx, s.db, merchant, ids)
	segments := make(map[ident.ID]rule.Segment, len(found))
	for _, stored := range found {
		segments[stored.ID] = rule.Segment{ID: stored.ID, Name: stored.Name, Rule: stored.Rule}
	}
	return segments, err
}

// Size returns how many recipients Freeze would store now.
func (s *Segments) Size(ctx context.Context, merchant ident.Merchant, wanted rule.Audience) (int, error) {
	if wanted.Import != 0 {
		size := 0
		err := s.pickRows(ctx, merchant, wanted, nil)(func([]string) error {
			size++
			return nil
		})
		return size, err
	}
	counted, err := s.count(ctx, merchant, audienceRules(wanted), 0)
	return counted.Count, err
}

// Attributes returns the names of the attributes that an audience's members can have.
func (s *Segments) Attributes(ctx context.Context, merchant ident.Merchant, wanted rule.Audience) ([]string, error) {
	name := func(a store.Attribute) string { return a.Name }
	if wanted.Import == 0 {
		attributes, err := store.Attributes(ctx, s.db, merchant)
		return xslices.Map(attributes, name), err
	}
	rows, err := s.openRows(ctx, merchant, wanted.Import)
	if err != nil {
		return nil, err
	}
	return xslices.Map(rows.Columns, name), rows.file.Close()
}

func audienceRules(wanted rule.Audience) ruleSource {
	return func(_ db.Querier, scope scope) (include, exclude []*rule.Rule, err error) {
		var rules []*rule.Rule
		for _, segment := range slices.Concat(wanted.Include, wanted.Exclude) {
			parsed, err := rule.Parse(segment.Rule, scope.Scope)
			if err != nil && segment.ID == 0 {
				return nil, nil, problem.In("rule", err)
			}
			if err != nil {
				return nil, nil, errBroken.New(segment.Name, problem.From(err))
			}
			rules = append(rules, parsed)
		}
		return rules[:len(wanted.Include)], rules[len(wanted.Include):], nil
	}
}

// Members returns up to limit of the recipients that Freeze would store now, starting after a number.
func (s *Segments) Members(ctx context.Context, merchant ident.Merchant, wanted rule.Audience, fields []string, after phone.Number, limit int) (members []sms.Recipient, err error) {
	if wanted.Import != 0 {
		return s.firstRows(ctx, merchant, wanted, fields, after, limit)
	}
	matches := tally{after: after, limit: limit}
	err = s.evaluate(ctx, merchant, audienceRules(wanted), &matches, func(q db.Querier, scope scope) error {
		return printEach(ctx, q, merchant, store.NewPrinter(scope.attributes, fields), matches.first, func(items []string) error {
			members = append(members, recipientOf(items))
			return nil
		})
	})
	return members, err
}

// recipientOf clones the strings, because each is a substring that would keep its whole row in memory.
func recipientOf(items []string) sms.Recipient {
	return sms.Recipient{Phone: phone.Number(strings.Clone(items[0])), Values: xslices.Map(items[1:], strings.Clone)}
}

// printEach calls use with each number followed by its values. It reads them from the database, so that the cached
// table need not hold every name.
func printEach(ctx context.Context, q db.Querier, merchant ident.Merchant, printer store.Printer, numbers []phone.Number,
	use func(items []string) error,
) error {
	var (
		items   []string
		printed int
		failed  error
	)
	add := func(_ int, c *store.Customer) {
		printed++
		if failed == nil {
			items = printer.Print(append(items[:0], string(c.Phone)), c)
			failed = use(items)
		}
	}
	if printer.Parts == 0 {
		var c store.Customer
		for _, c.Phone = range numbers {
			add(0, &c)
		}
		return cmp.Or(failed, ctx.Err())
	}
	err := store.CustomersByPhone(ctx, q, merchant, numbers, printer.Parts, add)
	if err == nil && printed != len(numbers) {
		err = fmt.Errorf("the database has %d of %d customers that the column copy has", printed, len(numbers))
	}
	return cmp.Or(failed, err)
}

package segment

import (
	"context"
	"math/bits"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

// Search selects the customers who match all of its fields. An empty field matches everything.
type Search struct {
	directory.Filter
	Segment ident.ID
	// Text is a part of the name, in any letter case.
	Text string
	// Digits widens Text: it also matches the customers who have these digits anywhere in their number.
	Digits string
	// Start widens Text too: it also matches the customers whose number, without its +, begins with these digits.
	Start string
	// Mask keeps Text from matching the hidden digits of a number in a name.
	Mask phone.SearchMask
}

// Find returns a page of the customers that a search picks, by phone.
func (s *Segments) Find(ctx context.Context, merchant ident.Merchant, search Search, request page.Request) (page.Of[directory.Customer], error) {
	after, err := page.After(request, phone.Number(""))
	if err != nil {
		return page.Of[directory.Customer]{}, err
	}
	var found page.Of[directory.Customer]
	matches := tally{after: after, limit: request.FetchLimit()}
	err = s.evaluate(ctx, merchant, search.rules(ctx), &matches, func(q db.Querier, _ scope) (err error) {
		found, err = directory.ReadPage(ctx, q, merchant, matches.first, request)
		return err
	}, search.filters()...)
	return found, err
}

// CountMatches returns how many customers a search picks.
func (s *Segments) CountMatches(ctx context.Context, merchant ident.Merchant, search Search) (int, error) {
	var matches tally
	err := s.evaluate(ctx, merchant, search.rules(ctx), &matches, nil, search.filters()...)
	return matches.count, err
}

// Numbers returns the numbers that a search picks now. They can be read until ctx ends.
func (s *Segments) Numbers(ctx context.Context, merchant ident.Merchant, search Search) (directory.Pages, error) {
	var matches spool
	err := s.evaluate(ctx, merchant, search.rules(ctx), &matches, nil, search.filters()...)
	context.AfterFunc(ctx, matches.close)
	return matches.pages, err
}

func (s Search) rules(ctx context.Context) ruleSource {
	if s.Segment == 0 {
		return textRule("true")
	}
	return savedRules(ctx, []ident.ID{s.Segment}, nil)
}

// filter is a test of single rows that a rule cannot express.
type filter struct {
	fields []string
	bind   func(*table) func(row int) bool
}

// filters returns the search's filters, cheapest first, because each tests only the rows that passed the earlier ones.
func (s Search) filters() (filters []filter) {
	if s.Phone != "" {
		wanted := keyOf(s.Phone)
		filters = append(filters, filter{bind: func(t *table) func(int) bool {
			return func(row int) bool { return t.phones[row] == wanted }
		}})
	}
	if s.Tag != "" {
		filters = append(filters, filter{[]string{field.Tags}, func(t *table) func(int) bool {
			var blocks []uint64
			if rows := t.tags[field.Key(s.Tag)]; rows != nil {
				blocks = rows.ToDense()
			}
			return func(row int) bool { return row/rule.BlockSize < len(blocks) && hasRow(blocks, row) }
		}})
	}
	if s.Text != "" {
		filters = append(filters, filter{[]string{foldedName}, s.byText})
	}
	return filters
}

func (s Search) byText(t *table) func(int) bool {
	names, text := t.columns[foldedName], field.Key(s.Text)
	var digits, start phoneKey
	if len(s.Digits) <= keyDigits {
		digits = packDigits(s.Digits)
	}
	if len(s.Start) <= keyDigits {
		start = packDigits(s.Start)
	}
	return func(row int) bool {
		if digits != 0 && t.phones[row].contains(digits) || start != 0 && t.phones[row].hasPrefix(start) {
			return true
		}
		name := names.texts.Text(names.codes[row/rule.BlockSize][row%rule.BlockSize])
		return strings.Contains(name, text) && s.Mask.Allows(name)
	}
}

// keep takes out the rows that fail a test.
func (s selection) keep(passes func(row int) bool) {
	for block, left := range s.rows {
		for ; left != 0; left &= left - 1 {
			if i := bits.TrailingZeros64(left); !passes(block*rule.BlockSize + i) {
				s.rows[block] &^= 1 << i
			}
		}
	}
}

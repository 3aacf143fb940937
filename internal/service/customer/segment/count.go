package segment

import (
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
)

// Count is how many customers a rule matches now.
type Count struct {
	Count  int                  `json:"count"`
	Sample []directory.Customer `json:"sample,omitzero" required:"false" nullable:"false" doc:"The first of them by phone, if a sample was asked for."`
}

// Preview counts the customers that a rule matches, and shows up to sample of them.
func (s *Segments) Preview(ctx context.Context, merchant ident.Merchant, text string, sample int) (Count, error) {
	return s.count(ctx, merchant, textRule(text), sample)
}

// Count is Preview for a segment.
func (s *Segments) Count(ctx context.Context, merchant ident.Merchant, id ident.ID, sample int) (Count, error) {
	return s.count(ctx, merchant, savedRules(ctx, []ident.ID{id}, nil), sample)
}

func (s *Segments) count(ctx context.Context, merchant ident.Merchant, rules ruleSource, sample int) (counted Count, err error) {
	matches := tally{limit: sample}
	err = s.evaluate(ctx, merchant, rules, &matches, func(q db.Querier, _ scope) (err error) {
		counted.Count = matches.count
		if sample > 0 {
			counted.Sample, err = directory.Read(ctx, q, merchant, matches.first)
		}
		return err
	})
	return counted, err
}

// ruleSource returns the rules to evaluate. A customer must match one of include and none of exclude.
type ruleSource func(db.Querier, scope) (include, exclude []*rule.Rule, err error)

func textRule(text string) ruleSource {
	return func(_ db.Querier, scope scope) (include, exclude []*rule.Rule, err error) {
		parsed, err := rule.Parse(text, scope.Scope)
		return []*rule.Rule{parsed}, nil, problem.In("rule", err)
	}
}

func savedRules(ctx context.Context, includeIDs, excludeIDs []ident.ID) ruleSource {
	return func(q db.Querier, scope scope) (include, exclude []*rule.Rule, err error) {
		include, err = scope.rulesOf(ctx, q, includeIDs)
		if err != nil {
			return nil, nil, err
		}
		exclude, err = scope.rulesOf(ctx, q, excludeIDs)
		return include, exclude, err
	}
}

// evaluate runs rules and filters in one snapshot of the database, and passes the matching customers to matches. It
// then returns the table to the cache and, unless use is nil, calls use with the same snapshot.
func (s *Segments) evaluate(ctx context.Context, merchant ident.Merchant, rules ruleSource, matches collector,
	use func(db.Querier, scope) error, filters ...filter,
) error {
	// The table is borrowed before the snapshot begins, so that it is never newer than the snapshot.
	columns, err := s.tables.borrow(ctx, merchant)
	if err != nil {
		return err
	}
	defer columns.close()
	// A load continues if its request is cancelled. Otherwise a user who keeps typing, or a client with a short
	// timeout, would never let one finish.
	loading := context.WithoutCancel(ctx)
	return s.db.Snapshot(loading, func(q db.Querier) error {
		scope, err := s.readScope(loading, q, merchant)
		if err != nil {
			return err
		}
		include, exclude, err := rules(q, scope)
		if err != nil {
			return err
		}
		var fields []string
		for _, parsed := range slices.Concat(include, exclude) {
			fields = append(fields, parsed.Fields()...)
		}
		for _, f := range filters {
			fields = append(fields, f.fields...)
		}
		err = columns.eachSlice(loading, q, scope, fields, func(slice *table) error {
			chosen, err := slice.selectRows(ctx, include, exclude)
			if err != nil {
				return err
			}
			for _, f := range filters {
				chosen.keep(f.bind(slice))
			}
			return matches.collect(chosen)
		})
		columns.returnTable()
		if err != nil || use == nil {
			return err
		}
		return use(q, scope)
	})
}

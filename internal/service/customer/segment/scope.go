package segment

import (
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// scope is the context of one merchant's rules: its current attributes, time and region.
type scope struct {
	rule.Scope
	merchant   ident.Merchant
	attributes []store.Attribute
}

func (s *Segments) readScope(ctx context.Context, q db.Querier, merchant ident.Merchant) (scope, error) {
	owner, err := store.GetMerchant(ctx, q, merchant)
	if err != nil {
		return scope{}, fmt.Errorf("get merchant: %w", err)
	}
	zone, err := time.LoadLocation(owner.Timezone)
	if err != nil {
		return scope{}, fmt.Errorf("load time zone: %w", err)
	}
	attributes, err := store.Attributes(ctx, q, merchant)
	if err != nil {
		return scope{}, fmt.Errorf("read attributes: %w", err)
	}
	types := make(map[string]field.Type, len(attributes))
	for _, attribute := range attributes {
		types[field.Key(attribute.Name)] = attribute.Type
	}
	return scope{rule.Scope{Types: types, Now: s.clock().In(zone), Region: owner.Region}, merchant, attributes}, nil
}

// sourceOf returns the zero source for a field that is gone.
func (s scope) sourceOf(key string) source {
	if key == field.Name || key == field.Phone || key == foldedName {
		return source{kind: field.Text}
	}
	for _, attribute := range s.attributes {
		if field.Key(attribute.Name) == key {
			return source{attribute.Type, attribute.ID}
		}
	}
	return source{}
}

func (s scope) describe(stored store.Segment) Segment {
	_, err := rule.Parse(stored.Rule, s.Scope)
	return Segment{Segment: stored, Broken: problem.From(err), Warnings: s.converter().Warnings(stored.Rule)}
}

// rulesOf parses the rules of some segments. A missing or broken segment gives a problem that names it.
func (s scope) rulesOf(ctx context.Context, q db.Querier, segments []ident.ID) ([]*rule.Rule, error) {
	rules := make([]*rule.Rule, len(segments))
	for i, id := range segments {
		stored, err := get(ctx, q, s.merchant, id)
		if err != nil {
			return nil, err
		}
		if rules[i], err = rule.Parse(stored.Rule, s.Scope); err != nil {
			return nil, errBroken.New(stored.Name, problem.From(err))
		}
	}
	return rules, nil
}

package segment

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/rule"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// To warm a table is to load it before anybody waits for it.
const (
	// A start warms at most maxWarmMerchants, of those that were active within warmActivityTTL.
	maxWarmMerchants = 200
	warmActivityTTL  = 14 * 24 * time.Hour
	// A smaller table loads in about 20 ms, which nobody notices.
	minWarmCustomers = 10_000
	// Warming stops once the cached tables take 1/warmDivisor of the budget, since an idle node keeps that memory.
	warmDivisor = 4
	// The fields that no segment uses are warmed only while they have no more than this many values in all.
	maxUnusedValues = 1_600_000
	// maxWarmSegments is how many of a merchant's newest segments say which fields it uses.
	maxWarmSegments = 200

	warmRetryInterval = time.Minute
)

// Warm has a merchant's table loaded in the background, after a change to many of its customers.
func (s *Segments) Warm(merchant ident.Merchant) { s.toWarm.pushFront(merchant) }

// warmNext warms one merchant's table. Its first step lists the recently active merchants.
func (s *Segments) warmNext(ctx context.Context) (more bool, err error) {
	if !s.toWarm.listed {
		active, err := store.ActiveMerchants(ctx, s.db, s.clock().Add(-warmActivityTTL), maxWarmMerchants)
		if err != nil {
			return false, fmt.Errorf("list active merchants: %w", err)
		}
		s.toWarm.pushBack(active)
		s.toWarm.listed = true
	}
	merchant, found := s.toWarm.pop()
	if !found {
		return false, nil
	}
	err = s.warm(ctx, merchant)
	if err != nil && !errors.Is(err, errNoSpareMemory) {
		return true, fmt.Errorf("merchant %s: %w", merchant, err)
	}
	return true, nil
}

func (s *Segments) warm(ctx context.Context, merchant ident.Merchant) error {
	customers, err := store.CountCustomers(ctx, s.db, merchant)
	if err != nil || customers < minWarmCustomers {
		return err
	}
	columns, err := s.tables.borrowSpare(ctx, merchant)
	if err != nil {
		return err
	}
	defer columns.close()
	return s.db.Snapshot(ctx, func(q db.Querier) error {
		scope, err := s.readScope(ctx, q, merchant)
		if err != nil {
			return err
		}
		if columns.columns != nil { // A table that is in use keeps the fields that it was asked for.
			return columns.loadWhole(ctx, q, scope, nil)
		}
		usage := s.tables.budget.Usage()
		columns.maxBytes = usage.Size/warmDivisor - usage.Kept
		if columns.maxBytes < int64(customers)*bytesPerRow {
			return errNoSpareMemory
		}
		used, unused, err := likelyFields(ctx, q, scope)
		if err != nil {
			return err
		}
		unused = unused[:min(len(unused), maxUnusedValues/customers)]
		err = columns.loadWhole(ctx, q, scope, slices.Concat(used, unused))
		if errors.Is(err, errNoSpareMemory) && len(unused) > 0 {
			return columns.loadWhole(ctx, q, scope, used)
		}
		return err
	})
}

// loadWhole brings the table up to date with at least the given fields. It returns errNoSpareMemory as soon as the table
// turns out not to fit.
func (l *loan) loadWhole(ctx context.Context, q db.Querier, scope scope, fields []string) error {
	err := l.eachSlice(ctx, q, scope, fields, func(*table) error { return errNoSpareMemory })
	if l.columns != nil && errors.Is(err, errNoSpareMemory) { // The one slice was the whole table.
		return nil
	}
	return err
}

// likelyFields returns the fields that a merchant's segments use, and the others that a new rule or a search may read,
// the smallest first.
func likelyFields(ctx context.Context, q db.Querier, scope scope) (used, unused []string, err error) {
	segments, err := store.SegmentsBefore(ctx, q, scope.merchant, math.MaxInt64, maxWarmSegments)
	if err != nil {
		return nil, nil, fmt.Errorf("read segments: %w", err)
	}
	for _, stored := range segments {
		if parsed, broken := rule.Parse(stored.Rule, scope.Scope); broken == nil {
			used = append(used, parsed.Fields()...)
		}
	}
	var numbers, texts []string
	for _, attribute := range scope.attributes {
		if attribute.Type == field.Text {
			texts = append(texts, field.Key(attribute.Name))
		} else {
			numbers = append(numbers, field.Key(attribute.Name))
		}
	}
	all := slices.Concat([]string{field.Tags}, numbers, texts, []string{foldedName})
	return used, slices.DeleteFunc(all, func(key string) bool { return slices.Contains(used, key) }), nil
}

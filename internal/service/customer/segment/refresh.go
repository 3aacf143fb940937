package segment

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

const (
	countsPerPage = 100
	// A page ends early after this long, as when it had to load a large merchant.
	longestPage = 2 * time.Second
)

// RefreshCounts does one page of storing how many customers every merchant's segments have.
func (s *Segments) RefreshCounts(ctx context.Context, firing job.Firing) (job.Step, error) {
	var after store.SegmentKey
	if merchant, id, resumed := strings.Cut(firing.Cursor, "/"); resumed {
		after = store.SegmentKey{Merchant: ident.Merchant(ident.Parse(merchant)), ID: ident.Parse(id)}
	}
	keys, err := store.SegmentsAfter(ctx, s.db, after, countsPerPage)
	if err != nil || len(keys) == 0 {
		return job.Step{}, err
	}
	began := time.Now()
	for _, after = range keys {
		if err := s.refreshCount(ctx, after); ctx.Err() != nil {
			return job.Step{}, ctx.Err()
		} else if err != nil {
			s.log.ErrorContext(ctx, "a segment could not be counted", "merchant", after.Merchant, "segment", after.ID, "error", err)
		}
		if time.Since(began) > longestPage {
			break
		}
	}
	return job.Step{Cursor: after.Merchant.String() + "/" + after.ID.String()}, nil
}

// refreshCount leaves a segment whose rule is broken with no count.
func (s *Segments) refreshCount(ctx context.Context, key store.SegmentKey) error {
	stored, err := store.GetSegment(ctx, s.db, key.Merchant, key.ID)
	if err != nil {
		return db.OrElse(err, nil)
	}
	counted, err := s.Preview(ctx, key.Merchant, stored.Rule, 0)
	switch {
	case err == nil:
		stored.Members, stored.CountedAt = counted.Count, s.clock()
	case problem.From(err) != nil && !errors.Is(err, memory.ErrBusy):
		stored.CountedAt = time.Time{}
	default:
		return err
	}
	return store.SaveSegmentCount(ctx, s.db, key.Merchant, stored)
}

// RefreshCache brings one of the column copies that this node holds up to date, and loads none that it lacks.
func (s *Segments) RefreshCache(ctx context.Context, firing job.Firing) (job.Step, error) {
	merchant, found := s.copies.residentAfter(ident.Merchant(ident.Parse(firing.Cursor)))
	if !found {
		return job.Step{}, nil
	}
	if err := s.refreshCopy(ctx, merchant); ctx.Err() != nil {
		return job.Step{}, ctx.Err()
	} else if err != nil {
		s.log.ErrorContext(ctx, "a column copy could not be refreshed", "merchant", merchant, "error", err)
	}
	return job.Step{Cursor: merchant.String()}, nil
}

func (s *Segments) refreshCopy(ctx context.Context, merchant ident.Merchant) error {
	columns, err := s.copies.borrow(ctx, merchant)
	if err != nil {
		return err
	}
	defer columns.close()
	if columns.columns == nil { // It was evicted a moment ago.
		return nil
	}
	return s.db.Snapshot(ctx, func(q db.Querier) error {
		scope, err := s.readScope(ctx, q, merchant)
		if err != nil {
			return err
		}
		return columns.eachSlice(ctx, q, scope, nil, func(*table) error { return nil })
	})
}

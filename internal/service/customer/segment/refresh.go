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
	maxPageDuration = 2 * time.Second
)

// RefreshCounts does one page of the job that stores the member count of every merchant's segments.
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
		err := s.refreshCount(ctx, after)
		if ctx.Err() != nil {
			return job.Step{}, ctx.Err()
		}
		if err != nil {
			s.log.ErrorContext(ctx, "a segment could not be counted", "merchant", after.Merchant, "segment", after.ID, "error", err)
		}
		if time.Since(began) > maxPageDuration {
			break
		}
	}
	return job.Step{Cursor: after.Merchant.String() + "/" + after.ID.String()}, nil
}

// refreshCount stores a segment's count, or clears it if the rule is broken.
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

// RefreshCache updates the next table that this node has cached. It loads no table that is not cached.
func (s *Segments) RefreshCache(ctx context.Context, firing job.Firing) (job.Step, error) {
	merchant, found := s.tables.residentAfter(ident.Merchant(ident.Parse(firing.Cursor)))
	if !found {
		return job.Step{}, nil
	}
	err := s.refreshTable(ctx, merchant)
	if ctx.Err() != nil {
		return job.Step{}, ctx.Err()
	}
	if err != nil {
		s.log.ErrorContext(ctx, "a column copy could not be refreshed", "merchant", merchant, "error", err)
	}
	return job.Step{Cursor: merchant.String()}, nil
}

func (s *Segments) refreshTable(ctx context.Context, merchant ident.Merchant) error {
	columns, err := s.tables.borrow(ctx, merchant)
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

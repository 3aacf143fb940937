package message

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	// Reads of batches grow between these sizes, since the first few usually fill the page.
	minBatchesPerRead, maxBatchesPerRead = 8, 128

	maxReadSize = 4096
)

// search reads one page of the log.
type search struct {
	logSource
	q        db.Querier
	merchant ident.Merchant
	filter   Filter
	views    map[ident.ID]view
	index    *indexer.View
}

// matches returns the next messages that match the whole filter. No row holds its text, so it renders each candidate to
// compare the text, and reads ever larger pages until it has enough.
func (s *search) matches(ctx context.Context, after store.LogPosition, limit int) (kept []store.LogEntry, err error) {
	for size := limit; ; size = min(4*size, maxReadSize) {
		found, err := s.candidates(ctx, after, size)
		if err != nil {
			return nil, err
		}
		if err := s.loadViews(ctx, found); err != nil {
			return nil, err
		}
		for _, m := range found {
			if s.filter.Text == "" || strings.Contains(s.views[m.Batch].text(m.Message), s.filter.Text) {
				kept = append(kept, m)
				if len(kept) == limit {
					return kept, nil
				}
			}
		}
		if len(found) < size {
			return kept, nil
		}
		after = found[size-1].Position()
	}
}

// loadViews reads the batches of some messages, except those that it has read before.
func (s *search) loadViews(ctx context.Context, found []store.LogEntry) error {
	missing := map[ident.ID]bool{}
	for _, m := range found {
		if _, known := s.views[m.Batch]; !known {
			missing[m.Batch] = true
		}
	}
	batches, err := s.batchesByID(ctx, s.q, s.merchant, slices.Collect(maps.Keys(missing)))
	if err != nil {
		return fmt.Errorf("read batches: %w", err)
	}
	for i := range batches {
		s.views[batches[i].ID] = viewOf(&batches[i])
	}
	return nil
}

// fromLedger reads batches from the newest down. It stops once it has enough messages, and the next batch is older than
// all of them.
func (s *search) fromLedger(ctx context.Context, filter Filter, after store.LogPosition, limit int) (kept []store.LogEntry, err error) {
	if filter.Phone != "" {
		return s.ofPhone(ctx, s.q, s.merchant, filter, after, limit)
	}
	isPast := func(newest int64) bool { return len(kept) == limit && newest < kept[limit-1].Stamp }
	below := int64(math.MaxInt64)
	for size := minBatchesPerRead; !isPast(below - 1); size = min(4*size, maxBatchesPerRead) {
		batches, err := s.batches(ctx, s.q, s.merchant, filter, after, below, size)
		if err != nil {
			return nil, err
		}
		batches = slices.DeleteFunc(batches, func(b store.Batch) bool { return isPast(b.Newest()) })
		if len(batches) == 0 {
			break
		}
		more, err := s.ofBatches(ctx, s.q, batches, filter, after, limit)
		if err != nil {
			return nil, err
		}
		kept = store.FirstInLog(append(kept, more...), limit)
		if len(batches) < size {
			break
		}
		below = batches[size-1].Newest()
	}
	return kept, nil
}

package message

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	batchesPerRead = 32
	maxReadSize    = 4096
)

var errTextAlone = problem.Define(problem.Invalid, "text_needs_scope",
	"to search the text, also choose a campaign, a number or a customer", "按内容搜索时，须同时指定活动、手机号或客户")

// Filter narrows the log. A zero field matches everything.
type Filter = store.LogFilter

// logSource is the store's functions that read either the live ledger or the archive.
type logSource struct {
	batch   func(context.Context, db.Querier, ident.Merchant, ident.ID) (store.Batch, error)
	batches func(context.Context, db.Querier, ident.Merchant, Filter, store.LogPosition, int64, int) ([]store.Batch, error)
	ofPhone func(context.Context, db.Querier, ident.Merchant, Filter, store.LogPosition, int) ([]store.LogEntry, error)
	ofBatch func(context.Context, db.Querier, *store.Batch, Filter, store.LogPosition, int) ([]store.LogEntry, error)
	count   func(context.Context, db.Querier, ident.Merchant, Filter) (int, error)
}

var (
	liveSource    = logSource{store.GetBatch, store.LogBatches, store.LogOfPhone, store.LogOfBatch, store.CountLog}
	archiveSource = logSource{store.GetArchivedBatch, store.ArchiveBatches, store.ArchiveOfPhone, store.ArchiveOfBatch, store.CountArchive}
)

// List returns messages, newest first, and a campaign's by phone.
func (s *Service) List(ctx context.Context, merchant ident.Merchant, filter Filter, request page.Request) (page.Of[Message], error) {
	return s.list(ctx, merchant, filter, request, func(db.Querier) (bool, error) { return false, nil })
}

// ListArchived is List for the archive.
func (s *Service) ListArchived(ctx context.Context, merchant ident.Merchant, filter Filter, request page.Request) (page.Of[Message], error) {
	return s.list(ctx, merchant, filter, request, func(db.Querier) (bool, error) { return true, nil })
}

// list reads one page of the log from one snapshot of the database. Its last argument says whether to read the archive.
func (s *Service) list(ctx context.Context, merchant ident.Merchant, filter Filter, request page.Request, inArchive func(db.Querier) (bool, error)) (listed page.Of[Message], err error) {
	if filter.Text != "" && filter.Campaign == 0 && filter.Phone == "" && filter.LastDigits == "" {
		return listed, errTextAlone.New().At("text").WithHint("give campaign_id, phone or customer_id")
	}
	err = s.ledger.DB.Snapshot(ctx, func(q db.Querier) error {
		if filter.Channel != 0 {
			if err := route.RequireChannel(ctx, q, merchant, filter.Channel); err != nil {
				return err
			}
		}
		archived, err := inArchive(q)
		if err != nil {
			return err
		}
		log, err := s.newSearch(ctx, q, merchant, filter, archived)
		if err != nil {
			return err
		}
		found, err := page.Read(request, store.LogStart, store.LogEntry.Position, func(after store.LogPosition, limit int) ([]store.LogEntry, error) {
			return log.matches(ctx, after, limit)
		})
		listed = page.Map(found, func(m store.LogEntry) Message { return log.views[m.Batch].present(m.Message) })
		if err != nil || !filter.InTotals() {
			return err
		}
		return listed.Count(func() (int, error) { return log.count(ctx, q, merchant, filter) })
	})
	return listed, err
}

func (s *Service) newSearch(ctx context.Context, q db.Querier, merchant ident.Merchant, filter Filter, archived bool) (*search, error) {
	log := &search{logSource: liveSource, q: q, merchant: merchant, filter: filter, views: map[ident.ID]view{}}
	if archived {
		log.logSource = archiveSource
		return log, nil
	}
	index, err := s.ledger.Index.View(ctx, q, ident.ID(merchant))
	if err != nil {
		return nil, fmt.Errorf("read the state of the search index: %w", err)
	}
	log.index = index
	return log, nil
}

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
		for _, m := range found {
			if _, known := s.views[m.Batch]; !known {
				batch, err := s.batch(ctx, s.q, s.merchant, m.Batch)
				if err != nil {
					return nil, err
				}
				s.views[m.Batch] = viewOf(&batch)
			}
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

// fromLedger reads batches from the newest down. It stops once it has enough messages, and the next batch is older than
// all of them.
func (s *search) fromLedger(ctx context.Context, filter Filter, after store.LogPosition, limit int) (kept []store.LogEntry, err error) {
	if filter.Phone != "" {
		return s.ofPhone(ctx, s.q, s.merchant, filter, after, limit)
	}
	for below := int64(math.MaxInt64); ; {
		batches, err := s.batches(ctx, s.q, s.merchant, filter, after, below, batchesPerRead)
		if err != nil {
			return nil, err
		}
		for _, batch := range batches {
			below = batch.Newest()
			if len(kept) == limit && below < kept[limit-1].Stamp {
				return kept, nil
			}
			more, err := s.ofBatch(ctx, s.q, &batch, filter, after, limit)
			if err != nil {
				return nil, err
			}
			kept = sortAndLimit(append(kept, more...), limit)
		}
		if len(batches) < batchesPerRead {
			return kept, nil
		}
	}
}

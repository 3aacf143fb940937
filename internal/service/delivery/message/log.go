package message

import (
	"context"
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

const batchesPerRead, maxReadSize = 32, 4096

var errTextAlone = problem.Define(problem.Invalid, "text_needs_scope",
	"to search the text, also choose a campaign, a number or a customer", "按内容搜索时，须同时指定活动、手机号或客户")

// Filter narrows the log. A zero field matches everything.
type Filter = store.LogFilter

// logSource is the store's reads of the live ledger, or of the archive.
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

func (s *Service) list(ctx context.Context, merchant ident.Merchant, filter Filter, request page.Request,
	inArchive func(db.Querier) (bool, error),
) (listed page.Of[Message], err error) {
	if filter.Text != "" && filter.Campaign == 0 && filter.Phone == "" && filter.LastDigits == "" {
		return listed, errTextAlone.New().At("text").WithHint("give campaign_id, phone or customer_id")
	}
	err = s.ledger.DB.Snapshot(ctx, func(q db.Querier) error {
		if filter.Channel != 0 {
			if err := route.RequireChannel(ctx, q, merchant, filter.Channel); err != nil {
				return err
			}
		}
		log := &search{logSource: liveSource, q: q, merchant: merchant, filter: filter, views: map[ident.ID]view{}}
		if archived, err := inArchive(q); err != nil {
			return err
		} else if archived {
			log.logSource = archiveSource
		} else if log.index, err = s.ledger.Index.View(ctx, q, ident.ID(merchant)); err != nil {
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

// search reads one page of the log.
type search struct {
	logSource
	q        db.Querier
	merchant ident.Merchant
	filter   Filter
	views    map[ident.ID]view
	index    *indexer.View
}

// matches renders what the store finds, since no row holds its text, and reads on while that leaves it short.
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
				if kept = append(kept, m); len(kept) == limit {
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

// fromLedger reads batches from the newest down, until the next one is older than all that it has kept.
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
			if below = batch.Newest(); len(kept) == limit && below < kept[limit-1].Stamp {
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

package message

import (
	"context"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

var errTextAlone = problem.Define(problem.Invalid, "text_needs_scope",
	"to search the text, also choose a campaign, a number or a customer", "按内容搜索时，须同时指定活动、手机号或客户")

// Filter narrows the log. A zero field matches everything.
type Filter = store.LogFilter

// logSource is the store's functions that read either the live ledger or the archive.
type logSource struct {
	batchesByID func(context.Context, db.Querier, ident.Merchant, []ident.ID) ([]store.Batch, error)
	batches     func(context.Context, db.Querier, ident.Merchant, Filter, store.LogPosition, int64, int) ([]store.Batch, error)
	ofPhone     func(context.Context, db.Querier, ident.Merchant, Filter, store.LogPosition, int) ([]store.LogEntry, error)
	ofBatches   func(context.Context, db.Querier, []store.Batch, Filter, store.LogPosition, int) ([]store.LogEntry, error)
	count       func(context.Context, db.Querier, ident.Merchant, Filter) (int, error)
}

var (
	liveSource    = logSource{store.BatchesByID, store.LogBatches, store.LogOfPhone, store.LogOfBatches, store.CountLog}
	archiveSource = logSource{store.ArchivedBatchesByID, store.ArchiveBatches, store.ArchiveOfPhone, store.ArchiveOfBatches, store.CountArchive}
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

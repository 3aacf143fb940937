package message

import (
	"context"
	"math"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/page"
)

const batchesPerRead = 32

// Filter narrows the log. A zero field matches everything.
type Filter = store.LogFilter

// List returns messages, newest first, and a campaign's by phone.
func (s *Service) List(ctx context.Context, merchant ident.Merchant, filter Filter, request page.Request) (listed page.Of[Message], err error) {
	err = s.keeper.DB.Snapshot(ctx, func(q db.Querier) error {
		found, err := page.Read(request, store.Top, store.Logged.Place, func(after store.Place, limit int) ([]store.Logged, error) {
			if filter.Phone != "" {
				return store.LogOfPhone(ctx, q, merchant, filter, after, limit)
			}
			return mergeBatches(ctx, q, merchant, filter, after, limit)
		})
		if err != nil {
			return err
		}
		batches := map[ident.ID]*store.Batch{}
		for _, m := range found.Items {
			if batches[m.Batch] == nil {
				batch, err := store.GetBatch(ctx, q, merchant, m.Batch)
				if err != nil {
					return err
				}
				batches[m.Batch] = &batch
			}
		}
		listed = page.Map(found, func(m store.Logged) Message { return present(batches[m.Batch], m.Message) })
		return nil
	})
	return listed, err
}

// mergeBatches reads batches from the newest down, until the next one is older than all that it has kept.
func mergeBatches(ctx context.Context, q db.Querier, merchant ident.Merchant, filter Filter, after store.Place, limit int) (kept []store.Logged, err error) {
	for below := int64(math.MaxInt64); ; {
		batches, err := store.LogBatches(ctx, q, merchant, filter, after, below, batchesPerRead)
		if err != nil {
			return nil, err
		}
		for _, batch := range batches {
			if below = batch.Newest(); len(kept) == limit && below < kept[limit-1].Stamp {
				return kept, nil
			}
			more, err := store.LogOfBatch(ctx, q, &batch, filter, after, limit)
			if err != nil {
				return nil, err
			}
			kept = append(kept, more...)
			slices.SortFunc(kept, func(a, b store.Logged) int { return a.Place().Compare(b.Place()) })
			kept = kept[:min(len(kept), limit)]
		}
		if len(batches) < batchesPerRead {
			return kept, nil
		}
	}
}

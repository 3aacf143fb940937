package message

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// PendingErasures says which copies of the message log still hold data that was erased from the ledger.
type PendingErasures struct {
	// Index is the search index, which catches up by itself. Saved is the saved log, which does once EraseSaved and
	// SaveNext have run.
	Index, Saved bool
}

// PendingErasures reports which copies of the log lack a merchant's erasures from before the time of an ID.
func (s *Service) PendingErasures(ctx context.Context, merchant ident.Merchant, before ident.ID) (pending PendingErasures, err error) {
	if s.ledger.Index != nil {
		pending.Index, pending.Saved, err = store.IndexBacklog(ctx, s.ledger.DB, merchant, before.Time().Add(indexer.SettleDelay))
		if err != nil || pending.Saved {
			return pending, err
		}
	}
	pending.Saved, err = store.HasSavedErasures(ctx, s.ledger.DB, merchant, before)
	return pending, err
}

package message

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Arrears says which copies of the log have yet to follow some erasures.
type Arrears struct {
	// Index follows by itself, and Saved once EraseSaved and SaveNext have run.
	Index, Saved bool
}

// ArrearsOf speaks of a merchant's erasures from before an ID was made.
func (s *Service) ArrearsOf(ctx context.Context, merchant ident.Merchant, before ident.ID) (arrears Arrears, err error) {
	if s.ledger.Index != nil {
		if arrears.Index, arrears.Saved, err = store.IndexBacklog(ctx, s.ledger.DB, merchant, before.Time().Add(indexer.Settle)); err != nil || arrears.Saved {
			return arrears, err
		}
	}
	arrears.Saved, err = store.HasSavedErasures(ctx, s.ledger.DB, merchant, before)
	return arrears, err
}

package indexer

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer/store"
	"github.com/hongyan-sms/hongyan/internal/infra/logindex"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// An owner with this many groups behind is left to the database altogether.
const maxBehind = 256

// View is the state of the indices in one snapshot of the database.
type View struct {
	// Behind is the owner's groups that the indices cannot answer for.
	Behind []ident.ID

	indexer *Indexer
	state   store.State
}

// View returns nil if the indices cannot answer any search of the owner at present.
func (ix *Indexer) View(ctx context.Context, snapshot db.Querier, owner ident.ID) (*View, error) {
	if ix == nil || time.Since(time.UnixMilli(ix.failedAt.Load())) < retryDelay {
		return nil, nil
	}
	state, err := ix.tables.State(ctx, snapshot)
	if err != nil || state.MarkedTo != store.Never {
		return nil, err
	}
	behind, err := ix.tables.Behind(ctx, snapshot, owner, maxBehind)
	if err != nil || len(behind) == maxBehind {
		return nil, err
	}
	return &View{Behind: behind, indexer: ix, state: state}, nil
}

// Search returns the IDs of the first matches after a position in the layout's order, and whether the indices answered.
func (v *View) Search(ctx context.Context, matching logindex.Query, after []int64, limit int) (ids []string, answered bool) {
	ix := v.indexer
	var names []string
	for _, month := range v.state.Months {
		names = append(names, ix.name(v.state.Generation, month))
	}
	ids, err := ix.index.Search(ctx, names, ix.source.Layout, matching, after, limit)
	if err != nil && ctx.Err() == nil {
		ix.failedAt.Store(time.Now().UnixMilli())
		ix.log.WarnContext(ctx, "the database answers in place of the search index", "error", ix.rebuildIfMissing(ctx, v.state, err))
	}
	return ids, err == nil
}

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
const mostBehind = 256

// View is the state of the indices in one snapshot of the database.
type View struct {
	// Behind is the owner's groups that the indices cannot answer for.
	Behind []ident.ID

	index *Indexer
	state store.State
}

// View returns nil if the indices cannot answer any search of the owner at present.
func (m *Indexer) View(ctx context.Context, snapshot db.Querier, owner ident.ID) (*View, error) {
	if m == nil || time.Since(time.UnixMilli(m.failedAt.Load())) < retryAfter {
		return nil, nil
	}
	state, err := m.tables.State(ctx, snapshot)
	if err != nil || state.MarkedTo != store.Never {
		return nil, err
	}
	behind, err := m.tables.Behind(ctx, snapshot, owner, mostBehind)
	if err != nil || len(behind) == mostBehind {
		return nil, err
	}
	return &View{Behind: behind, index: m, state: state}, nil
}

// Search returns the IDs of the first matches after a position in the layout's order, and whether the indices answered.
func (v *View) Search(ctx context.Context, matching logindex.Query, after []int64, limit int) (ids []string, answered bool) {
	m := v.index
	var names []string
	for _, month := range v.state.Months {
		names = append(names, m.name(v.state.Generation, month))
	}
	ids, err := m.index.Search(ctx, names, m.source.Layout, matching, after, limit)
	if err != nil && ctx.Err() == nil {
		m.failedAt.Store(time.Now().UnixMilli())
		m.log.WarnContext(ctx, "the database answers in place of the search index", "error", m.noticeLoss(ctx, v.state, err))
	}
	return ids, err == nil
}

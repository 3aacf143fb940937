package alerting

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
)

// nodeLease is how long a node's own troubles outlast it. A restart fits within it.
const nodeLease = 3 * time.Minute

// Reporter tells the service what only one node can see, such as its disk.
type Reporter struct {
	watches map[string]alert.Watch
	testify func(context.Context, Report) error
	// node tells this process's word from any other's.
	node string

	turn sync.Mutex
	// witnessing is set while the database may hold this node's word for a trouble.
	witnessing bool
}

// NewReporter returns one for a node. The service has its own.
func NewReporter(watches map[string]alert.Watch, testify func(context.Context, Report) error) *Reporter {
	return &Reporter{watches: watches, testify: testify, node: ident.New().String()}
}

// Run watches until ctx ends.
func (w *Reporter) Run(ctx context.Context, log *slog.Logger) {
	awaitFirstRound(ctx)
	loop.Run(ctx, log, "alerts", roundEvery, nil, func(ctx context.Context) (bool, error) { return false, w.Round(ctx) })
}

// Round asks the watches now.
func (w *Reporter) Round(ctx context.Context) error {
	w.turn.Lock()
	defer w.turn.Unlock()
	t, failures := ask(ctx, w.watches, "@"+w.node)
	t.Lease = nodeLease
	troubled := len(slices.Concat(slices.Collect(maps.Values(t.Said))...)) > 0
	if !troubled && !w.witnessing {
		return failures
	}
	err := w.testify(ctx, t)
	w.witnessing = troubled || failures != nil || err != nil
	return errors.Join(failures, err)
}

// Record records a witness's word.
func (s *Service) Record(ctx context.Context, t Report) error {
	return s.write(ctx, func(tx *db.Tx, _ store.Round) error { return record(ctx, tx, t, s.now()) })
}

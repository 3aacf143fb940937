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

// nodeReportTTL is how long a node's own conditions stay valid after its last report. A restart fits within it.
const nodeLease = 3 * time.Minute

// Reporter reports the conditions that only one node can see, such as its disk.
type Reporter struct {
	watches map[string]alert.Watch
	testify func(context.Context, Report) error
	// node distinguishes this process's reports from those of others.
	node string

	turn sync.Mutex
	// hasReported is set while the database may hold a condition that this node reported.
	witnessing bool
}

// NewReporter returns a node's reporter. A node that hosts the Service needs none, since the Service has its own.
func NewReporter(watches map[string]alert.Watch, testify func(context.Context, Report) error) *Reporter {
	return &Reporter{watches: watches, testify: testify, node: ident.New().String()}
}

// Run watches until ctx ends.
func (w *Reporter) Run(ctx context.Context, log *slog.Logger) {
	awaitFirstRound(ctx)
	loop.Run(ctx, log, "alerts", roundEvery, nil, func(ctx context.Context) (bool, error) { return false, w.Round(ctx) })
}

// Round runs the watches now, and submits their report unless it could change nothing.
func (w *Reporter) Round(ctx context.Context) error {
	w.turn.Lock()
	defer w.turn.Unlock()
	t, failures := ask(ctx, w.watches, "@"+w.node)
	t.Lease = nodeLease
	anyCondition := len(slices.Concat(slices.Collect(maps.Values(t.Said))...)) > 0
	if !anyCondition && !w.witnessing {
		return failures
	}
	err := w.testify(ctx, t)
	w.witnessing = anyCondition || failures != nil || err != nil
	return errors.Join(failures, err)
}

// Record stores a node's report.
func (s *Service) Record(ctx context.Context, t Report) error {
	return s.write(ctx, func(tx *db.Tx, _ store.Round) error { return record(ctx, tx, t, s.now()) })
}

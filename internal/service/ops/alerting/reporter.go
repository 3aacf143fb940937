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
const nodeReportTTL = 3 * time.Minute

// Reporter reports the conditions that only one node can see, such as its disk.
type Reporter struct {
	watches map[string]alert.Watch
	submit  func(context.Context, Report) error
	// node distinguishes this process's reports from those of others.
	node string

	mutex sync.Mutex
	// hasReported is set while the database may hold a condition that this node reported.
	hasReported bool
}

// NewReporter returns a node's reporter. A node that hosts the Service needs none, since the Service has its own.
func NewReporter(watches map[string]alert.Watch, submit func(context.Context, Report) error) *Reporter {
	return &Reporter{watches: watches, submit: submit, node: ident.New().String()}
}

// Run watches until ctx ends.
func (r *Reporter) Run(ctx context.Context, log *slog.Logger) {
	awaitFirstRound(ctx)
	loop.Run(ctx, log, "alerts", roundInterval, nil, func(ctx context.Context) (bool, error) { return false, r.Round(ctx) })
}

// Round runs the watches now, and submits their report unless it could change nothing.
func (r *Reporter) Round(ctx context.Context) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	report, failures := runWatches(ctx, r.watches, "@"+r.node)
	report.TTL = nodeReportTTL
	anyCondition := len(slices.Concat(slices.Collect(maps.Values(report.Conditions))...)) > 0
	if !anyCondition && !r.hasReported {
		return failures
	}
	err := r.submit(ctx, report)
	r.hasReported = anyCondition || failures != nil || err != nil
	return errors.Join(failures, err)
}

// Record stores a node's report.
func (s *Service) Record(ctx context.Context, report Report) error {
	return s.write(ctx, func(tx *db.Tx, _ store.Round) error { return record(ctx, tx, report, s.now()) })
}

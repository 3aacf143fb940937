package importing

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing/store"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// ErrNotFound is returned for an ID that is not one of the merchant's imports.
var ErrNotFound = problem.Define(problem.NotFound, "import_not_found", "there is no such import", "导入任务不存在")

// Deps is what a service gives its pipeline.
type Deps struct {
	DB     *db.DB
	Table  Table
	Files  Files
	Budget *memory.Budget
	Log    *slog.Logger
	// Clock dates the start and the end of a job. Leases use the real time.
	Clock func() time.Time
}

// Pipeline runs one service's imports, of all kinds.
type Pipeline struct {
	Deps
	kinds map[string]registeredKind

	// Each of the two lanes of workers has a signal that wakes it.
	anySize, smallOnly loop.Signal
	// stopped is closed when Run returns.
	stopped chan struct{}
}

// registeredKind is an Importer without its job type.
type registeredKind interface {
	load(ctx context.Context, tx *db.Tx, claim *Claim) error
	cleanup(ctx context.Context, tx *db.Tx, merchant ident.Merchant, id ident.ID) error
	purge(ctx context.Context, merchant ident.Merchant, before ident.ID) error
}

// New returns a pipeline with no kinds. Its workers start with Run.
func New(deps Deps) *Pipeline {
	return &Pipeline{
		Deps: deps, kinds: map[string]registeredKind{},
		anySize: loop.NewSignal(), smallOnly: loop.NewSignal(), stopped: make(chan struct{}),
	}
}

// Register adds a kind to a pipeline, and returns the importer for its files. It must be called before Run.
func Register[J any](p *Pipeline, kind Kind[J]) *Importer[J] {
	importer := &Importer[J]{pipeline: p, kind: kind, jobs: store.NewKindJobs(p.Table, kind.Name, kind.Shared, kind.BindColumns)}
	p.kinds[kind.Name] = importer
	return importer
}

// KindOf returns the kind of one of this service's jobs, or ErrNotFound.
func (p *Pipeline) KindOf(ctx context.Context, merchant ident.Merchant, id ident.ID) (string, error) {
	job, err := p.Table.Get(ctx, p.DB, merchant, id)
	return job.Kind, db.OrElse(err, ErrNotFound.New())
}

// Sweep deletes the rejected rows that have expired by now, and the uploads that crashes have left behind.
func (p *Pipeline) Sweep(ctx context.Context, now time.Time) error {
	needed, err := p.Table.RunningUploads(ctx, p.DB)
	if err != nil {
		return fmt.Errorf("list running imports: %w", err)
	}
	return p.Files.deleteExpired(ctx, now, needed)
}

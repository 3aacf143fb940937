package importing

import (
	"context"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing/store"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
)

// maxRunning limits a merchant's jobs in one pipeline, because each waiting job holds its upload.
const maxRunning = 20

var (
	errTooMany = problem.Define(problem.Conflict, "too_many_imports",
		"%d imports are still running; send this one when one has ended", "已有 %d 个导入任务在进行，请稍后再试")
	errEnded = problem.Define(problem.Conflict, "import_ended", "the import has already ended; it is %s", "导入已结束，当前状态为 %s")
)

// Importer creates, reads and cancels the jobs of one kind.
type Importer[J any] struct {
	pipeline *Pipeline
	kind     Kind[J]
	jobs     store.KindJobs[J]
}

// Enqueue stores an upload and the job that will import it. The caller sets the kind's own fields of the job, and
// Enqueue sets the shared ones.
func (i *Importer[J]) Enqueue(ctx context.Context, merchant ident.Merchant, filename string, job J, content io.Reader) (J, error) {
	var none J
	p := i.pipeline
	running, err := p.Table.CountRunning(ctx, p.DB, merchant)
	if err != nil {
		return none, fmt.Errorf("count running imports: %w", err)
	}
	if running >= maxRunning {
		return none, errTooMany.New(running)
	}
	upload, size, err := p.Files.saveUpload(ctx, merchant, content)
	if err != nil {
		return none, err
	}
	*i.kind.Shared(&job) = Job{
		// The ID is the job's place in the queue, so it is taken only after the upload is complete.
		ID: ident.New(), Merchant: merchant, Kind: i.kind.Name, State: Running,
		Filename: cleanFilename(filename), Upload: upload, Size: size,
		CreatedAt: p.Clock().UTC().Truncate(time.Millisecond), TraceID: trace.ID(ctx),
	}
	if err := p.DB.Write(ctx, func(tx *db.Tx) error { return i.jobs.Add(ctx, tx, job) }); err != nil {
		return none, fmt.Errorf("store the import job: %w", err)
	}
	p.wakeWorkers()
	return job, nil
}

// cleanFilename makes a name fit its column.
func cleanFilename(name string) string {
	const maxLength = 255
	characters := []rune(strings.ToValidUTF8(name, "?"))
	return string(characters[:min(len(characters), maxLength)])
}

// Get returns one job. A job of another kind is not found.
func (i *Importer[J]) Get(ctx context.Context, merchant ident.Merchant, id ident.ID) (J, error) {
	job, err := i.jobs.Get(ctx, i.pipeline.DB, merchant, id)
	return job, db.OrElse(err, ErrNotFound.New())
}

// List returns a page of jobs, newest first.
func (i *Importer[J]) List(ctx context.Context, merchant ident.Merchant, request page.Request) (page.Of[J], error) {
	idOf := func(job J) ident.ID { return i.kind.Shared(&job).ID }
	return page.Read(request, math.MaxInt64, idOf, func(before ident.ID, limit int) ([]J, error) {
		return i.jobs.List(ctx, i.pipeline.DB, merchant, before, limit)
	})
}

// Await returns a job once it has ended, on whichever node. If this node stops first, it returns the job still running.
func (i *Importer[J]) Await(ctx context.Context, merchant ident.Merchant, id ident.ID) (J, error) {
	const minPause, maxPause = 2 * time.Millisecond, 100 * time.Millisecond
	for pause := minPause; ; pause = min(pause*3/2, maxPause) {
		job, err := i.Get(ctx, merchant, id)
		if err != nil || i.kind.Shared(&job).State != Running {
			return job, err
		}
		select {
		case <-time.After(pause):
		case <-i.pipeline.stopped:
			return job, nil
		case <-ctx.Done():
			return job, ctx.Err()
		}
	}
}

// Cancel stops a job, and keeps what the job has stored. Its worker, on whichever node, can commit nothing afterwards, so
// the counts are final. It is safe to repeat.
func (i *Importer[J]) Cancel(ctx context.Context, merchant ident.Merchant, id ident.ID) (J, error) {
	var none J
	p := i.pipeline
	err := p.DB.Write(ctx, func(tx *db.Tx) error {
		cancelled, err := i.jobs.Cancel(ctx, tx, merchant, id, p.Clock())
		if err != nil || !cancelled {
			return err
		}
		return i.cleanup(ctx, tx, merchant, id)
	})
	if err != nil {
		return none, fmt.Errorf("cancel import %s: %w", id, err)
	}
	job, err := i.Get(ctx, merchant, id)
	if err != nil {
		return none, err
	}
	shared := i.kind.Shared(&job)
	if shared.State != Cancelled {
		return none, errEnded.New(problem.State(shared.State))
	}
	p.wakeWorkers()
	return job, p.Files.Delete(ctx, p.Files.UploadKey(merchant, shared.Upload))
}

// load reads a claimed job in full, and gives the claim its task.
func (i *Importer[J]) load(ctx context.Context, tx *db.Tx, claim *Claim) error {
	job, err := i.jobs.Get(ctx, tx, claim.job.Merchant, claim.job.ID)
	if err != nil {
		return err
	}
	claim.job = *i.kind.Shared(&job)
	claim.Task = i.kind.NewTask(claim, job)
	return nil
}

func (i *Importer[J]) cleanup(ctx context.Context, tx *db.Tx, merchant ident.Merchant, id ident.ID) error {
	if i.kind.Cleanup == nil {
		return nil
	}
	return i.kind.Cleanup(ctx, tx, merchant, id)
}

func (i *Importer[J]) purge(ctx context.Context, merchant ident.Merchant, before ident.ID) error {
	if i.kind.Purge == nil {
		return nil
	}
	return i.kind.Purge(ctx, merchant, before)
}

package importing

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing/store"
	"github.com/hongyan-sms/hongyan/internal/infra/lease"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

const testMerchant ident.Merchant = 7

const jobsTable = `-- Readable from version 1.
CREATE TABLE test_imports (
  merchant_id BIGINT, id BIGINT, turn BIGINT, kind VARCHAR(32), state VARCHAR(16), filename VARCHAR(255), upload_id BIGINT, size BIGINT,
  progress TEXT, rows_read BIGINT, failure TEXT, claims INT, lease_until BIGINT, setbacks INT, unended_attempts BIGINT, done_at_attempt BIGINT,
  created_at BIGINT, finished_at BIGINT, trace_id VARCHAR(32), PRIMARY KEY (merchant_id, id)
);
CREATE UNIQUE INDEX test_imports_by_turn ON test_imports (merchant_id, turn);
`

// countingJob is a job of the smallest possible kind, whose task only raises a count.
type countingJob struct {
	Job
	Count int64
}

type countingTask struct {
	claim *Claim
	job   countingJob
}

func (c *countingTask) Run(ctx context.Context) error {
	return Commit(ctx, c.claim, &c.job.Count, func(_ *db.Tx, count *int64) error {
		*count++
		return nil
	})
}

func (c *countingTask) Stored() int64 { return c.job.Count }

func (c *countingTask) Complete(context.Context, *db.Tx) error { return nil }

// fixture is a pipeline with no workers, so that a test can take each step itself.
type fixture struct {
	*Pipeline
	t *testing.T
}

func newFixture(t *testing.T) fixture {
	database := dbtest.Open(t, db.Schema{Service: "test", Migrations: fstest.MapFS{"migrations/001_imports.sql": {Data: []byte(jobsTable)}}})
	folder, err := blob.OpenFolder(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, folder.Close()) })
	return fixture{New(Deps{
		DB: database, Table: "test_imports", Files: Files{Store: folder, Folder: "imports"},
		Budget: memory.Fixed(memory.MinSize), Log: slog.New(slog.DiscardHandler), Clock: time.Now,
	}), t}
}

func (f fixture) register(name string) *Importer[countingJob] {
	return Register(f.Pipeline, Kind[countingJob]{
		Name:        name,
		Shared:      func(job *countingJob) *Job { return &job.Job },
		BindColumns: func(job *countingJob, column db.Bind) { column("progress", db.JSON(&job.Count)) },
		NewTask:     func(claim *Claim, job countingJob) Task { return &countingTask{claim, job} },
	})
}

func (f fixture) enqueue(importer *Importer[countingJob]) countingJob {
	job, err := importer.Enqueue(f.t.Context(), testMerchant, "file.csv", countingJob{}, strings.NewReader("content"))
	require.NoError(f.t, err)
	return job
}

func (f fixture) claim(now time.Time) *Claim {
	claim, err := f.Claim(f.t.Context(), sheet.MaxFileBytes, now)
	require.NoError(f.t, err)
	return claim
}

func TestKindsShareAMerchantsQueueButNotTheirJobs(t *testing.T) {
	f, ctx, now := newFixture(t), t.Context(), time.Now()
	apples, pears := f.register("apples"), f.register("pears")
	apple, pear := f.enqueue(apples), f.enqueue(pears)

	kind, err := f.KindOf(ctx, testMerchant, pear.ID)
	require.NoError(t, err)
	require.Equal(t, "pears", kind)
	_, err = f.KindOf(ctx, testMerchant+1, pear.ID)
	require.ErrorIs(t, err, ErrNotFound)
	_, err = apples.Get(ctx, testMerchant, pear.ID)
	require.ErrorIs(t, err, ErrNotFound)
	_, err = apples.Cancel(ctx, testMerchant, pear.ID)
	require.ErrorIs(t, err, ErrNotFound)
	listed, err := apples.List(ctx, testMerchant, page.Request{})
	require.NoError(t, err)
	require.Len(t, listed.Items, 1)
	require.Equal(t, apple.ID, listed.Items[0].ID)

	first := f.claim(now)
	require.Equal(t, apple.ID, first.job.ID)
	_, err = f.Claim(ctx, sheet.MaxFileBytes, now)
	require.ErrorIs(t, err, db.ErrNoRows)
	require.NoError(t, f.Work(ctx, first))
	require.NoError(t, f.Work(ctx, f.claim(now)))
	pear, err = pears.Await(ctx, testMerchant, pear.ID)
	require.NoError(t, err)
	require.Equal(t, []any{Done, int64(1)}, []any{pear.State, pear.Count})
}

func TestAJobWithALowerIDThatIsStoredLateWaitsItsTurn(t *testing.T) {
	f, ctx, now := newFixture(t), t.Context(), time.Now()
	apples := f.register("apples")
	late := f.enqueue(apples)
	working := f.claim(now)
	late.ID--
	require.NoError(t, f.DB.Write(ctx, func(tx *db.Tx) error { return apples.jobs.Add(ctx, tx, late) }))

	_, err := f.Claim(ctx, sheet.MaxFileBytes, now)
	require.ErrorIs(t, err, db.ErrNoRows)
	require.ErrorIs(t, f.DB.Write(ctx, func(tx *db.Tx) error {
		_, err := f.Table.Acquire(ctx, tx, testMerchant, late.ID, now, LeaseTTL)
		return err
	}), lease.ErrUnavailable)
	require.NoError(t, f.Work(ctx, working))
	require.Equal(t, late.ID, f.claim(now).job.ID)
}

func TestOnlyAttemptsThatNeverEndedFailAJob(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	apples := f.register("apples")
	for _, survived := range []bool{false, true} {
		job := f.enqueue(apples)
		second := f.claim(time.Now())
		require.NoError(t, second.lease.BeginAttempt(ctx, f.DB, store.Attempts{Unended: MaxCrashes}))
		if survived {
			f.endAttempt(ctx, job.Job)
		}
		require.NoError(t, f.Work(ctx, f.claim(time.Now().Add(time.Hour))))
		job, err := apples.Get(ctx, testMerchant, job.ID)
		require.NoError(t, err)
		if survived {
			require.Equal(t, []any{Done, int64(1)}, []any{job.State, job.Count})
		} else {
			require.ErrorIs(t, job.Failure, ErrCrashed)
		}
	}
}

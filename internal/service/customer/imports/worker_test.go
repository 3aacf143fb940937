package imports

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/infra/lease"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/customer/directory"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

// fixture is the service with no workers, so that a test can take each step itself.
type fixture struct {
	*Imports
	pipeline *importing.Pipeline
	t        testing.TB
}

func newFixture(t *testing.T) fixture {
	t.Parallel()
	return openFixture(t)
}

func openFixture(t testing.TB) fixture {
	database, log := dbtest.Open(t, store.Schema), slog.New(slog.DiscardHandler)
	files, err := blob.OpenFolder(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, files.Close()) })
	customers := directory.New(database, outbox.New(database, store.Schema.Service, log, time.Now), time.Now, nil)
	pipeline := importing.New(importing.Deps{
		DB: database, Table: store.Imports, Files: importing.Files{Store: files, Folder: "imports"}, Budget: memory.Fixed(memory.MinSize), Log: log, Clock: time.Now,
	})
	return fixture{New(pipeline, customers, nil), pipeline, t}
}

func (s fixture) addMerchant() store.Merchant {
	made, _, err := merchant.New(s.db, nil, time.Now).Add(s.t.Context(), merchant.Application{Name: "shop", Timezone: "UTC", Region: "CN", Currency: "CNY"})
	require.NoError(s.t, err)
	return made
}

func (s fixture) start(shop store.Merchant, file string) Job {
	job, err := s.Start(s.t.Context(), shop, Request{}, strings.NewReader(file))
	require.NoError(s.t, err)
	return job
}

func (s fixture) claimJob(maxSize int64, after time.Duration) *run {
	claim, err := s.pipeline.Claim(s.t.Context(), maxSize, time.Now().Add(after))
	require.NoError(s.t, err)
	return claim.Task.(*run)
}

func (s fixture) finish(r *run) Job {
	require.NoError(s.t, s.pipeline.Work(s.t.Context(), r.claim))
	job, err := s.Get(s.t.Context(), r.job.Merchant, r.job.ID)
	require.NoError(s.t, err)
	return job
}

func (s fixture) rejects(job Job) (string, error) {
	download, err := s.Rejects(s.t.Context(), job.Merchant, job.ID, problem.Chinese)
	if err != nil {
		return "", err
	}
	var file strings.Builder
	err = download(&file)
	return file.String(), err
}

// storePart stores only the first rows of a job, like a worker that then stalls.
func (s fixture) storePart(r *run, rows int) {
	all := importing.NewSorter()
	r.rows, r.rejects = all, importing.NewRejects()
	require.NoError(s.t, r.loadMerchant(s.t.Context()))
	require.NoError(s.t, r.read(s.t.Context()))
	r.rows = importing.NewSorter()
	require.NoError(s.t, all.Each(func(packed []byte) error {
		if rows--; rows < 0 {
			return nil
		}
		return r.rows.Add("", packed)
	}))
	require.NoError(s.t, r.storeRows(s.t.Context()))
}

func (s fixture) uploadKey(job Job) string {
	return s.pipeline.Files.UploadKey(job.Merchant, job.Upload)
}

// fullDisk cannot store the rejects, which is the last step of a job.
type fullDisk struct{ blob.Store }

var errDisk = errors.New("the disk is full")

func (fullDisk) Put(context.Context, string, io.Reader) (int64, error) { return 0, errDisk }

func TestAJobThatIsTakenOverEndsAsIfNothingHadHappened(t *testing.T) {
	s := newFixture(t)
	var file strings.Builder
	// The first row is one that only the database refuses, as its values are too large together.
	const wide = 12
	file.WriteString("phone,points" + strings.Repeat(",note", wide) + "\n13000000000,1" + strings.Repeat(","+strings.Repeat("字", 1000), wide) + "\n")
	const rows = batchRows + 500
	for i := range rows {
		fmt.Fprintf(&file, "138%08d,%d\n", rows-i, i)
	}
	file.WriteString("13800000001,many\n13800000002,7\n138****8000,1\n")

	s.start(s.addMerchant(), file.String())
	undisturbed := s.finish(s.claimJob(sheet.MaxFileBytes, 0))
	require.Equal(t, store.ImportProgress{Created: rows, Duplicates: 1, Rejected: 3}, undisturbed.Progress)
	want, err := s.rejects(undisturbed)
	require.NoError(t, err)
	require.Regexp(t, "\n2,attributes_too_large,.*\n2503,value_type,.*\n2505,phone_masked,手机号已脱敏", want)

	s.start(s.addMerchant(), file.String())
	stalled := s.claimJob(sheet.MaxFileBytes, 0)
	s.storePart(stalled, 100)
	require.Positive(t, stalled.progress.Created)
	_, err = s.pipeline.Claim(t.Context(), sheet.MaxFileBytes, stalled.job.CreatedAt)
	require.ErrorIs(t, err, db.ErrNoRows, "the lease still holds")

	successor := s.claimJob(sheet.MaxFileBytes, importing.LeaseTTL)
	require.ErrorIs(t, stalled.Run(t.Context()), lease.ErrLost)
	resumed := s.finish(successor)
	require.Equal(t, undisturbed.Progress, resumed.Progress)
	got, err := s.rejects(resumed)
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func TestAJobThatKeepsFailingEndsWithItsCounts(t *testing.T) {
	s := newFixture(t)
	job := s.start(s.addMerchant(), "phone\n13800138000\nnone\n")
	s.pipeline.Files.Store = fullDisk{s.pipeline.Files.Store}
	for range importing.MaxErrors {
		r := s.claimJob(sheet.MaxFileBytes, time.Hour)
		require.ErrorIs(t, s.pipeline.Work(t.Context(), r.claim), errDisk)
	}
	job, err := s.Get(t.Context(), job.Merchant, job.ID)
	require.NoError(t, err)
	require.ErrorIs(t, job.Failure, importing.ErrTooManyErrors)
	require.Equal(t, store.ImportProgress{Created: 1, Rejected: 1}, job.Progress)
}

func TestALargeFileHoldsUpOnlyItsOwnMerchant(t *testing.T) {
	s := newFixture(t)
	const small = "13800138000\n"
	busy := s.addMerchant()
	large, behind, other := s.start(busy, small+small), s.start(busy, small), s.start(s.addMerchant(), small)
	require.Equal(t, other.ID, s.claimJob(int64(len(small)), 0).job.ID)
	first := s.claimJob(sheet.MaxFileBytes, 0)
	require.Equal(t, large.ID, first.job.ID)
	_, err := s.pipeline.Claim(t.Context(), sheet.MaxFileBytes, other.CreatedAt)
	require.ErrorIs(t, err, db.ErrNoRows, "the later file must win, so it waits")
	s.finish(first)
	require.Equal(t, behind.ID, s.claimJob(sheet.MaxFileBytes, 0).job.ID)
}

func TestPersonalDataInFilesIsDeleted(t *testing.T) {
	s := newFixture(t)
	s.start(s.addMerchant(), "phone\nnone\n")
	done := s.finish(s.claimJob(sheet.MaxFileBytes, 0))
	_, err := s.pipeline.Files.Open(t.Context(), s.uploadKey(done))
	require.ErrorIs(t, err, blob.ErrNotFound)

	waiting := s.start(s.addMerchant(), "13800138000\n")
	_, err = s.pipeline.Files.Put(t.Context(), s.uploadKey(done), strings.NewReader("left by a crash"))
	require.NoError(t, err)
	keptAfter := func(age time.Duration) (keys []string) {
		require.NoError(t, s.pipeline.Sweep(t.Context(), time.Now().Add(age)))
		files, err := s.pipeline.Files.List(t.Context(), s.pipeline.Files.Folder)
		require.NoError(t, err)
		for _, file := range files {
			keys = append(keys, file.Key)
		}
		return keys
	}
	require.ElementsMatch(t, []string{s.pipeline.Files.RejectsKey(done.Merchant, done.ID), s.uploadKey(waiting)}, keptAfter(importing.OrphanedUploadTTL+time.Minute))
	require.Equal(t, []string{s.uploadKey(waiting)}, keptAfter(importing.RejectsTTL+time.Minute))
	_, err = s.rejects(done)
	require.ErrorContains(t, err, "deleted after 7 days")
}

func TestACancelledJobKeepsWhatItCountedAndStoresNoMore(t *testing.T) {
	s, ctx := newFixture(t), t.Context()
	shop := s.addMerchant()
	job := s.start(shop, "phone,n\n13800138000,1\n13800138001,2\n13800138002,3\n138****8000,4\n")
	working := s.claimJob(sheet.MaxFileBytes, 0)
	s.storePart(working, 2)
	attributes, err := s.directory.Attributes(ctx, shop.ID)
	require.NoError(t, err)
	_, err = s.directory.DeleteAttribute(ctx, shop.ID, attributes[0].ID)
	require.ErrorContains(t, err, "when the import has ended")

	for range 2 {
		job, err = s.Cancel(ctx, shop.ID, job.ID)
		require.NoError(t, err)
		require.Equal(t, []any{importing.Cancelled, store.ImportProgress{Created: 2, Rejected: 1}}, []any{job.State, job.Progress})
	}
	require.NoError(t, working.rows.Add("", record{Row: sheet.Row{Cells: []string{"", "3"}}, phone: "+8613800138002"}.appendTo(nil)))
	require.ErrorIs(t, working.storeRows(ctx), lease.ErrLost)
	customers, err := s.directory.List(ctx, shop.ID, directory.Filter{}, page.Request{})
	require.NoError(t, err)
	require.Len(t, customers.Items, 2)
	_, err = s.pipeline.Claim(ctx, sheet.MaxFileBytes, time.Now().Add(2*importing.LeaseTTL))
	require.ErrorIs(t, err, db.ErrNoRows)
	files, err := s.pipeline.Files.List(ctx, s.pipeline.Files.Folder)
	require.NoError(t, err)
	require.Empty(t, files)
}

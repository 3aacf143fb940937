package imports

import (
	"context"
	"errors"
	"io"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

func (r *run) saveRejects(ctx context.Context) error {
	if r.progress.Rejected == 0 {
		return nil
	}
	return r.files.SaveRejects(ctx, r.job.Merchant, r.job.ID, r.rejects)
}

// Download writes a file. What could be refused has been by then, so an error means that the file is incomplete.
type Download = func(out io.Writer) error

// Rejects returns a job's rejected rows as a CSV, in the order of the file. The download must be run, to release it.
func (s *Imports) Rejects(ctx context.Context, merchant ident.Merchant, id ident.ID, language problem.Language) (Download, error) {
	job, rows, err := s.openRejects(ctx, merchant, id)
	if err != nil {
		return nil, err
	}
	headers := xslices.Map(job.Layout.Columns, func(c Column) string { return c.Header })
	return func(out io.Writer) error { return rows.WriteCSV(out, headers, language) }, nil
}

// RejectedRows returns a page of a job's rejected rows, in the order of the file.
func (s *Imports) RejectedRows(ctx context.Context, merchant ident.Merchant, id ident.ID, request page.Request) (page.Of[sheet.RejectedRow], error) {
	_, rows, err := s.openRejects(ctx, merchant, id)
	if err != nil {
		return page.Of[sheet.RejectedRow]{}, err
	}
	return rows.Page(ctx, request)
}

func (s *Imports) openRejects(ctx context.Context, merchant ident.Merchant, id ident.ID) (job Job, rows importing.StoredRejects, err error) {
	switch job, err = s.Get(ctx, merchant, id); {
	case err != nil:
	case job.State != importing.Done:
		err = importing.ErrNotDone.New(problem.State(job.State))
	default:
		rows, err = s.files.OpenRejects(ctx, merchant, id, job.Progress.Rejected)
	}
	return job, rows, err
}

// Purge takes erased customers out of a merchant's imports from before an ID was made. It reports false, and must be
// repeated, while one of those is running.
func (s *Imports) Purge(ctx context.Context, merchant ident.Merchant, numbers []phone.Number, before ident.ID) (done bool, err error) {
	running, err := store.RunningUploads(ctx, s.db)
	if err != nil {
		return false, err
	}
	if done, err := s.files.PurgeUploads(ctx, merchant, before, running); !done || err != nil {
		return false, err
	}
	return true, errors.Join(s.files.PurgeRejects(ctx, merchant, phone.NewFinder(numbers).Finds), store.DropImportNotes(ctx, s.db, merchant, before))
}

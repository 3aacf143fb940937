package imports

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/customer/store"
)

// Cancel stops a job, and keeps what it has stored. Its worker, on whichever node, can commit nothing after that, so
// the counts are final. It is safe to repeat.
func (s *Imports) Cancel(ctx context.Context, merchant ident.Merchant, id ident.ID) (Job, error) {
	if err := s.db.Write(ctx, func(tx *db.Tx) error { return store.CancelImport(ctx, tx, merchant, id, s.clock()) }); err != nil {
		return Job{}, err
	}
	job, err := s.Get(ctx, merchant, id)
	if err != nil {
		return Job{}, err
	}
	if job.State != importing.Cancelled {
		return Job{}, importing.ErrEnded.New(problem.State(job.State))
	}
	s.queue.Wake()
	return job, s.files.Delete(ctx, s.files.UploadKey(merchant, job.Upload))
}

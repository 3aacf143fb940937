package runner

import (
	"context"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/infra/lock"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// guard keeps a page from starting while one of the same job is still at work, as on a node that has lost its lease and
// is slow to stop. The lease alone decides, so the page goes on if the lock cannot be had. A dead node's lock has lapsed
// before its lease.
func (r *runner) guard(life context.Context, job ident.ID) (release func()) {
	patient, cancel := context.WithTimeout(life, r.Pace.Lease*2/3)
	defer cancel()
	release, err := lock.Hold(patient, r.Locks, "job:"+job.String(), r.Pace.Lease/3)
	if errors.Is(err, lock.ErrTaken) && life.Err() == nil {
		r.Log.WarnContext(life, "a job goes on while another node still holds its lock", "job", job)
	}
	return release
}

package runner

import (
	"context"
	"errors"

	"github.com/hongyan-sms/hongyan/internal/infra/lock"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// lockJob waits for an earlier page of the same job to return, as on a node that has lost its lease and is slow to stop.
// The lock is only a second guard behind the lease, so the page runs even if the lock is unavailable. The lock's TTL is
// shorter than the lease's, so a dead node's lock has expired by the time of the takeover.
func (r *runner) lockJob(runCtx context.Context, job ident.ID) (release func()) {
	waitCtx, cancel := context.WithTimeout(runCtx, r.Config.LeaseTTL*2/3)
	defer cancel()
	release, err := lock.Hold(waitCtx, r.Locks, "job:"+job.String(), r.Config.LeaseTTL/3)
	if errors.Is(err, lock.ErrTaken) && runCtx.Err() == nil {
		r.Log.WarnContext(runCtx, "a job goes on while another node still holds its lock", "job", job)
	}
	return release
}

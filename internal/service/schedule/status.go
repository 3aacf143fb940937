package schedule

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/store"
)

// firingsCompared is enough firings to include the longest gap in a weekly or a yearly pattern.
const firingsCompared = 13

// Trigger requests a run now. It does nothing if the job is absent, held, running or already requested, or has just failed.
func (s *Service) Trigger(ctx context.Context, ref job.Ref) error {
	j, err := store.FindRef(ctx, s.deps.DB, ref)
	if err != nil {
		return db.OrElse(err, nil)
	}
	if j.Run != 0 || !j.AskedAt.IsZero() || time.Since(j.FailedAt) < s.deps.Config.GracePeriod {
		return nil
	}
	_, err = s.RunNow(ctx, ref.Merchant, j.ID)
	if errors.Is(err, errHeld) {
		return nil
	}
	return err
}

// CadenceOf returns how often a job runs. It takes the service's database, so that it works without a running service.
func CadenceOf(ctx context.Context, q db.Querier, ref job.Ref) (job.Cadence, error) {
	j, err := store.FindRef(ctx, q, ref)
	if err != nil {
		return job.Cadence{}, db.OrElse(err, nil)
	}
	plan, err := planOf(ctx, q, j, 0)
	if err != nil {
		return job.Cadence{}, err
	}
	cadence := job.Cadence{Next: j.NextAt, Since: j.TimedAt}
	firings := plan.Upcoming(plan.Next(time.Now()), firingsCompared)
	for i := 1; i < len(firings); i++ {
		cadence.Period = max(cadence.Period, firings[i].Sub(firings[i-1]))
	}
	return cadence, nil
}

// HeldWork returns every merchant's sending jobs that will fire, and were created before the given ID was made.
func (s *Service) HeldWork(ctx context.Context, before ident.ID) (work []messaging.HeldWork, err error) {
	jobs, err := store.Active(ctx, s.deps.DB, s.kindsWhere(sendsOnItsOwn))
	for _, j := range slices.DeleteFunc(jobs, func(j store.Job) bool { return j.ID > before }) {
		work = append(work, messaging.HeldWork{Merchant: j.Merchant, Kind: messaging.HeldJob, Name: j.Name})
	}
	return work, err
}

// Traces returns when a node last scheduled, and when the first job that sends a campaign is due.
func (s *Service) Traces(ctx context.Context) (traces messaging.LastUse, err error) {
	traces.UsedAt, err = store.LastHeartbeat(ctx, s.deps.DB)
	if err != nil {
		return traces, err
	}
	jobs, err := store.Active(ctx, s.deps.DB, s.kindsWhere(sendsCampaigns))
	for _, j := range jobs {
		if !j.NextAt.IsZero() && (traces.DueAt.IsZero() || j.NextAt.Before(traces.DueAt)) {
			traces.DueAt = j.NextAt
		}
	}
	return traces, err
}

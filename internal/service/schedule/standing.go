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

// Enough firings to meet the longest gap of a week or a year.
const firingsCompared = 13

// Hasten runs a job now, unless it is running, held or absent.
func (s *Service) Hasten(ctx context.Context, ref job.Ref) error {
	j, err := store.FindRef(ctx, s.deps.DB, ref)
	if err != nil || j.Run != 0 || !j.AskedAt.IsZero() || time.Since(j.FailedAt) < s.deps.Config.GracePeriod {
		return db.OrElse(err, nil)
	}
	if _, err = s.RunNow(ctx, ref.Merchant, j.ID); errors.Is(err, errHeld) {
		return nil
	}
	return err
}

// CadenceOf says how often a job runs. It takes the service's database, so that one that is only inspected will do.
func CadenceOf(ctx context.Context, q db.Querier, ref job.Ref) (job.Cadence, error) {
	j, err := store.FindRef(ctx, q, ref)
	if err != nil {
		return job.Cadence{}, db.OrElse(err, nil)
	}
	plan, err := planOf(ctx, q, j, 0)
	if err != nil {
		return job.Cadence{}, err
	}
	cadence, firings := job.Cadence{Next: j.NextAt, Since: j.TimedAt}, plan.Upcoming(plan.Next(time.Now()), firingsCompared)
	for i := 1; i < len(firings); i++ {
		cadence.Period = max(cadence.Period, firings[i].Sub(firings[i-1]))
	}
	return cadence, nil
}

// HeldWork returns every merchant's sending jobs that will fire, and were made before an ID was.
func (s *Service) HeldWork(ctx context.Context, before ident.ID) (work []messaging.HeldWork, err error) {
	jobs, err := store.Active(ctx, s.deps.DB, s.kindsWhere(sendsOnItsOwn))
	for _, j := range slices.DeleteFunc(jobs, func(j store.Job) bool { return j.ID > before }) {
		work = append(work, messaging.HeldWork{Merchant: j.Merchant, Kind: messaging.HeldJob, Name: j.Name})
	}
	return work, err
}

// Traces says when a node last scheduled, and when the first job that sends a campaign is due.
func (s *Service) Traces(ctx context.Context) (traces messaging.Traces, err error) {
	if traces.UsedAt, err = store.LastHeartbeat(ctx, s.deps.DB); err != nil {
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

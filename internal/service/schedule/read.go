package schedule

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/store"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/timing"
)

const upcomingShown = 5

var (
	errNotFound = problem.Define(problem.NotFound, "not_found", "there is no such job", "定时任务不存在")
	errKind     = problem.Define(problem.Invalid, "unknown_job_kind", "%.64q is not a kind of job that you can have", "%.64q 不是可用的任务类型")
)

// Run is the execution of one firing of a job.
type Run = store.Run

// Job is a job as people see it.
type Job struct {
	store.Job
	// Title is its name, or else its kind's title.
	Title    *problem.Problem
	Upcoming []time.Time
	// Last is its latest run, if it has one.
	Last *Run
}

// Preview is when a timing would fire.
type Preview struct {
	Times []time.Time
	// UnknownYears lists the years of Times whose holidays are not known. Their working days are taken to be Monday to Friday.
	UnknownYears []int
}

// Kinds returns the kinds that a merchant can have or, for merchant 0, the platform.
func (s *Service) Kinds(merchant ident.Merchant) []job.Kind {
	return slices.DeleteFunc(slices.Clone(s.deps.Kinds), func(kind job.Kind) bool { return kind.Platform != (merchant == 0) })
}

// Kind returns the kind with a name, if it is among Kinds(merchant).
func (s *Service) Kind(merchant ident.Merchant, name string) (job.Kind, error) {
	kind, known := s.kinds[name]
	if !known || kind.Platform != (merchant == 0) {
		return job.Kind{}, errKind.New(name).At("kind")
	}
	return kind, nil
}

// Get returns one job.
func (s *Service) Get(ctx context.Context, merchant ident.Merchant, id ident.ID) (Job, error) {
	j, err := store.GetJob(ctx, s.deps.DB, merchant, id)
	if err != nil {
		return Job{}, db.OrElse(err, errNotFound.New())
	}
	return s.present(ctx, j)
}

// List returns a merchant's jobs, newest first. An empty kind matches all kinds.
func (s *Service) List(ctx context.Context, merchant ident.Merchant, kind string, request page.Request) (page.Of[Job], error) {
	return page.Read(request, ident.ID(math.MaxInt64), func(j Job) ident.ID { return j.ID }, func(before ident.ID, limit int) ([]Job, error) {
		jobs, err := store.ListJobs(ctx, s.deps.DB, merchant, kind, before, limit)
		if err != nil {
			return nil, err
		}
		return s.presentAll(ctx, jobs)
	})
}

// Preview returns the first firings of a timing. It refuses any timing that Add would refuse.
func (s *Service) Preview(ctx context.Context, when job.Timing) (Preview, error) {
	now, err := s.deps.DB.Now(ctx)
	if err != nil {
		return Preview{}, err
	}
	j := store.Job{Spec: job.Spec{Timing: timing.Normalize(when)}}
	if err := applyUserTiming(ctx, s.deps.DB, &j, now); err != nil {
		return Preview{}, err
	}
	calendar, err := store.Calendar(ctx, s.deps.DB)
	if err != nil {
		return Preview{}, err
	}
	preview := Preview{Times: upcoming(j, calendar), UnknownYears: []int{}}
	for _, at := range preview.Times {
		if year := at.Year(); j.WorkingDays && !calendar.Knows(year) && !slices.Contains(preview.UnknownYears, year) {
			preview.UnknownYears = append(preview.UnknownYears, year)
		}
	}
	return preview, nil
}

func (s *Service) present(ctx context.Context, j store.Job) (Job, error) {
	shown, err := s.presentAll(ctx, []store.Job{j})
	if err != nil {
		return Job{}, err
	}
	return shown[0], nil
}

func (s *Service) presentAll(ctx context.Context, jobs []store.Job) ([]Job, error) {
	calendar, err := store.Calendar(ctx, s.deps.DB)
	if err != nil {
		return nil, err
	}
	last, err := store.LastRuns(ctx, s.deps.DB, jobs...)
	return xslices.Map(jobs, func(j store.Job) Job {
		shown := Job{Job: j, Title: s.nameOf(j), Upcoming: upcoming(j, calendar)}
		if run, found := last[j.ID]; found {
			shown.Last = &run
		}
		return shown
	}), err
}

func upcoming(j store.Job, calendar timing.Calendar) []time.Time {
	plan, err := timing.Parse(j.Timing, j.TimedAt, 0, calendar)
	if err != nil {
		return []time.Time{}
	}
	return plan.Upcoming(j.NextAt, upcomingShown)
}

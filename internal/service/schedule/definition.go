package schedule

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/service"
)

// WatchName names the service's one watch, which also says whether the scheduler is running at all.
const WatchName = "scheduler"

// Define returns the service's declarations. See package service.
func Define(s *Service) service.Definition {
	return service.Definition{
		Schema:       Schema,
		SearchLog:    new(History()),
		Loops:        []func(context.Context){s.Run},
		JobKinds:     s.jobKinds(),
		StandingJobs: standingJobs,
		Watches:      map[string]alert.Watch{WatchName: s.Conditions},
		Erasure:      erasure,
	}
}

// erasure does nothing, because no job is about one customer.
var erasure = service.Erasure{OtherTables: []string{
	"holidays", "job_runs", "jobs", "schedule_heartbeats", "schedule_holds", "schedule_index", "schedule_index_marks",
	"schedule_index_months", "schedule_locks",
}}

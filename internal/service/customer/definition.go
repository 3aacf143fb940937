package customer

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/service"
)

// Define returns the service's declarations. See package service.
func Define(s *Service) service.Definition {
	return service.Definition{
		Schema:       Schema,
		Cached:       true,
		Loops:        []func(context.Context){s.Run},
		JobKinds:     s.jobKinds(),
		StandingJobs: standingJobs,
		Erasure:      erasure,
	}
}

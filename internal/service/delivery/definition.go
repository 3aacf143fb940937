package delivery

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/service"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/message"
)

// Define returns the service's declarations. See package service.
func Define(s *Service) service.Definition {
	return service.Definition{
		Schema:       Schema,
		Cached:       true,
		SearchLog:    new(message.Log()),
		Loops:        []func(context.Context){s.Run, s.runHeartbeat},
		JobKinds:     s.jobKinds(),
		StandingJobs: standingJobs,
		SearchJobs:   searchJobs,
		Watches:      s.watches(),
		NodeWatches:  map[string]alert.Watch{"logins": s.loggedOutChannels},
		Erasure:      s.erasure(),
	}
}

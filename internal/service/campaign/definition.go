package campaign

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/service"
)

// Define returns the service's declarations. See package service.
func Define(s *Service) service.Definition {
	return service.Definition{
		Schema:   Schema,
		Cached:   true,
		Loops:    []func(context.Context){s.Run},
		JobKinds: s.jobKinds(),
		Watches:  map[string]alert.Watch{"campaigns": s.Conditions},
		Erasure:  s.erasure(),
	}
}

func (s *Service) erasure() service.Erasure {
	return service.Erasure{
		CustomerTables: map[string]string{
			"statements": "The preflights that show the customer are deleted.",
			"campaigns":  "Nothing is done. An audience's rule keeps any number or name that the merchant wrote in it.",
		},
		OtherTables: []string{"campaign_counters", "campaign_outbox", "campaign_repeats", "campaign_settings"},
		Purge:       s.Purge,
	}
}

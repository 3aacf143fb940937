package delivery

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/health"
)

// watches returns the watches of package health. Each gets its dependencies when it is called, since s may be nil here.
func (s *Service) watches() map[string]alert.Watch {
	watches := map[string]alert.Watch{}
	for name := range health.Watches(health.Deps{}) {
		watches[name] = func(ctx context.Context) ([]alert.Condition, error) { return health.Watches(s.healthDeps())[name](ctx) }
	}
	return watches
}

func (s *Service) loggedOutChannels(ctx context.Context) ([]alert.Condition, error) {
	return health.LoginFaults(s.healthDeps())(ctx)
}

func (s *Service) healthDeps() health.Deps {
	return health.Deps{
		DB: s.deps.DB, Clock: s.deps.Clock, Batches: s.Batches, Channels: s.Channels,
		Campaigns: s.deps.CampaignNames, LowBalances: s.deps.LowBalances,
	}
}

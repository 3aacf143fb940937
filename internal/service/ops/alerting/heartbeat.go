package alerting

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/infra/egress"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
)

const pingEvery, pingTimeout = time.Minute, 10 * time.Second

// pingIsDue needs the scheduler's own word that it is alive: a watch that fails is no sign of life.
func (s *Service) pingIsDue(t Report, round store.Round, now time.Time) bool {
	conditions, answered := t.Said[schedulerWatch]
	silent := slices.ContainsFunc(conditions, func(condition alert.Condition) bool { return condition.Kind == alert.SchedulerSilent })
	return answered && !silent && s.deps.HeartbeatURL() != "" && now.Sub(round.PingedAt) >= pingEvery
}

// ping logs only a code, since the URL is often the monitor's only secret. The monitor may be on a private network:
// its address is the operator's choice, never a merchant's.
func (s *Service) ping(ctx context.Context) {
	client := egress.New(egress.Policy{AllowPrivate: true, Proxy: s.deps.Proxy})
	defer client.Close()
	call, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	target, err := client.Target(s.deps.HeartbeatURL(), nil)
	if err != nil {
		s.deps.Log.WarnContext(ctx, "the heartbeat was not sent", "code", "invalid_url")
		return
	}
	if response, err := target.Do(call, egress.Request{Method: http.MethodGet}); err != nil {
		s.deps.Log.WarnContext(ctx, "the heartbeat was not sent", "code", egress.CodeOf(err))
	} else if response.Status >= http.StatusMultipleChoices {
		s.deps.Log.WarnContext(ctx, "the heartbeat was not taken", "status", response.Status)
	}
}

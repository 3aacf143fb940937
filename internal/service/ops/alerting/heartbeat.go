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

const (
	pingInterval = time.Minute
	pingTimeout  = 10 * time.Second
)

// pingIsDue reports whether to send the heartbeat. The scheduler's watch must have answered that the scheduler is
// alive, since a failed watch proves nothing.
func (s *Service) pingIsDue(report Report, round store.Round, now time.Time) bool {
	conditions, answered := report.Conditions[schedulerWatch]
	silent := slices.ContainsFunc(conditions, func(condition alert.Condition) bool { return condition.Kind == alert.SchedulerSilent })
	return answered && !silent && s.deps.HeartbeatURL() != "" && now.Sub(round.PingedAt) >= pingInterval
}

// ping sends the heartbeat. It logs only a code, since the URL is often the monitor's only secret. The monitor may be
// on a private network, because the operator chooses its address, and never a merchant.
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

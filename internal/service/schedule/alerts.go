package schedule

import (
	"cmp"
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/schedule/store"
)

// A job that will not fire again has no later success to clear its failure.
const lastFailureAlertTTL = 24 * time.Hour

var (
	textHeld = alert.DefineText("No job runs, because a backup was restored. Check the jobs and campaigns, then run `hongyan release`.",
		"因恢复了备份，所有定时任务均已暂停。请检查任务和活动，然后运行 `hongyan release`。")
	textSilent = alert.DefineText("No node has been running jobs for over %d seconds. Check the nodes and their database.",
		"已超过 %d 秒没有节点在执行定时任务。请检查各节点及其数据库。")
	textFailed = alert.DefineText("The job “%s” failed, and so did its retry: %s.", "任务“%s”执行失败，重试也未成功：%s。")
	textDue    = alert.DefineText("The job “%s” was due at %s and has not run yet.", "任务“%s”应于 %s 执行，但至今尚未执行。")
	textLate   = map[store.LateCause]*problem.Definition{
		store.RanLate:    alert.DefineText("The job “%s” ran late, at %s.", "任务“%s”延误至 %s 才执行。"),
		store.WasSkipped: alert.DefineText("The job “%s” was too late, and was skipped at %s. Run it by hand if it is still needed.", "任务“%s”因延误已于 %s 跳过。如仍需要，请手动执行。"),
		store.Stalled:    alert.DefineText("The job “%s” ran late: its node died or stalled, and it was taken over at %s.", "任务“%s”有延误：执行它的节点宕机或卡住，已于 %s 被接管。"),
	}
)

// Conditions is an alert.Watch. It reports a scheduler that is held or silent, and the jobs that failed or are late.
func (s *Service) Conditions(ctx context.Context) ([]alert.Condition, error) {
	held, err := s.HeldSince(ctx)
	if err != nil {
		return nil, err
	}
	if !held.IsZero() {
		return []alert.Condition{{Kind: alert.SchedulerSilent, Subject: "held", Severity: alert.Critical, Text: textHeld.New()}}, nil
	}
	now, err := s.deps.DB.Now(ctx)
	if err != nil {
		return nil, err
	}
	heartbeat, err := store.LastHeartbeat(ctx, s.deps.DB)
	if err != nil {
		return nil, err
	}
	var conditions []alert.Condition
	config := s.deps.Config
	// A node that has just started may be asked before its own first heartbeat.
	if now.Sub(heartbeat) > config.HeartbeatTimeout && time.Since(s.startedAt) > config.HeartbeatTimeout/heartbeatsPerTimeout {
		conditions = append(conditions, alert.Condition{Kind: alert.SchedulerSilent, Severity: alert.Critical, Text: textSilent.New(int(config.HeartbeatTimeout.Seconds()))})
	}
	jobs, err := store.FailedOrLateJobs(ctx, s.deps.DB, now.Add(-config.LateAlertTTL), now.Add(-config.GracePeriod))
	for _, j := range jobs {
		condition := alert.Condition{Merchant: j.Merchant, Subject: j.ID.String()}
		if j.Failure != nil && (!j.NextAt.IsZero() || now.Sub(j.FailedAt) < lastFailureAlertTTL) {
			condition.Kind, condition.Severity = alert.JobFailed, alert.Critical
			condition.Text = textFailed.New(s.nameOf(j), j.Failure)
			conditions = append(conditions, condition)
		}
		condition.Text = s.lateness(j, now)
		if condition.Text != nil {
			condition.Kind, condition.Severity = cmp.Or(s.kinds[j.Kind].Missed, alert.JobLate), alert.Warning
			conditions = append(conditions, condition)
		}
	}
	return conditions, err
}

// lateness describes how a job is late, or returns nil if it is on time.
func (s *Service) lateness(j store.Job, now time.Time) *problem.Problem {
	waiting := cmp.Or(j.Lease.ExpiresAt, j.AskedAt, j.NextAt)
	text := textLate[j.LateCause]
	config := s.deps.Config
	switch {
	case !waiting.IsZero() && min(now.Sub(waiting), now.Sub(j.TimedAt)) > config.GracePeriod:
		return textDue.New(s.nameOf(j), formatInZone(waiting, j.Zone))
	case text != nil && now.Sub(j.LateAt) < config.LateAlertTTL:
		return text.New(s.nameOf(j), formatInZone(j.LateAt, j.Zone))
	}
	return nil
}

// nameOf returns the job's name or, for a service's job that has none, its kind's title in both languages.
func (s *Service) nameOf(j store.Job) *problem.Problem {
	kind := s.kinds[j.Kind]
	return &problem.Problem{English: cmp.Or(j.Name, kind.TitleEnglish, j.Kind), Chinese: cmp.Or(j.Name, kind.TitleChinese, j.Kind)}
}

func formatInZone(at time.Time, zone string) string {
	if location, err := time.LoadLocation(zone); err == nil {
		at = at.In(location)
	}
	return at.Format("2006-01-02 15:04 -07:00")
}

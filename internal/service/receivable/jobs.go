package receivable

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/chase"
)

const (
	retryDigestsKind = "receivables.compensate"
	pruneDigestsKind = "receivables.forget"
)

var standingJobs = []job.Spec{
	{Ref: job.Ref{Kind: retryDigestsKind}, Timing: job.Timing{Every: 2 * time.Minute}},
	{Ref: job.Ref{Kind: pruneDigestsKind}, Timing: job.Timing{Cron: "40 3 * * *"}},
}

func (s *Service) jobKinds() []job.Kind {
	return []job.Kind{
		{
			Name: chase.ScanJob, TitleEnglish: "Scan receivables", TitleChinese: "扫描应收账款", Scope: access.WriteReceivables,
			Sends: job.Digests, Workers: 2, Missed: alert.ScanMissed,
			Run: func(ctx context.Context, firing job.Firing) (job.Step, error) {
				return s.Chasing.ScanOnSchedule(ctx, firing)
			},
		},
		{
			Name: retryDigestsKind, TitleEnglish: "Retry waiting digests", TitleChinese: "重试待补发的提醒", Platform: true, Workers: 1,
			Run: func(ctx context.Context, firing job.Firing) (job.Step, error) {
				return s.Chasing.RetryDue(ctx, firing)
			},
		},
		{
			Name: pruneDigestsKind, TitleEnglish: "Remove old digests", TitleChinese: "清理过期提醒", Platform: true, Workers: 1,
			Run: func(ctx context.Context, firing job.Firing) (job.Step, error) {
				return s.Chasing.Prune(ctx, firing)
			},
		},
	}
}

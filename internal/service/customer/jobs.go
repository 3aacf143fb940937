package customer

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/service/customer/inactive"
)

const (
	refreshCountsKind = "segments.count"
	refreshCacheKind  = "cache.refresh"
)

var standingJobs = []job.Spec{
	{Ref: job.Ref{Kind: refreshCountsKind}, Timing: job.Timing{Every: time.Hour}},
	{Ref: job.Ref{Kind: refreshCacheKind}, Timing: job.Timing{Every: 10 * time.Minute}},
}

func (s *Service) jobKinds() []job.Kind {
	return []job.Kind{
		{
			Name: inactive.Kind, TitleEnglish: "Archive inactive customers", TitleChinese: "归档不活跃客户", Scope: access.WriteSettings, Workers: 2,
			Run: func(ctx context.Context, firing job.Firing) (job.Step, error) { return s.Inactive.Run(ctx, firing) },
		},
		{
			Name: refreshCountsKind, TitleEnglish: "Refresh segment counts", TitleChinese: "刷新人群人数", Platform: true, Workers: 1,
			Run: func(ctx context.Context, firing job.Firing) (job.Step, error) {
				return s.Segments.RefreshCounts(ctx, firing)
			},
		},
		{
			Name: refreshCacheKind, TitleEnglish: "Refresh the segment cache", TitleChinese: "刷新人群缓存", Platform: true, Workers: 1,
			Run: func(ctx context.Context, firing job.Firing) (job.Step, error) {
				return s.Segments.RefreshCache(ctx, firing)
			},
		},
	}
}

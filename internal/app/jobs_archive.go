package app

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/customer/inactive"
)

const (
	archiveKind   = "messages.archive"
	retentionKind = "messages.retention"
	countsKind    = "segments.count"
	cacheKind     = "cache.refresh"
	// goOn is the cursor of a job whose place is in its own data.
	goOn = "more"
)

func (n *Node) messageJobs() []job.Kind {
	return []job.Kind{
		{Name: archiveKind, TitleEnglish: "Archive old messages", TitleChinese: "归档旧消息", Platform: true, Workers: 1, Run: n.archiveMessages},
		{Name: retentionKind, TitleEnglish: "Delete messages past retention", TitleChinese: "删除超过保留期的消息", Platform: true, Workers: 1, Run: n.expireMessages},
	}
}

func (n *Node) customerJobs() []job.Kind {
	return []job.Kind{
		{
			Name: inactive.Kind, TitleEnglish: "Archive inactive customers", TitleChinese: "归档不活跃客户", Scope: access.WriteSettings, Workers: 2,
			Run: func(ctx context.Context, firing job.Firing) (job.Step, error) {
				return n.Customer.Inactive.Run(ctx, firing)
			},
		},
		{
			Name: countsKind, TitleEnglish: "Refresh segment counts", TitleChinese: "刷新人群人数", Platform: true, Workers: 1,
			Run: func(ctx context.Context, firing job.Firing) (job.Step, error) {
				return n.Customer.Segments.RefreshCounts(ctx, firing)
			},
		},
		{
			Name: cacheKind, TitleEnglish: "Refresh the segment cache", TitleChinese: "刷新人群缓存", Platform: true, Workers: 1,
			Run: func(ctx context.Context, firing job.Firing) (job.Step, error) {
				return n.Customer.Segments.RefreshCopies(ctx, firing)
			},
		},
	}
}

func (n *Node) standingArchiveJobs() []job.Spec {
	return []job.Spec{
		{Ref: job.Ref{Kind: archiveKind}, Timing: job.Timing{Cron: "30 3 * * *", Zone: "Asia/Shanghai"}},
		{Ref: job.Ref{Kind: retentionKind}, Timing: job.Timing{Cron: "0 5 * * *", Zone: "Asia/Shanghai"}},
		{Ref: job.Ref{Kind: countsKind}, Timing: job.Timing{Every: time.Hour}},
		{Ref: job.Ref{Kind: cacheKind}, Timing: job.Timing{Every: 10 * time.Minute}},
	}
}

func (n *Node) archiveMessages(ctx context.Context, firing job.Firing) (job.Step, error) {
	settings, err := n.confirmedSettings(ctx)
	if err != nil {
		return job.Step{}, err
	}
	var after ident.ID
	if firing.Cursor != "" {
		after = max(ident.Parse(firing.Cursor), 0)
	}
	next, more, err := n.Delivery.Archive.Move(ctx, after, n.now().AddDate(0, 0, -settings.ArchiveAfterDays))
	if !more {
		return job.Step{}, err
	}
	return job.Step{Cursor: next.String()}, err
}

func (n *Node) expireMessages(ctx context.Context, _ job.Firing) (job.Step, error) {
	settings, err := n.confirmedSettings(ctx)
	if err != nil || settings.RetentionDays == 0 {
		return job.Step{}, err
	}
	more, err := n.Delivery.Archive.Expire(ctx, n.now().AddDate(0, 0, -settings.RetentionDays))
	if !more {
		return job.Step{}, err
	}
	return job.Step{Cursor: goOn}, err
}

package delivery

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

const (
	archiveKind   = "messages.archive"
	retentionKind = "messages.retention"
	saveLogsKind  = "logs.save"

	saveLogsTimeout = 6 * time.Hour
)

var (
	standingJobs = []job.Spec{
		{Ref: job.Ref{Kind: archiveKind}, Timing: job.Timing{Cron: "30 3 * * *", Zone: "Asia/Shanghai"}},
		{Ref: job.Ref{Kind: retentionKind}, Timing: job.Timing{Cron: "0 5 * * *", Zone: "Asia/Shanghai"}},
	}
	searchJobs = []job.Spec{{Ref: job.Ref{Kind: saveLogsKind}, Timing: job.Timing{Cron: "45 * * * *"}}}
)

// Retention is how long messages are kept.
type Retention struct {
	ArchiveAfterDays int
	// DeleteAfterDays is 0 if archived messages are kept for ever.
	DeleteAfterDays int
}

func (s *Service) jobKinds() []job.Kind {
	return []job.Kind{
		{Name: archiveKind, TitleEnglish: "Archive old messages", TitleChinese: "归档旧消息", Platform: true, Workers: 1, Run: s.archiveMessages},
		{Name: retentionKind, TitleEnglish: "Delete messages past retention", TitleChinese: "删除超过保留期的消息", Platform: true, Workers: 1, Run: s.expireMessages},
		// This kind exists without a search server too, because erasures must still reach the logs that were saved earlier.
		{Name: saveLogsKind, TitleEnglish: "Save old logs and drop their indices", TitleChinese: "保存旧日志并删除其索引", Platform: true, PageLimit: saveLogsTimeout, Run: s.saveLogs},
	}
}

func (s *Service) archiveMessages(ctx context.Context, firing job.Firing) (job.Step, error) {
	retention, err := s.deps.Retention(ctx)
	if err != nil {
		return job.Step{}, err
	}
	var after ident.ID
	if firing.Cursor != "" {
		after = max(ident.Parse(firing.Cursor), 0)
	}
	next, more, err := s.Archive.Move(ctx, after, s.deps.Clock().AddDate(0, 0, -retention.ArchiveAfterDays))
	if !more {
		return job.Step{}, err
	}
	return job.Step{Cursor: next.String()}, err
}

func (s *Service) expireMessages(ctx context.Context, _ job.Firing) (job.Step, error) {
	retention, err := s.deps.Retention(ctx)
	if err != nil || retention.DeleteAfterDays == 0 {
		return job.Step{}, err
	}
	more, err := s.Archive.Expire(ctx, s.deps.Clock().AddDate(0, 0, -retention.DeleteAfterDays))
	return job.ContinueIf(more), err
}

// saveLogs first applies erasures to the saved logs, then saves more logs, and ends with the scheduler's old indices.
func (s *Service) saveLogs(ctx context.Context, _ job.Firing) (job.Step, error) {
	if more, err := s.Messages.EraseSaved(ctx, s.deps.Files); more || err != nil {
		return job.ContinueIf(true), err
	}
	if more, err := s.Messages.SaveNext(ctx, s.deps.Files); more || err != nil {
		return job.ContinueIf(true), err
	}
	return job.Step{}, s.deps.DropOldRunIndices(ctx)
}

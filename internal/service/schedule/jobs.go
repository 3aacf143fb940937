package schedule

import (
	"context"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
)

const (
	pruneRunsKind = "runs.prune"
	runRetention  = 30 * 24 * time.Hour
)

var standingJobs = []job.Spec{{Ref: job.Ref{Kind: pruneRunsKind}, Timing: job.Timing{Cron: "40 4 * * *"}}}

// jobKinds returns the scheduler's own kinds. It gets them back in Deps.Kinds, with those of the other services.
func (s *Service) jobKinds() []job.Kind {
	return []job.Kind{{Name: pruneRunsKind, TitleEnglish: "Delete old job runs", TitleChinese: "清理旧的执行记录", Platform: true, Run: s.pruneRuns}}
}

func (s *Service) pruneRuns(ctx context.Context, _ job.Firing) (job.Step, error) {
	more, err := s.Prune(ctx, runRetention)
	return job.ContinueIf(more), err
}

// kindsWhere returns the names of the kinds that match.
func (s *Service) kindsWhere(match func(job.Kind) bool) []string {
	return slices.DeleteFunc(s.KindNames(), func(name string) bool { return !match(s.kinds[name]) })
}

func sendsCampaigns(kind job.Kind) bool { return kind.Sends == job.Campaigns }

// sendsOnItsOwn leaves out the fixed kinds, whose work is listed and skipped with the thing that they follow.
func sendsOnItsOwn(kind job.Kind) bool { return kind.Sends != job.Nothing && !kind.Fixed }

package backup

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
)

// A backup may be this late before it is missed.
const grace = 24 * time.Hour

var (
	textNone   = alert.DefineText("No backup has been made", "尚未做过任何备份")
	textOld    = alert.DefineText("The last backup was made on %s", "最近一次备份是在 %s")
	textPaused = alert.DefineText("%s, and the backup job is paused. Resume it on the Jobs page or, if no node has every database, run `hongyan backup` from cron.",
		"%s，且备份任务已暂停。请在“定时任务”页面恢复；若没有节点能访问全部数据库，请用 cron 定期运行 `hongyan backup`。")
	textFailing = alert.DefineText("%s, although the backup job is on. Its runs on the Jobs page say why.", "%s，但备份任务处于启用状态。请在“定时任务”页面查看其执行记录。")
)

// Status holds the time of the last backup, and the schedule of the job.
type Status struct {
	// Last is zero if there has been none.
	Last time.Time
	Job  job.Cadence
}

// StatusOf reads the time of the last backup. It falls back on the folder's files, since an earlier release recorded
// none.
func StatusOf(ctx context.Context, opsDB db.Querier, folder Folder, cadence job.Cadence) (Status, error) {
	last, err := store.LastBackup(ctx, opsDB)
	if err != nil {
		return Status{}, err
	}
	files, err := folder.matching(namePattern)
	if last.IsZero() && len(files) > 0 {
		last = madeAt(files[len(files)-1])
	}
	return Status{last, cadence}, err
}

// Problem says what is wrong and what to do, or is nil. A new job gets one period to make its first backup.
func (s Status) Problem(now time.Time) *problem.Problem {
	recent := func(at time.Time) bool { return now.Sub(at) <= s.Job.Period+grace }
	since := textOld.New(s.Last.Format(time.DateOnly))
	if s.Last.IsZero() {
		since = textNone.New()
	}
	switch {
	case recent(s.Last):
		return nil
	case s.Job.Next.IsZero():
		return textPaused.New(since)
	case recent(s.Job.Since):
		return nil
	}
	return textFailing.New(since)
}

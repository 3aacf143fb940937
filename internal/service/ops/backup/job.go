package backup

import (
	"context"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// JobKind is the kind of the nightly backup job.
const JobKind = "data.backup"

const jobTimeout = 6 * time.Hour

var errDatabasesApart = problem.Define(problem.Conflict, "databases_apart",
	"the node that runs jobs does not have every service's database, so backups must be made with the command",
	"执行定时任务的节点无法访问全部服务的数据库，请改用命令备份")

// Job makes the scheduled backups, deletes old ones, and reports when backups are missing. Unlike the jobs that services
// declare, it runs on the scheduler's own node, since it reads every database directly.
type Job struct {
	Folder Folder
	// DataDir is the node's data folder, where migrations leave copies of the SQLite databases.
	DataDir string
	// Source returns the installation to back up, or an error if a database is missing or unusable.
	Source func(context.Context) (Source, error)
	// HasAllDatabases is false if the node's configuration may lack some services' databases.
	HasAllDatabases bool
	// HostsScheduler is set on the nodes that run the job, and so have its files.
	HostsScheduler bool
	// Keep returns how many backups are kept.
	Keep    func(context.Context) (int, error)
	Cadence func(context.Context, job.Ref) (job.Cadence, error)
	// OpsDB is needed only by Conditions.
	OpsDB *db.DB
}

// Kind returns the job's kind, for the scheduler.
func (j *Job) Kind() job.Kind {
	return job.Kind{Name: JobKind, TitleEnglish: "Back up all data", TitleChinese: "备份全部数据", Platform: true, PageLimit: jobTimeout, Run: j.run}
}

// Spec returns the job's default schedule.
func (j *Job) Spec() job.Spec {
	return job.Spec{Ref: job.Ref{Kind: JobKind}, Timing: job.Timing{Cron: "0 2 * * *"}, StartsPaused: !j.HasAllDatabases}
}

func (j *Job) run(ctx context.Context, firing job.Firing) (job.Step, error) {
	source, err := j.Source(ctx)
	if err != nil && !j.HasAllDatabases {
		return job.Step{}, errDatabasesApart.New()
	}
	if err != nil {
		return job.Step{}, Explain(err)
	}
	if err := j.Folder.Prepare(); err != nil {
		return job.Step{}, err
	}
	if path := j.Folder.PathOf(firing.At, firing.Run); requireAbsent(path) == nil { // An earlier try of this run may have written it.
		result, err := source.write(ctx, path, j.Folder.LimitWriter)
		if err := errors.Join(err, result.RecordErr); err != nil {
			return job.Step{}, Explain(err)
		}
	}
	return job.Step{}, j.prune(ctx)
}

func (j *Job) prune(ctx context.Context) error {
	keep, err := j.Keep(ctx)
	if err != nil {
		return err
	}
	cadence, err := j.Cadence(ctx, job.Ref{Kind: JobKind})
	if err != nil {
		return err
	}
	return j.Folder.Prune(keep, cadence.Period, time.Now())
}

// Expire deletes old backups, and old copies left by migrations. A node calls it from a loop and not from the job, because
// copies of erased customers must go even while jobs are paused or held.
func (j *Job) Expire(ctx context.Context) error {
	copiesErr := db.ExpireCopies(j.DataDir, time.Now().Add(-MinRetention))
	if !j.HostsScheduler {
		return copiesErr
	}
	pruneErr := j.prune(ctx)
	if problem.OutageIn(pruneErr) != nil { // The ops service may not have started yet.
		return copiesErr
	}
	return errors.Join(copiesErr, pruneErr)
}

// Conditions is an alert.Watch for missing backups.
func (j *Job) Conditions(ctx context.Context) ([]alert.Condition, error) {
	cadence, err := j.Cadence(ctx, job.Ref{Kind: JobKind})
	if err != nil {
		return nil, err
	}
	status, err := StatusOf(ctx, j.OpsDB, j.Folder, cadence)
	if err != nil {
		return nil, err
	}
	text := status.Problem(time.Now())
	if text == nil {
		return nil, nil
	}
	return []alert.Condition{{Kind: alert.NoBackup, Severity: alert.Warning, Text: text}}, nil
}

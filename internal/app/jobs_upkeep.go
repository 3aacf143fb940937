package app

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/ops/backup"
	"github.com/hongyan-sms/hongyan/internal/service/schedule"
)

const (
	backupKind, pruneRunsKind = "data.backup", "runs.prune"

	longestBackup = 6 * time.Hour
	runsKeptFor   = 30 * 24 * time.Hour
)

var errCannotBackUp = problem.Define(problem.Conflict, "databases_apart",
	"the node that runs jobs does not have every service's database, so backups must be made with the command",
	"执行定时任务的节点无法访问全部服务的数据库，请改用命令备份")

func (n *Node) upkeepJobs() []job.Kind {
	return []job.Kind{
		{Name: backupKind, TitleEnglish: "Back up all data", TitleChinese: "备份全部数据", Platform: true, PageLimit: longestBackup, Run: n.backUp},
		{Name: pruneRunsKind, TitleEnglish: "Delete old job runs", TitleChinese: "清理旧的执行记录", Platform: true, Run: n.pruneRuns},
	}
}

func (n *Node) standingUpkeepJobs() []job.Spec {
	return []job.Spec{
		{Ref: job.Ref{Kind: backupKind}, Timing: job.Timing{Cron: "0 2 * * *"}, StartsPaused: !n.config.hasAllDatabases()},
		{Ref: job.Ref{Kind: pruneRunsKind}, Timing: job.Timing{Cron: "40 4 * * *"}},
	}
}

func (n *Node) pruneRuns(ctx context.Context, _ job.Firing) (job.Step, error) {
	more, err := n.Schedule.Prune(ctx, runsKeptFor)
	if more {
		return job.Step{Cursor: "more"}, err
	}
	return job.Step{}, err
}

// hasAllDatabases is false for a node on MySQL that was given only some services' databases.
func (c Config) hasAllDatabases() bool {
	return c.usesSQLite() && c.HostsAll() || !slices.ContainsFunc(Services, func(service string) bool {
		return (c.Source(service).URL == "") != (c.Source("schedule").URL == "")
	})
}

func (c Config) BackupFolder() backup.Folder {
	return backup.Folder{Path: filepath.Join(c.Data, "backups")}
}

func (n *Node) backUp(ctx context.Context, firing job.Firing) (job.Step, error) {
	if !n.config.hasAllDatabases() && n.config.withAllRoles().RequireInstalled(ctx) != nil {
		return job.Step{}, errCannotBackUp.New()
	}
	folder := n.config.BackupFolder()
	if err := folder.Prepare(); err != nil {
		return job.Step{}, err
	}
	if path := folder.PathOf(firing.At, firing.Run); refuseExisting(path) == nil {
		made, err := writeBackup(ctx, n.config, path, folder.Guard)
		if err := errors.Join(err, made.Unnoted); err != nil {
			return job.Step{}, backup.Explain(err)
		}
	}
	return job.Step{}, n.pruneBackups(ctx)
}

func (n *Node) backupCadence(ctx context.Context) (job.Cadence, error) {
	return schedule.CadenceOf(ctx, n.databases["schedule"], job.Ref{Kind: backupKind})
}

func (n *Node) pruneBackups(ctx context.Context) error {
	settings, err := n.confirmedSettings(ctx)
	if err != nil {
		return err
	}
	cadence, err := n.backupCadence(ctx)
	if err != nil {
		return err
	}
	return n.config.BackupFolder().Prune(settings.BackupsKept, cadence.Period, time.Now())
}

// expireBackups has a loop of its own, since copies of erased customers must go even while jobs are paused or held.
func (n *Node) expireBackups(ctx context.Context) error {
	err := db.ExpireCopies(n.config.Data, time.Now().Add(-backup.ShortestLife))
	if n.Schedule == nil {
		return err
	}
	if failed := n.pruneBackups(ctx); problem.OutageIn(failed) == nil { // The ops service may have yet to start.
		err = errors.Join(err, failed)
	}
	return err
}

func (n *Node) backupWatch() alert.Watch {
	cadenceOf := linkOne(n, "schedule", "BackupCadence", n.backupCadence)
	return func(ctx context.Context) ([]alert.Condition, error) {
		cadence, err := cadenceOf(ctx)
		if err != nil {
			return nil, err
		}
		status, err := backup.StatusOf(ctx, n.databases["ops"], n.config.BackupFolder(), cadence)
		text := status.Trouble(time.Now())
		if err != nil || text == nil {
			return nil, err
		}
		return []alert.Condition{{Kind: alert.NoBackup, Severity: alert.Warning, Text: text}}, nil
	}
}

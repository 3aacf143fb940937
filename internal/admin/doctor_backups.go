package admin

import (
	"context"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/ops/backup"
	"github.com/hongyan-sms/hongyan/internal/service/schedule"
)

func (d Doctor) checkBackups(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, app.ProbeTimeout)
	defer cancel()
	var status backup.Status
	err := d.Config.Location("schedule").Inspect(ctx, func(jobs db.Inspection) error {
		cadence, err := schedule.CadenceOf(ctx, jobs, job.Ref{Kind: backup.JobKind})
		if err != nil {
			return err
		}
		return d.Config.Location("ops").Inspect(ctx, func(ops db.Inspection) error {
			status, err = backup.StatusOf(ctx, ops, d.Config.BackupFolder(), cadence)
			return err
		})
	})
	switch fault := status.Problem(d.Clock()); {
	case err != nil:
		d.fail("backups", err.Error(), "Run this again.")
	case status.Last.IsZero() && status.Job.Since.IsZero():
		d.warn("backups", "none has been made", "Start `hongyan serve`, which makes one every night, or run `hongyan backup`.")
	case fault != nil:
		text, advice, _ := strings.Cut(fault.English, ". ")
		d.warn("backups", strings.ToLower(text[:1])+text[1:], advice)
	case status.Last.IsZero():
		d.warn("backups", "none has been made yet; the first is due at "+status.Job.Next.Format(time.RFC3339),
			"Keep the server running until then, or run `hongyan backup` now.")
	default:
		d.pass("backups", "the last was made at "+status.Last.Format(time.RFC3339))
	}
}

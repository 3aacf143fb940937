// Package admin is the operator's work on a whole installation: backup, restore, the move from SQLite to MySQL, and the
// doctor's checks. Package cli has the commands that call it.
//
// A restore or a move marks its target databases as loading until it has finished. No node opens marked databases, so
// after a crash nothing is served from half the data, and the same command can be run again.
package admin

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/service/ops/backup"
)

// Backup writes every database and file to a new archive at path. See backup.Source.Write.
func Backup(ctx context.Context, config app.Config, path string) (backup.Result, error) {
	source, err := config.BackupSource(ctx)
	if err != nil {
		return backup.Result{}, err
	}
	return source.Write(ctx, path)
}

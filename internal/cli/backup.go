package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/hongyan-sms/hongyan/internal/admin"
	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/cli/console"
	"github.com/hongyan-sms/hongyan/internal/service/ops/backup"
)

func backupCommand() *cobra.Command {
	return withConfig(&cobra.Command{Use: "backup FILE", Short: "Save all data to a new file, also while serving", Args: cobra.ExactArgs(1)},
		func(cmd *cobra.Command, args []string, config app.Config) error {
			made, err := admin.Backup(cmd.Context(), config, args[0])
			if err != nil {
				return err
			}
			out := console.New(cmd)
			out.Line("Saved %s to %s.", describeContents(out, made.Manifest), args[0])
			for _, service := range made.Services {
				if service.Partial {
					out.Line("A later release has migrated the %s database. What that release added is not in this backup.", service.Name)
				}
			}
			if made.RecordErr != nil {
				out.Line("It could not be noted in the database, so the alert about missing backups does not know of it: %v", made.RecordErr)
			}
			out.Line("The backup does not hold the secret key, and cannot be restored without it. Keep a copy of the key")
			out.Line("(--secret-key, or secret.key in the data folder) in another place.")
			return nil
		})
}

func restoreCommand() *cobra.Command {
	return withConfig(&cobra.Command{Use: "restore FILE", Short: "Load a backup into an empty data folder and empty schemas", Args: cobra.ExactArgs(1)},
		func(cmd *cobra.Command, args []string, config app.Config) error {
			restored, err := admin.Restore(cmd.Context(), config, args[0], cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			out := console.New(cmd)
			out.Line("Restored %s from a backup made at %s by release %s.",
				describeContents(out, restored.Manifest), restored.MadeAt.Format(time.RFC3339), restored.Release)
			out.Heading("What was under way then may have been sent since, so it will not be sent again:")
			out.Line("  %s now unknown", out.Count(restored.UnknownMessages, "unfinished message is", "unfinished messages are"))
			out.Line("  %s failed", out.Count(int64(restored.FailedLaunches), "launch has", "launches have"))
			out.Heading("What happened after the backup is missing:")
			out.Line("  Opt-outs, erasures and top-ups made since must be entered again.")
			out.Line("  A campaign that shows as a draft may have been launched since.")
			out.Line("  Logins and links have ended, and %s. `hongyan hold list` shows which.", out.Count(restored.HeldKeys, "API key waits", "API keys wait"))
			out.Heading("All sending is held until you run `hongyan release`.")
			return nil
		})
}

func describeContents(out *console.Console, manifest backup.Manifest) string {
	return out.Count(manifest.Rows(), "row", "rows") + " and " + out.Count(int64(manifest.Files), "file", "files")
}

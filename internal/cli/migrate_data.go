package cli

import (
	"github.com/spf13/cobra"

	"github.com/hongyan-sms/hongyan/internal/admin"
	"github.com/hongyan-sms/hongyan/internal/app"
)

func migrateDataCommand() *cobra.Command {
	command := &cobra.Command{Use: "migrate-data", Short: "Move a stopped installation from --data to --database and --s3", Args: cobra.NoArgs}
	return configured(command, func(cmd *cobra.Command, _ []string, config app.Config) error {
		moved, err := admin.Move(cmd.Context(), config, cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		out := newConsole(cmd)
		if moved.Resumed {
			out.say("Ended the move, which had already copied and verified everything.")
		} else {
			out.say("Copied and verified %s in %s, and %s.",
				out.count(moved.Rows, "row", "rows"), out.count(int64(moved.Tables), "table", "tables"), out.count(int64(moved.Files), "file", "files"))
		}
		if config.S3 == "" {
			out.say("With no --s3, the files stay where they are.")
		}
		out.say("The databases in %s will not be served again.", config.Data)
		out.heading("Serve with these flags and the same secret key, and sending goes on where it stopped.")
		if moved.KeyFile != "" {
			out.say("  export HONGYAN_SECRET_KEY=$(cat %q)", moved.KeyFile)
		}
		return nil
	})
}

package cli

import (
	"github.com/spf13/cobra"

	"github.com/hongyan-sms/hongyan/internal/admin"
	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/cli/console"
)

func migrateDataCommand() *cobra.Command {
	command := &cobra.Command{Use: "migrate-data", Short: "Move a stopped installation from --data to --database and --s3", Args: cobra.NoArgs}
	return withConfig(command, func(cmd *cobra.Command, _ []string, config app.Config) error {
		moved, err := admin.Move(cmd.Context(), config, cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		out := console.New(cmd)
		if moved.Resumed {
			out.Line("Ended the move, which had already copied and verified everything.")
		} else {
			out.Line("Copied and verified %s in %s, and %s.",
				out.Count(moved.Rows, "row", "rows"), out.Count(int64(moved.Tables), "table", "tables"), out.Count(int64(moved.Files), "file", "files"))
		}
		if config.S3 == "" {
			out.Line("With no --s3, the files stay where they are.")
		}
		out.Line("The databases in %s will not be served again.", config.Data)
		out.Heading("Serve with these flags and the same secret key, and sending goes on where it stopped.")
		if moved.KeyFile != "" {
			out.Line("  export HONGYAN_SECRET_KEY=$(cat %q)", moved.KeyFile)
		}
		return nil
	})
}

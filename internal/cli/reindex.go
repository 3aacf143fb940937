package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hongyan-sms/hongyan/internal/app"
)

func reindexCommand() *cobra.Command {
	return onInstalledNode(&cobra.Command{Use: "reindex", Short: "Build the search index anew from the databases", Args: cobra.NoArgs},
		func(cmd *cobra.Command, _ []string, node *app.Node) error {
			if err := node.Reindex(cmd.Context()); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), "The search index is rebuilt.")
			return nil
		}, "delivery", "schedule")
}

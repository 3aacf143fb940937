// Package cli is the command line, with one file per command.
package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hongyan-sms/hongyan/internal/app"
)

// Root returns the hongyan command.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:           "hongyan",
		Short:         "SMS campaigns in which every recipient is accounted for",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(serveCommand(), merchantCommand(), holdCommand(), releaseCommand(), settingsCommand(), rotateKeyCommand(),
		versionCommand())
	return root
}

// onNode gives a command the configuration flags, and runs it on an open node. It works beside a running server.
func onNode(command *cobra.Command, run func(cmd *cobra.Command, args []string, node *app.Node) error) *cobra.Command {
	app.AddFlags(command.Flags())
	command.RunE = func(cmd *cobra.Command, args []string) error {
		config, err := app.LoadConfig(cmd.Flags())
		if err != nil {
			return err
		}
		node, err := app.Open(cmd.Context(), config, cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		return errors.Join(run(cmd, args, node), node.Close())
	}
	return command
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the release", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), "hongyan", app.Version()) },
	}
}

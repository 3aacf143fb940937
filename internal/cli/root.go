// Package cli is the command line. Small commands have a file here, and the two large ones have the packages send and demo.
package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/cli/demo"
	"github.com/hongyan-sms/hongyan/internal/cli/send"
)

// Root returns the hongyan command.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:           "hongyan",
		Short:         "SMS campaigns in which every recipient is accounted for",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(demo.Command(), serveCommand(), merchantCommand(), userCommand(), send.Command(), holdCommand(), releaseCommand(),
		settingsCommand(), backupCommand(), restoreCommand(), migrateDataCommand(), reindexCommand(), rotateKeyCommand(),
		doctorCommand(), readyCommand(), openAPICommand(), versionCommand())
	root.SetFlagErrorFunc(listValidFlags)
	return root
}

// withConfig gives a command the configuration flags, and runs it with the loaded configuration.
func withConfig(command *cobra.Command, run func(cmd *cobra.Command, args []string, config app.Config) error) *cobra.Command {
	app.AddFlags(command.Flags())
	command.RunE = func(cmd *cobra.Command, args []string) error {
		config, err := app.LoadConfig(cmd.Flags())
		if err != nil {
			return err
		}
		return run(cmd, args, config)
	}
	return command
}

type nodeFunc func(cmd *cobra.Command, args []string, node *app.Node) error

func (run nodeFunc) openAndRun(cmd *cobra.Command, args []string, config app.Config) error {
	node, err := app.Open(cmd.Context(), config, cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	return errors.Join(run(cmd, args, node), node.Close())
}

// onNode runs a command on an open node, and creates the installation if there is none. The node must host the
// given roles. It works beside a running server.
func onNode(command *cobra.Command, run nodeFunc, roles ...string) *cobra.Command {
	return withConfig(command, func(cmd *cobra.Command, args []string, config app.Config) error {
		if err := config.RequireRoles(roles...); err != nil {
			return err
		}
		return run.openAndRun(cmd, args, config)
	})
}

// onInstalledNode is onNode for a command that must not seem to succeed at a mistyped path.
func onInstalledNode(command *cobra.Command, run nodeFunc, roles ...string) *cobra.Command {
	return withConfig(command, func(cmd *cobra.Command, args []string, config app.Config) error {
		if err := cmp.Or(config.RequireRoles(roles...), config.RequireInstalled(cmd.Context())); err != nil {
			return err
		}
		return run.openAndRun(cmd, args, config)
	})
}

// group returns a command that only holds others. It has a RunE because cobra would otherwise not refuse a mistyped
// subcommand.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	command.AddCommand(commands...)
	return command
}

func openAPICommand() *cobra.Command {
	return &cobra.Command{
		Use: "openapi", Short: "Print the OpenAPI description of every route", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			description, err := app.OpenAPI()
			if err != nil {
				return err
			}
			out := json.NewEncoder(cmd.OutOrStdout())
			out.SetIndent("", " ")
			return out.Encode(json.RawMessage(description))
		},
	}
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the release", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), "hongyan", app.Version()) },
	}
}

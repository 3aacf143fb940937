package cli

import (
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/cli/console"
)

func settingsCommand() *cobra.Command {
	command := onNode(&cobra.Command{Use: "settings", Short: "Show or change the live settings", Args: cobra.NoArgs}, printSettings, "ops")
	var confirmed bool
	command.PersistentFlags().BoolVarP(&confirmed, "yes", "y", false, "do not ask before keeping less")
	change := func(cmd *cobra.Command, args []string, node *app.Node) error {
		name, value := args[0], "" // An empty value resets the setting.
		if len(args) > 1 {
			value = args[1]
		}
		if out := console.New(cmd); out.Terminal && !confirmed { // A script has nobody to ask.
			if err := confirmShorterRetention(cmd.Context(), out, cmd.InOrStdin(), node.Ops, name, value); err != nil {
				return err
			}
		}
		if err := node.Ops.Set(cmd.Context(), name, value); err != nil {
			return err
		}
		return printSettings(cmd, nil, node)
	}
	command.AddCommand(
		onNode(&cobra.Command{Use: "set NAME VALUE", Short: "Change a setting", Args: cobra.ExactArgs(2)}, change, "ops"),
		onNode(&cobra.Command{Use: "reset NAME", Short: "Bring back a setting's default", Args: cobra.ExactArgs(1)}, change, "ops"))
	return command
}

func printSettings(cmd *cobra.Command, _ []string, node *app.Node) error {
	settings, err := node.Ops.List(cmd.Context())
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, setting := range settings.Items {
		fmt.Fprintf(table, "%s\t%s\t%s\n", setting.Name, setting.Value, setting.Meaning)
	}
	return table.Flush()
}

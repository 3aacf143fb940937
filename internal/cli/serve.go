package cli

import (
	"errors"
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"github.com/hongyan-sms/hongyan/internal/app"
)

func serveCommand() *cobra.Command {
	return withConfig(&cobra.Command{Use: "serve", Short: "Run the platform", Args: cobra.NoArgs},
		func(cmd *cobra.Command, _ []string, config app.Config) error {
			listener, err := net.Listen("tcp", config.Listen)
			if err != nil {
				return err
			}
			defer listener.Close()
			config.Listen = listener.Addr().String() // The port may have been 0.
			node, err := app.Open(cmd.Context(), config, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			for _, name := range app.IgnoredVariables() {
				node.Log.WarnContext(cmd.Context(), "a variable is not a setting, and is ignored", "name", name)
			}
			if err := offerSetup(cmd, node); err != nil {
				return errors.Join(err, node.Close())
			}
			go node.Memory.LimitGarbage(cmd.Context())
			return errors.Join(node.Serve(cmd.Context(), listener), node.Close())
		})
}

func offerSetup(cmd *cobra.Command, node *app.Node) error {
	if node.Customer == nil {
		return nil
	}
	link, err := node.Customer.Accounts.SetupLink(cmd.Context())
	if link != "" { // The link is kept out of the log, which others may read.
		fmt.Fprintf(cmd.OutOrStdout(), "Hongyan has no administrator yet. Open this link to become one; it works once, for a day:\n\n  %s\n\n", link)
	}
	return err
}

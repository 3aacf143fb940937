package cli

import (
	"errors"
	"net"

	"github.com/spf13/cobra"

	"github.com/hongyan-sms/hongyan/internal/app"
)

func serveCommand() *cobra.Command {
	return configured(&cobra.Command{Use: "serve", Short: "Run the platform", Args: cobra.NoArgs},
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
			return errors.Join(node.Serve(cmd.Context(), listener), node.Close())
		})
}

package cli

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/hongyan-sms/hongyan/internal/app"
)

func rotateKeyCommand() *cobra.Command {
	var newKey string
	command := onInstalledNode(&cobra.Command{Use: "rotate-key", Short: "Put the stored credentials under a new secret key", Args: cobra.NoArgs},
		func(cmd *cobra.Command, _ []string, node *app.Node) error {
			if err := node.RotateKey(cmd.Context(), cmp.Or(newKey, os.Getenv("HONGYAN_NEW_SECRET_KEY"))); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), "The new key is in force from the next start. Earlier backups still need the old one.")
			return nil
		}, "delivery", "ops")
	command.Flags().StringVar(&newKey, "new-secret-key", "",
		"32 bytes in hex, or HONGYAN_NEW_SECRET_KEY (default a random one, if the old key is in the data folder)")
	return command
}

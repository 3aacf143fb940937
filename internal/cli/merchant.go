package cli

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
)

func merchantCommand() *cobra.Command {
	var application merchant.Application
	add := onNode(&cobra.Command{Use: "add", Short: "Make a merchant, and print its ID and API key", Args: cobra.NoArgs},
		func(cmd *cobra.Command, _ []string, node *app.Node) error {
			made, key, err := node.Customer.Merchants.Add(cmd.Context(), application)
			if err != nil {
				return err
			}
			return json.NewEncoder(cmd.OutOrStdout()).Encode(map[string]any{"id": made.ID, "api_key": key})
		}, "customer")
	add.Flags().StringVar(&application.Name, "name", "", "the merchant's name")
	add.Flags().StringVar(&application.Timezone, "timezone", "Asia/Shanghai", "the zone of its send window")
	add.Flags().StringVar(&application.Region, "region", "CN", "where its phone numbers with no country code are")
	add.Flags().StringVar(&application.Currency, "currency", "CNY", "its currency")
	return group("merchant", "Manage merchants", add)
}

package cli

import (
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/service/customer/account"
)

func userCommand() *cobra.Command {
	reset := onUser("reset", "Print a link that sets a user's password", func(cmd *cobra.Command, node *app.Node, u account.User) error {
		link, err := node.Customer.Accounts.ResetLink(cmd.Context(), u.Merchant, u.ID, 0)
		if err != nil {
			return err
		}
		printLink(cmd, link)
		return nil
	})
	remove := onUser("remove", "Remove a user, and end their logins and keys", func(cmd *cobra.Command, node *app.Node, u account.User) error {
		_, err := node.Customer.Accounts.Remove(cmd.Context(), u.Merchant, u.ID)
		return err
	})
	invite := onMerchantOrPlatform("invite", "Print a link that makes an administrator, or a merchant's owner", inviteOwnerOrAdmin)
	list := onMerchantOrPlatform("list", "Show the administrators, or a merchant's users", listUsers)
	return group("user", "Manage those who sign in to the console", invite, list, reset, remove)
}

func onUser(use, short string, run func(*cobra.Command, *app.Node, account.User) error) *cobra.Command {
	return onInstalledNode(&cobra.Command{Use: use + " USERNAME", Short: short, Args: cobra.ExactArgs(1)},
		func(cmd *cobra.Command, args []string, node *app.Node) error {
			u, err := node.Customer.Accounts.UserNamed(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return run(cmd, node, u)
		}, "customer")
}

// onMerchantOrPlatform requires either --merchant or --admin, so that a forgotten flag never invites an administrator.
func onMerchantOrPlatform(use, short string, run func(*cobra.Command, *app.Node, ident.Merchant) error) *cobra.Command {
	var id string
	command := onInstalledNode(&cobra.Command{Use: use, Short: short, Args: cobra.NoArgs},
		func(cmd *cobra.Command, _ []string, node *app.Node) error {
			if admin, _ := cmd.Flags().GetBool("admin"); admin {
				return run(cmd, node, account.Platform)
			}
			found, err := node.Customer.Merchants.Get(cmd.Context(), ident.Merchant(ident.Parse(id)))
			if err != nil {
				return err
			}
			return run(cmd, node, found.ID)
		}, "customer")
	command.Flags().StringVar(&id, "merchant", "", "the merchant's ID")
	command.Flags().Bool("admin", false, "the platform's administrators")
	command.MarkFlagsOneRequired("merchant", "admin")
	command.MarkFlagsMutuallyExclusive("merchant", "admin")
	return command
}

func inviteOwnerOrAdmin(cmd *cobra.Command, node *app.Node, merchant ident.Merchant) error {
	role := access.Owner
	if merchant == account.Platform {
		role = access.Admin
	}
	link, err := node.Customer.Accounts.Invite(cmd.Context(), merchant, role, "", 0)
	if err != nil {
		return err
	}
	printLink(cmd, link)
	return nil
}

func printLink(cmd *cobra.Command, link account.IssuedLink) {
	fmt.Fprintln(cmd.OutOrStdout(), link.URL)
	fmt.Fprintln(cmd.ErrOrStderr(), "It works once, until", link.ExpiresAt.Format(time.RFC3339))
}

func listUsers(cmd *cobra.Command, node *app.Node, merchant ident.Merchant) error {
	out := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for request := (page.Request{}); ; {
		users, err := node.Customer.Accounts.Users(cmd.Context(), merchant, request)
		if err != nil {
			return err
		}
		for _, u := range users.Items {
			fmt.Fprintf(out, "%s\t%s\t%q\n", u.Username, u.Role, u.Name)
		}
		if users.NextCursor == "" {
			return out.Flush()
		}
		request.Cursor = users.NextCursor
	}
}

package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/batch"
	"github.com/hongyan-sms/hongyan/internal/service/ops/hold"
)

func holdCommand() *cobra.Command {
	command := changeHolds("hold", "Stop campaigns from sending, until released",
		func(cmd *cobra.Command, node *app.Node, merchant ident.Merchant) error {
			return node.Delivery.Batches.Hold(cmd.Context(), merchant)
		})
	command.AddCommand(onInstalledNode(&cobra.Command{Use: "list", Short: "Show the holds in force, and what waits", Args: cobra.NoArgs},
		func(cmd *cobra.Command, _ []string, node *app.Node) error {
			if err := node.Delivery.DetectOldCopy(cmd.Context()); err != nil {
				return err
			}
			return printHolds(cmd, node)
		}, "customer", "delivery", "schedule"))
	return command
}

func releaseCommand() *cobra.Command {
	var (
		decision hold.Release
		revoked  []string
	)
	command := changeHolds("release", "Lift a hold, also the one after a restore or on an old copy",
		func(cmd *cobra.Command, node *app.Node, merchant ident.Merchant) error {
			if merchant != batch.AllMerchants {
				if decision.SkipUnfinished || revoked != nil {
					return errors.New("--skip-unfinished and --revoke are for the release of all merchants; leave out --merchant")
				}
				return node.Delivery.Batches.Release(cmd.Context(), merchant)
			}
			decision.RevokeKeys = xslices.Map(revoked, ident.Parse)
			released, err := node.Holds.Release(cmd.Context(), decision)
			heading := "This goes on:"
			if decision.SkipUnfinished {
				heading = "Of this, the unfinished messages are now unknown, and only digests and what is still to come go on:"
			}
			printWork(cmd.OutOrStdout(), heading, released.Work)
			printKeys(cmd.OutOrStdout(), "These keys work again:", released.Keys)
			return err
		})
	command.Flags().BoolVar(&decision.SkipUnfinished, "skip-unfinished", false, "send none of an old copy's unfinished messages, and make them unknown")
	command.Flags().StringSliceVar(&revoked, "revoke", nil, "the IDs of waiting keys that must not work again")
	return command
}

func changeHolds(use, short string, change func(*cobra.Command, *app.Node, ident.Merchant) error) *cobra.Command {
	var only string
	command := onInstalledNode(&cobra.Command{Use: use, Short: short, Args: cobra.NoArgs},
		func(cmd *cobra.Command, _ []string, node *app.Node) error {
			merchant := batch.AllMerchants
			if cmd.Flags().Changed("merchant") {
				found, err := node.Customer.Merchants.Get(cmd.Context(), ident.Merchant(ident.Parse(only)))
				if err != nil {
					return err
				}
				merchant = found.ID
			}
			if err := node.Delivery.DetectOldCopy(cmd.Context()); err != nil {
				return err
			}
			if err := change(cmd, node, merchant); err != nil {
				return err
			}
			return printHolds(cmd, node)
		}, "customer", "delivery", "schedule")
	command.Flags().StringVar(&only, "merchant", "", "one merchant's ID (default all merchants)")
	return command
}

func printHolds(cmd *cobra.Command, node *app.Node) error {
	held, err := node.Holds.List(cmd.Context())
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	if !held.JobsHeldSince.IsZero() {
		fmt.Fprintf(out, "Held: all jobs (restore, since %s)\n", held.JobsHeldSince.Format(time.RFC3339))
	} else if len(held.Items)+len(held.Keys) == 0 {
		fmt.Fprintln(out, "Nothing is held.")
	}
	for _, item := range held.Items {
		fmt.Fprintf(out, "Held: %s (%s, since %s)\n", describeHold(item), item.Cause, item.Since.Format(time.RFC3339))
		if !item.LastUsedAt.IsZero() {
			fmt.Fprintln(out, "Before the release, enter again any opt-outs, erasures, top-ups and revocations made since that last use.")
		}
	}
	printWork(out, "It may have been sent since. `hongyan release` sends it, and `hongyan release --skip-unfinished` does not:", held.Work)
	printKeys(out, "These keys wait. If one was revoked after the backup, give its ID to `hongyan release --revoke`:", held.Keys)
	return nil
}

func describeHold(item hold.Hold) string {
	switch lastUsed := item.LastUsedAt.Format(time.RFC3339); {
	case item.Cause == messaging.Copied:
		return "drafts, unfinished and scheduled work, because this data folder is a copy that was last used at " + lastUsed
	case item.Cause == messaging.Silent:
		return "unfinished and scheduled work, because this data may be a snapshot: it was unused for over an hour after " + lastUsed
	case item.Cause == messaging.Overdue:
		return "unfinished and scheduled work, because this upgraded data may be a snapshot: a campaign is long overdue, and it was last used at " + lastUsed
	case item.Merchant == batch.AllMerchants:
		return "all merchants"
	}
	return "merchant " + item.Merchant.String()
}

func printWork(out io.Writer, heading string, work []hold.WaitingWork) {
	if len(work) > 0 {
		fmt.Fprintln(out, heading)
	}
	for _, item := range work {
		what := fmt.Sprintf("%s %q", item.Kind, item.Name)
		if item.Count > 0 {
			what = fmt.Sprintf("%s: %d", item.Kind, item.Count)
		} else if item.Name == "" {
			what = "the scan of receivables"
		}
		fmt.Fprintf(out, "  %q  %s\n", item.MerchantName, what)
	}
}

func printKeys(out io.Writer, heading string, keys []hold.WaitingKey) {
	if len(keys) > 0 {
		fmt.Fprintln(out, heading)
	}
	for _, key := range keys {
		fmt.Fprintf(out, "  %s  %q  %q (%s), made by %q\n", key.ID, key.MerchantName, key.Name, key.Hint, cmp.Or(key.MakerName, "the command line"))
	}
}

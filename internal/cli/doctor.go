package cli

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hongyan-sms/hongyan/internal/admin"
	"github.com/hongyan-sms/hongyan/internal/app"
)

func doctorCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "doctor", Short: "Check the configuration, the back ends, the clock and the ledger, and change nothing", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			faults := 0
			report := func(finding admin.Finding) {
				if finding.Status == admin.Fault {
					faults++
				}
				printFinding(cmd.OutOrStdout(), finding)
			}
			if config, err := app.LoadConfig(cmd.Flags()); err != nil {
				report(admin.Finding{Status: admin.Fault, Check: "configuration", Text: err.Error(), Advice: "Mend that, and run this again for the other checks."})
			} else {
				admin.Doctor{Config: config, Clock: time.Now, Report: report}.Run(cmd.Context())
			}
			if faults > 0 {
				return fmt.Errorf("faults found: %d", faults)
			}
			return nil
		},
	}
	app.AddFlags(command.Flags())
	return command
}

func printFinding(out io.Writer, finding admin.Finding) {
	const columns = "%-8s %-20s %s\n"
	status, check := finding.Status, finding.Check
	for line := range strings.SplitSeq(finding.Text, "\n") {
		fmt.Fprintf(out, columns, status, check, line)
		status, check = "", ""
	}
	if finding.Advice != "" {
		fmt.Fprintf(out, columns, "", "", "To do: "+finding.Advice)
	}
}

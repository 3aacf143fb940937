// Package send is the command `hongyan send`. It imports a file, shows the preflight, launches a campaign and follows it to
// its end, all through a server's public API. If the campaign is not launched, it deletes the draft and its template.
package send

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/cli/client"
	"github.com/hongyan-sms/hongyan/internal/cli/console"
)

// matchAll is the rule that picks every row.
const matchAll = "true"

// Options says what to send, and to whom.
type Options struct {
	File, Rule                        string
	Text, Signature, Kind             string
	Channels                          []string
	Sandbox, Confirmed, ServiceNotice bool
	// ImportOptions are query parameters of the import, which settle what the file leaves ambiguous.
	ImportOptions url.Values
	// Title, if set, names the campaign in place of its file and rule.
	Title string
	// AlwaysImport imports the file's customers even when the campaign goes to a sandbox.
	AlwaysImport bool
}

// importFlags are the import's options, under the same names but for the hyphens.
var importFlags = []struct{ name, usage string }{
	{"map", "`FIELD:HEADER` says which column is phone, country_code, name, tags or an attribute; may repeat"},
	{"type", "`TYPE:HEADER` makes a new attribute text, number or date; may repeat"},
	{"ignore", "the `HEADER` of a column to leave out; may repeat"},
	{"mapping", "the `NAME` of a saved mapping"},
	{"encoding", "the `NAME` of a text file's encoding, such as gbk"},
	{"sheet", "the `NAME` of the workbook's sheet"},
	{"hidden-rows", "`WHAT` becomes of the rows that a workbook hides: skip or include"},
	{"date-order", "the `ORDER` in which 01/02/03 is read: dmy, mdy or ymd"},
	{"decimal-mark", "the `MARK` before decimals: point or comma"},
	{"rejects-of", "for mended rejects, the `ID` of the import that rejected them, or none"},
}

// Command returns the command.
func Command() *cobra.Command {
	var (
		o           Options
		server, key string
	)
	command := &cobra.Command{
		Use: "send FILE --text TEXT", Short: "Import a customer file, and send a campaign to those in it", Args: cobra.ExactArgs(1),
		Example: `  hongyan send customers.xlsx --where '城市 == "上海" && 积分 >= 500' --text '${name}，周末全场八折'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.File = args[0]
			o.ImportOptions = importOptions(cmd.Flags())
			if o.Kind != "marketing" && o.Kind != "notice" {
				return fmt.Errorf("--kind is marketing or notice, not %q", o.Kind)
			}
			if o.ServiceNotice && !cmd.Flags().Changed("kind") {
				o.Kind = "notice"
			}
			if strings.TrimSpace(o.Rule) == "" {
				return errors.New("--where: the rule is empty; leave the flag out to pick everyone in the file")
			}
			key = strings.TrimSpace(cmp.Or(key, os.Getenv("HONGYAN_API_KEY")))
			if key == "" {
				return errors.New("give --api-key or HONGYAN_API_KEY; `hongyan merchant add` prints one")
			}
			if !cmd.Flags().Changed("server") {
				server = cmp.Or(os.Getenv("HONGYAN_SERVER"), server)
			}
			api, err := client.New(server, key)
			if err != nil {
				return fmt.Errorf("--server: %w", err)
			}
			defer api.Close()
			_, err = Run(cmd, api, o)
			return blameFlag(err)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.Text, "text", "", "the message, with ${field} or ${field|default} in it")
	flags.StringVar(&o.Rule, "where", matchAll, "a `RULE` that picks among the file's rows")
	flags.StringVar(&o.Signature, "signature", "", "the sender's name in front of the text (default the merchant's name)")
	flags.StringVar(&o.Kind, "kind", "marketing", "marketing or notice")
	flags.BoolVar(&o.ServiceNotice, "service-notice", false, "a notice that promotes nothing, and so also reaches those who opted out, at any hour")
	flags.StringArrayVar(&o.Channels, "channel", nil, "a channel's `NAME` or ID; may repeat (default all real channels)")
	flags.BoolVar(&o.Sandbox, "sandbox", false, "rehearse on a sandbox channel, which sends nothing and changes no customer")
	flags.BoolVarP(&o.Confirmed, "yes", "y", false, "do not ask before sending")
	flags.StringVar(&server, "server", "http://"+app.DefaultListen, "the server's `URL`, or HONGYAN_SERVER")
	flags.StringVar(&key, "api-key", "", "the merchant's `KEY`, or HONGYAN_API_KEY")
	for _, flag := range importFlags {
		flags.StringArray(flag.name, nil, flag.usage)
	}
	flags.Bool("forget", false, "use nothing that was said of earlier files with these headers")
	command.MarkFlagsMutuallyExclusive("channel", "sandbox")
	cobra.CheckErr(command.MarkFlagRequired("text"))
	return command
}

func importOptions(flags *pflag.FlagSet) url.Values {
	options := url.Values{"forget": {flags.Lookup("forget").Value.String()}}
	for _, flag := range importFlags {
		options[strings.ReplaceAll(flag.name, "-", "_")] = flags.Lookup(flag.name).Value.(pflag.SliceValue).GetSlice()
	}
	return options
}

// blameFlag replaces the API's field name in an error with the flag's name. The message may quote the file, so it is
// made printable.
func blameFlag(err error) error {
	if err == nil {
		return nil
	}
	flagOf := map[string]string{"rule": "where", "body": "text", "signature": "signature", "service_notice": "service-notice"}
	for _, flag := range importFlags {
		flagOf[strings.ReplaceAll(flag.name, "-", "_")] = flag.name
	}
	text := err.Error()
	if refusal := client.Refusal(err); refusal != nil && flagOf[refusal.Field] != "" {
		text = strings.Replace(text, refusal.Field+": ", "--"+flagOf[refusal.Field]+": ", 1)
	}
	return errors.New(console.Printable(text))
}

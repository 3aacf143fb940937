package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hongyan-sms/hongyan/internal/cli/client"
)

const (
	defaultAddress = "127.0.0.1:8686"
	everyone       = "true"
	curl           = `curl -H "Authorization: Bearer $HONGYAN_API_KEY"`
)

// order is what a person asks `send` for.
type order struct {
	file, rule                        string
	text, signature, kind             string
	channels                          []string
	sandbox, confirmed, serviceNotice bool
	// reading settles what the file leaves ambiguous, as the query of an import.
	reading url.Values
	// title, if set, names the campaign in place of its file and rule.
	title string
	// importing has even a rehearsal import its file.
	importing bool
}

// readingFlags are the import's options, under the same names but for the hyphens.
var readingFlags = []struct{ name, usage string }{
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

func sendCommand() *cobra.Command {
	var (
		o           order
		server, key string
	)
	command := &cobra.Command{
		Use: "send FILE --text TEXT", Short: "Import a customer file, and send a campaign to those in it", Args: cobra.ExactArgs(1),
		Example: `  hongyan send customers.xlsx --where '城市 == "上海" && 积分 >= 500' --text '${name}，周末全场八折'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.file, o.reading = args[0], readingOptions(cmd.Flags())
			if o.kind != "marketing" && o.kind != "notice" {
				return fmt.Errorf("--kind is marketing or notice, not %q", o.kind)
			}
			if o.serviceNotice && !cmd.Flags().Changed("kind") {
				o.kind = "notice"
			}
			if strings.TrimSpace(o.rule) == "" {
				return errors.New("--where: the rule is empty; leave the flag out to pick everyone in the file")
			}
			if key = strings.TrimSpace(cmp.Or(key, os.Getenv("HONGYAN_API_KEY"))); key == "" {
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
			_, err = newSending(cmd, api, o).run(cmd.Context())
			return inFlagWords(err)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.text, "text", "", "the message, with ${field} or ${field|default} in it")
	flags.StringVar(&o.rule, "where", everyone, "a `RULE` that picks among the file's rows")
	flags.StringVar(&o.signature, "signature", "", "the sender's name in front of the text (default the merchant's name)")
	flags.StringVar(&o.kind, "kind", "marketing", "marketing or notice")
	flags.BoolVar(&o.serviceNotice, "service-notice", false, "a notice that promotes nothing, and so also reaches those who opted out, at any hour")
	flags.StringArrayVar(&o.channels, "channel", nil, "a channel's `NAME` or ID; may repeat (default all real channels)")
	flags.BoolVar(&o.sandbox, "sandbox", false, "rehearse on a sandbox channel, which sends nothing and changes no customer")
	flags.BoolVarP(&o.confirmed, "yes", "y", false, "do not ask before sending")
	flags.StringVar(&server, "server", "http://"+defaultAddress, "the server's `URL`, or HONGYAN_SERVER")
	flags.StringVar(&key, "api-key", "", "the merchant's `KEY`, or HONGYAN_API_KEY")
	for _, flag := range readingFlags {
		flags.StringArray(flag.name, nil, flag.usage)
	}
	flags.Bool("forget", false, "use nothing that was said of earlier files with these headers")
	command.MarkFlagsMutuallyExclusive("channel", "sandbox")
	cobra.CheckErr(command.MarkFlagRequired("text"))
	return command
}

func readingOptions(flags *pflag.FlagSet) url.Values {
	options := url.Values{"forget": {flags.Lookup("forget").Value.String()}}
	for _, flag := range readingFlags {
		options[strings.ReplaceAll(flag.name, "-", "_")] = flags.Lookup(flag.name).Value.(pflag.SliceValue).GetSlice()
	}
	return options
}

// inFlagWords blames the flag and not the API's field. The message may quote the file, so it is made printable.
func inFlagWords(err error) error {
	if err == nil {
		return nil
	}
	flagOf := map[string]string{"rule": "where", "body": "text", "signature": "signature", "service_notice": "service-notice"}
	for _, flag := range readingFlags {
		flagOf[strings.ReplaceAll(flag.name, "-", "_")] = flag.name
	}
	text := err.Error()
	if refusal := client.Refusal(err); refusal != nil && flagOf[refusal.Field] != "" {
		text = strings.Replace(text, refusal.Field+": ", "--"+flagOf[refusal.Field]+": ", 1)
	}
	return errors.New(printable(text))
}

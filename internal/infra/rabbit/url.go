package rabbit

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/infra/address"
	"github.com/hongyan-sms/hongyan/internal/infra/diagnostic"
)

// The client library reads these by itself.
var (
	tlsOptions   = []string{"cacertfile", "certfile", "keyfile", "server_name_indication"}
	plainOptions = []string{"heartbeat", "connection_timeout", "channel_max", "auth_mechanism"}
)

// readOptions checks the URLs' options, and rewrites them under the library's names.
func readOptions(urls []*url.URL) (url.Values, error) {
	options, err := address.Options(urls[0], slices.Concat([]string{"prefix"}, plainOptions, tlsOptions)...)
	if err != nil {
		return nil, err
	}
	secure := urls[0].Scheme == "amqps"
	if _, err := address.TLS(options, secure); err != nil {
		return nil, err
	}
	for _, name := range tlsOptions {
		if options.Has(name) && !secure {
			return nil, diagnostic.Issue{Cause: "the URL has the option " + name + ", and does not ask for TLS", Remedy: "Begin it with amqps://, or leave the option out."}
		}
	}
	if options.Get(address.CA) != "" {
		if options.Has("cacertfile") {
			return nil, diagnostic.Issue{Cause: "the URL has both ca and cacertfile", Remedy: "Leave one out."}
		}
		options.Set("cacertfile", options.Get(address.CA))
	}
	options.Set("connection_timeout", cmp.Or(options.Get("connection_timeout"), fmt.Sprint(dialTimeout.Milliseconds())))
	for _, one := range urls {
		one.RawQuery = options.Encode()
	}
	return options, nil
}

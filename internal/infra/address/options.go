package address

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/hongyan-sms/hongyan/internal/infra/diagnostic"
)

// CA is the option, in every server's URL, that names the PEM file of a private CA.
const CA = "ca"

// A pair that does not match this may be the tail of a secret with an & in it, so it is never shown.
var namedOption = regexp.MustCompile(`^[A-Za-z][\w.-]*=`)

// Query returns a URL's options. It refuses options that parsing would lose or misread.
func Query(parsed *url.URL) (url.Values, error) {
	options, err := url.ParseQuery(parsed.RawQuery)
	unnamed := func(pair string) bool { return pair != "" && !namedOption.MatchString(pair) }
	if err != nil || parsed.Fragment != "" || slices.ContainsFunc(strings.Split(parsed.RawQuery, "&"), unnamed) {
		return nil, diagnostic.Issue{Cause: "the URL's options cannot be read", Remedy: "Write each as name=value, between &, and percent-encode any & ; # % in a value."}
	}
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if len(slices.Compact(options[name])) > 1 {
			return nil, diagnostic.Issue{Cause: "the URL gives the option " + name + " twice", Remedy: "Leave one out."}
		}
	}
	if options.Has(CA) && options.Get(CA) == "" { // As when a variable is not set. The system's CAs would be trusted instead.
		return nil, diagnostic.Issue{Cause: "the URL's option ca is empty", Remedy: "Name a PEM file, or leave ca out."}
	}
	return options, nil
}

// Options is like Query, but also refuses, by name, any option other than the known ones and CA.
func Options(parsed *url.URL, known ...string) (url.Values, error) {
	options, err := Query(parsed)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if name != CA && !slices.Contains(known, name) {
			return nil, diagnostic.Issue{
				Cause:  "the URL's option " + name + " is unknown",
				Remedy: "Leave it out: the only options are " + strings.Join(known, ", ") + " and " + CA + ".",
			}
		}
	}
	return options, nil
}

// TLS returns the configuration that verifies a server: against the CA that its URL names, or else the system's CAs. It
// returns nil unless secure is set.
func TLS(options url.Values, secure bool) (*tls.Config, error) {
	path := options.Get(CA)
	if !secure && path != "" {
		return nil, diagnostic.Issue{Cause: "the URL has the option ca, and does not ask for TLS that checks the server", Remedy: "Ask for it, or leave ca out."}
	}
	if !secure {
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if path == "" {
		return config, nil
	}
	config.RootCAs = x509.NewCertPool()
	content, err := os.ReadFile(path)
	if err == nil && !config.RootCAs.AppendCertsFromPEM(content) {
		err = errors.New(path + " holds no certificate")
	}
	if err != nil {
		return nil, diagnostic.Issue{Cause: fmt.Sprint("the URL's option ca: ", err), Remedy: "Name a PEM file that this user can read."}
	}
	return config, nil
}

package otlp

import (
	"cmp"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"

	"github.com/hongyan-sms/hongyan/internal/infra/diagnostic"
)

const (
	tracesPath       = "/v1/traces"
	endpointVariable = "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"
)

// The library reads the variables by itself. They are read here only for what it leaves to the program.
func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// exporterVariable reads a setting for traces, or else the one for all signals.
func exporterVariable(setting string) (name, value string) {
	name = "OTEL_EXPORTER_OTLP_TRACES_" + setting
	if variable(name) == "" {
		name = "OTEL_EXPORTER_OTLP_" + setting
	}
	return name, variable(name)
}

func numberOr(name string, fallback int) int {
	if number, err := strconv.Atoi(variable(name)); err == nil && number > 0 {
		return number
	}
	if variable(name) != "" {
		otel.Handle(errors.New(name + " is not a whole number above 0, and is ignored"))
	}
	return fallback
}

// destination is where spans go. Only its host may be shown, since a path can hold a token.
type destination struct {
	host    string
	options []otlptracehttp.Option
}

// findDestination returns nil unless a collector is named, where the library would default to localhost. An issue in
// the variables is only a warning: a platform may set them for every program that it runs.
func findDestination(base string) (*destination, []diagnostic.Issue) {
	name, raw := exporterVariable("ENDPOINT")
	if base != "" {
		name, raw = "it", base
	}
	exporters := strings.ToLower(cmp.Or(variable("OTEL_TRACES_EXPORTER"), "otlp"))
	if raw == "" || exporters == "none" || strings.EqualFold(variable("OTEL_SDK_DISABLED"), "true") {
		return nil, nil
	}
	refuse := func(cause, remedy string) (*destination, []diagnostic.Issue) {
		return nil, []diagnostic.Issue{{Cause: cause + ", so no trace is exported", Remedy: remedy, Warning: base == ""}}
	}
	protocolName, protocol := exporterVariable("PROTOCOL")
	at, err := url.Parse(raw)
	switch {
	case err != nil || at.Scheme != "http" && at.Scheme != "https" || at.Hostname() == "":
		return refuse(name+" is not a URL such as http://host:4318", "Give the base URL of the collector's OTLP over HTTP, or its whole URL as "+endpointVariable+".")
	case at.RawQuery != "" || at.Fragment != "":
		return refuse(name+" has a ? or #, after which the exporter would send nothing", "Give a token in the path, or in OTEL_EXPORTER_OTLP_HEADERS.")
	case base == "" && !strings.Contains(exporters, "otlp"):
		return refuse("OTEL_TRACES_EXPORTER does not name otlp", "Set it to otlp or none.")
	case base == "" && protocol != "" && protocol != "http/protobuf" && protocol != "http/json":
		return refuse(protocolName+" is neither http/protobuf nor http/json", "Set it to one of those, and give the collector's port for HTTP, usually 4318.")
	}
	to := &destination{host: at.Host}
	if at.User != nil { // The library would drop it.
		to.options = append(to.options, otlptracehttp.WithHeaders(headersWith(at.User)))
	}
	if base != "" {
		at.Path, at.RawPath = strings.TrimSuffix(strings.TrimSuffix(at.Path, "/"), tracesPath)+tracesPath, ""
		direct := func(*http.Request) (*url.URL, error) { return nil, nil }
		to.options = append(to.options, otlptracehttp.WithEndpointURL(at.String()), otlptracehttp.WithProxy(direct))
		if protocol != "http/protobuf" {
			to.options = append(to.options, otlptracehttp.WithEncoding(otlptracehttp.EncodingJSON))
		}
	}
	return to, nil
}

// headersWith returns the variable's headers and the user's login, since headers given to the library replace the
// variable's.
func headersWith(user *url.Userinfo) map[string]string {
	headers := map[string]string{}
	_, listed := exporterVariable("HEADERS")
	for pair := range strings.SplitSeq(listed, ",") {
		name, escaped, whole := strings.Cut(pair, "=")
		if value, err := url.PathUnescape(strings.TrimSpace(escaped)); whole && err == nil {
			headers[http.CanonicalHeaderKey(strings.TrimSpace(name))] = value
		}
	}
	password, _ := user.Password()
	headers["Authorization"] = "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
	return headers
}

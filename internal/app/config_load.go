package app

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/knadh/koanf/parsers/yaml"
	"github.com/knadh/koanf/providers/env/v2"
	"github.com/knadh/koanf/providers/file"
	"github.com/knadh/koanf/providers/posflag"
	"github.com/knadh/koanf/v2"
	"github.com/spf13/pflag"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/egress"
)

// LoadConfig reads flags, then HONGYAN_* variables, then the --config file: the first to set a value wins.
func LoadConfig(flags *pflag.FlagSet) (Config, error) {
	if err := refuseMistypedVariables(); err != nil {
		return Config{}, err
	}
	values, err := mergeSources(flags)
	if err != nil {
		return Config{}, err
	}
	allowPrivate, err := strconv.ParseBool(values.String("allow-private-targets"))
	if err != nil {
		return Config{}, fmt.Errorf("allow-private-targets: %q is neither true nor false", values.String("allow-private-targets"))
	}
	config := Config{
		Data: values.String("data"), Listen: values.String("listen"), SecretKey: values.String("secret-key"),
		PublicURL: strings.TrimRight(values.String("public-url"), "/"), AllowPrivateTargets: allowPrivate,
		Database: values.String("database"), Databases: map[string]string{},
		Redis: values.String("redis"), AMQP: values.String("amqp"), Search: values.String("search"), S3: values.String("s3"),
		Nacos: values.String("nacos"), Registry: values.String("registry"),
		InternalListen: values.String("internal-listen"), Advertise: values.String("advertise"),
		MetricsListen: values.String("metrics-listen"), OTLP: values.String("otlp"),
	}
	config.Roles, err = parseRoles(values.String("roles"))
	if err != nil {
		return Config{}, err
	}
	config.Drain, err = time.ParseDuration(values.String("drain"))
	if err != nil || config.Drain < 0 {
		return Config{}, fmt.Errorf("drain: %q is not a duration such as 5s", values.String("drain"))
	}
	config.MySQLConnections, err = strconv.Atoi(values.String("mysql-connections"))
	if err != nil || config.MySQLConnections < db.MinConnections {
		return Config{}, fmt.Errorf("mysql-connections: %q is not a number of at least %d", values.String("mysql-connections"), db.MinConnections)
	}
	for _, schema := range Schemas {
		config.Databases[schema.Service] = values.String("database-" + schema.Service)
	}
	config.TrustedProxies, err = parseNetworks(values, "trusted-proxies")
	if err != nil {
		return Config{}, err
	}
	config.AllowedNetworks, err = parseNetworks(values, "allowed-networks")
	if err != nil {
		return Config{}, err
	}
	if proxy := values.String("outbound-proxy"); proxy != "" {
		config.OutboundProxy, err = egress.ParseProxy(proxy)
		if err != nil {
			return Config{}, fmt.Errorf("outbound-proxy: %w", err)
		}
	}
	if err := config.validate(); err != nil {
		return Config{}, err
	}
	return config, nil
}

// mergeSources loads the sources from the weakest to the strongest.
func mergeSources(flags *pflag.FlagSet) (*koanf.Koanf, error) {
	values := koanf.New(".")
	if path := cmp.Or(flags.Lookup("config").Value.String(), os.Getenv(variablePrefix+"CONFIG")); path != "" {
		if err := loadFile(values, path); err != nil {
			return nil, fmt.Errorf("read %s: %w", path, err)
		}
	}
	variables := env.Provider(".", env.Opt{Prefix: variablePrefix, TransformFunc: func(name, value string) (string, any) {
		if value == "" {
			return "", nil
		}
		return flagName(strings.TrimPrefix(name, variablePrefix)), value
	}})
	if err := values.Load(variables, nil); err != nil {
		return nil, err
	}
	if err := values.Load(posflag.Provider(flags, ".", values), nil); err != nil {
		return nil, err
	}
	return values, nil
}

func (c Config) validate() error {
	if _, err := netip.ParseAddr(c.Advertise); c.Advertise != "" && err != nil {
		return fmt.Errorf("advertise: %q is not an IP address; the port is that of internal-listen", c.Advertise)
	}
	if c.Data == "" || c.Listen == "" { // An empty address would mean every interface.
		return errors.New("data and listen cannot be empty")
	}
	if c.PublicURL != "" && !isHTTPURL(c.PublicURL) {
		return fmt.Errorf("public-url: %q is not an http or https URL", c.PublicURL)
	}
	return nil
}

func isHTTPURL(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && parsed.Host != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")
}

func parseNetworks(values *koanf.Koanf, setting string) (all []netip.Prefix, _ error) {
	for network := range strings.FieldsSeq(strings.ReplaceAll(values.String(setting), ",", " ")) {
		parsed, err := netip.ParsePrefix(network)
		if err != nil {
			return nil, fmt.Errorf("%s: %q is not a network such as 10.0.0.0/8, or 10.1.2.3/32 for one address", setting, network)
		}
		all = append(all, parsed)
	}
	return all, nil
}

func loadFile(values *koanf.Koanf, path string) error {
	written := koanf.New(".")
	if err := written.Load(file.Provider(path), yaml.Parser()); err != nil {
		return err
	}
	names := settingNames()
	for key, value := range written.All() {
		if !slices.Contains(names, flagName(key)) {
			return fmt.Errorf("%q is not a setting; there are %s", key, strings.Join(names, ", "))
		}
		switch value.(type) {
		case nil:
			continue
		case string, bool:
		default: // YAML reads a key of digits as a number, and loses some of them.
			if flagName(key) != "mysql-connections" {
				return fmt.Errorf("%s must be text; put it in quotes", key)
			}
		}
		if err := values.Set(flagName(key), value); err != nil {
			return err
		}
	}
	return nil
}

func flagName(key string) string { return strings.ReplaceAll(strings.ToLower(key), "_", "-") }

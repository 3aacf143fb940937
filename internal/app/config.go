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

	"github.com/hongyan-sms/hongyan/internal/infra/egress"
)

const variablePrefix = "HONGYAN_"

// Config is what a node is started with.
type Config struct {
	Data                string
	Listen              string
	PublicURL           string
	AllowPrivateTargets bool
	SecretKey           string
	TrustedProxies      []netip.Prefix
	AllowedNetworks     []netip.Prefix
	OutboundProxy       *url.URL
	// Database is the MySQL URL of every service that Databases does not name. With neither, a service uses SQLite.
	Database  string
	Databases map[string]string
	// Each of these URLs replaces one embedded part.
	Redis, AMQP, Search, S3, Nacos string

	// Roles is the services that the node runs. With none it runs all.
	Roles []string
	// Registry is the MySQL URL at which nodes register, if that is not Database.
	Registry string
	// InternalListen and Advertise are where the other nodes call this one, as it sees that and as they do.
	InternalListen, Advertise string
	// Drain is how long a stopping node goes on answering after /readyz has turned.
	Drain time.Duration

	MetricsListen string
	OTLP          string

	// Clock takes the place of the real time in every service but the scheduler, which goes by its database's. It is for
	// the demo and for tests: no flag or variable sets it.
	Clock func() time.Time
	// demo is set by OpenDemo.
	demo bool
}

// EgressPolicy says which addresses channels may connect to, and through which proxy.
func (c Config) EgressPolicy() egress.Policy {
	return egress.Policy{AllowPrivate: c.AllowPrivateTargets, Allowed: c.AllowedNetworks, Proxy: c.OutboundProxy}
}

// AddFlags declares the flags that LoadConfig reads.
func AddFlags(flags *pflag.FlagSet) {
	flags.String("config", "", "a YAML file whose keys are the names of these flags")
	flags.String("data", "data", "the folder for SQLite databases, files and the secret key")
	flags.String("listen", "127.0.0.1:8686", "the address to serve on")
	flags.String("public-url", "", "the base of links and callback URLs (default http:// and the listen address)")
	flags.Bool("allow-private-targets", false, "let merchants' channels reach loopback and private addresses")
	flags.String("allowed-networks", "", "the networks that channels may reach though they are private, such as 10.1.0.0/16")
	flags.String("outbound-proxy", "", "http://user:password@host:port of a proxy through which channels reach the internet (default none)")
	flags.String("trusted-proxies", "", "the networks whose X-Forwarded-For is believed, such as 10.0.0.0/8,127.0.0.1/32")
	flags.String("secret-key", "", "32 bytes in hex that encrypt stored credentials (made in the data folder on SQLite)")
	flags.String("database", "", "mysql://user:password@host:port/schema for all services (default SQLite)")
	for _, schema := range Schemas {
		flags.String("database-"+schema.Service, "", "a MySQL URL for the "+schema.Service+" service alone")
	}
	flags.String("redis", "", "redis://:password@host:port for the shared cache, limits and locks (default in the process)")
	flags.String("amqp", "", "amqp://user:password@host:port of RabbitMQ, for the work queues (default in the process)")
	flags.String("search", "", "http://user:password@host:port of OpenSearch or Elasticsearch (default the ledger's own indexes)")
	flags.String("s3", "", "https://key:secret@host/bucket for files (default the data folder)")
	flags.String("nacos", "", "http://user:password@host:port of Nacos, for the registry and the live settings (default the database)")
	flags.String("roles", "", "which of "+strings.Join(Services, ", ")+" this node runs (default all)")
	flags.String("registry", "", "a MySQL URL at which the nodes register (default --database, or else --database-ops)")
	flags.String("internal-listen", "", "the address on which other nodes call this one (default a free port on the host of --listen)")
	flags.String("advertise", "", "the IP address at which they reach it (default that of --internal-listen, or else the machine's)")
	flags.String("drain", "0s", "how long to go on answering after /readyz has turned to 503 at a stop, for a load balancer")
	flags.String("metrics-listen", "", "the address on which Prometheus reads /metrics (default none)")
	flags.String("otlp", "", "http://host:4318 of a collector that takes traces over OTLP (default that of the OTEL_EXPORTER_OTLP_* variables, or none)")
}

// LoadConfig reads flags, then HONGYAN_* variables, then the --config file: the first to set a value wins.
func LoadConfig(flags *pflag.FlagSet) (Config, error) {
	if err := refuseMistypedVariables(); err != nil {
		return Config{}, err
	}
	values := koanf.New(".")
	if path := cmp.Or(flags.Lookup("config").Value.String(), os.Getenv(variablePrefix+"CONFIG")); path != "" {
		if err := loadFile(values, path); err != nil {
			return Config{}, fmt.Errorf("read %s: %w", path, err)
		}
	}
	variables := env.Provider(".", env.Opt{Prefix: variablePrefix, TransformFunc: func(name, value string) (string, any) {
		if value == "" {
			return "", nil
		}
		return flagName(strings.TrimPrefix(name, variablePrefix)), value
	}})
	if err := values.Load(variables, nil); err != nil {
		return Config{}, err
	}
	if err := values.Load(posflag.Provider(flags, ".", values), nil); err != nil {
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
	if config.Roles, err = parseRoles(values.String("roles")); err != nil {
		return Config{}, err
	}
	if config.Drain, err = time.ParseDuration(values.String("drain")); err != nil || config.Drain < 0 {
		return Config{}, fmt.Errorf("drain: %q is not a duration such as 5s", values.String("drain"))
	}
	for _, schema := range Schemas {
		config.Databases[schema.Service] = values.String("database-" + schema.Service)
	}
	if config.TrustedProxies, err = parseNetworks(values, "trusted-proxies"); err != nil {
		return Config{}, err
	}
	if config.AllowedNetworks, err = parseNetworks(values, "allowed-networks"); err != nil {
		return Config{}, err
	}
	if proxy := values.String("outbound-proxy"); proxy != "" {
		if config.OutboundProxy, err = egress.ParseProxy(proxy); err != nil {
			return Config{}, fmt.Errorf("outbound-proxy: %w", err)
		}
	}
	if _, err := netip.ParseAddr(config.Advertise); config.Advertise != "" && err != nil {
		return Config{}, fmt.Errorf("advertise: %q is not an IP address; the port is that of internal-listen", config.Advertise)
	}
	if config.Data == "" || config.Listen == "" { // An empty address would mean every interface.
		return Config{}, errors.New("data and listen cannot be empty")
	}
	if base, err := url.Parse(config.PublicURL); config.PublicURL != "" && (err != nil || base.Host == "" ||
		base.Scheme != "http" && base.Scheme != "https") {
		return Config{}, fmt.Errorf("public-url: %q is not an http or https URL", config.PublicURL)
	}
	return config, nil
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
			return fmt.Errorf("%s must be text; put it in quotes", key)
		}
		if err := values.Set(flagName(key), value); err != nil {
			return err
		}
	}
	return nil
}

func flagName(key string) string { return strings.ReplaceAll(strings.ToLower(key), "_", "-") }

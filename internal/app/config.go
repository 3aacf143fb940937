package app

import (
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/egress"
)

const variablePrefix = "HONGYAN_"

// DefaultListen is the address that a node serves on unless --listen gives another.
const DefaultListen = "127.0.0.1:8686"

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
	// MySQLConnections is the most connections that the node keeps to each MySQL server, or 0 for the default.
	MySQLConnections int
	// Each of these URLs replaces one embedded part.
	Redis, AMQP, Search, S3, Nacos string

	// Roles is the services that the node runs. With none it runs all.
	Roles []string
	// Registry is the MySQL URL at which nodes register, if that is not Database.
	Registry string
	// InternalListen and Advertise are the address that this node listens on for other nodes, and the IP address
	// at which they reach it.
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
	flags.String("listen", DefaultListen, "the address to serve on")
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
	flags.String("mysql-connections", strconv.Itoa(db.DefaultConnections), "the most connections that this node keeps to each MySQL server, for all its services")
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

package redis

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/hongyan-sms/hongyan/internal/infra/address"
)

const (
	defaultTimeout = "250ms"
	// A call may be made inside a transaction, which MySQL ends after 10 idle seconds.
	maxTimeout = 2 * time.Second
	// A dial has longer, so that it gets past a Sentinel that hangs.
	readTimeout, dialTimeout = maxTimeout, 3 * maxTimeout
	// Each call's own deadline is what ends a write.
	writeTimeout = time.Minute
)

// The library would write its own lines, unformatted, into the log.
var disableLibraryLog = sync.OnceFunc(logging.Disable)

type config struct {
	servers []*server
	prefix  string
	timeout time.Duration
}

type server struct {
	client  *goredis.Client
	address string
}

// parse reads redis://user:password@host:port,host:port/database?prefix=hongyan&timeout=250ms. With master=NAME the hosts
// are Sentinels, whose own password is sentinel_password. No error quotes the URL.
func parse(raw string) (config, error) {
	urls, err := address.Split(raw, "redis", "rediss")
	if err != nil {
		return config{}, err
	}
	first := urls[0]
	query, err := address.Options(first, "prefix", "timeout", "master", "sentinel_password")
	if err != nil {
		return config{}, err
	}
	c := config{prefix: cmp.Or(query.Get("prefix"), "hongyan") + ":"}
	c.timeout, err = time.ParseDuration(cmp.Or(query.Get("timeout"), defaultTimeout))
	if err != nil || c.timeout <= 0 || c.timeout > maxTimeout {
		return config{}, fmt.Errorf("timeout must be a duration such as %s, and at most %s", defaultTimeout, maxTimeout)
	}
	database, err := strconv.ParseUint(cmp.Or(strings.TrimPrefix(first.Path, "/"), "0"), 10, 16)
	if err != nil {
		return config{}, errors.New("the URL's path must be the number of a database")
	}
	disableLibraryLog()
	// Nothing is tried twice: a take could be counted twice, and the caller does better without Redis than waiting.
	options := goredis.UniversalOptions{
		Username: first.User.Username(), DB: int(database), MasterName: query.Get("master"), SentinelPassword: query.Get("sentinel_password"),
		MaxRetries: -1, DialerRetries: 1, ContextTimeoutEnabled: true, DialTimeout: dialTimeout, ReadTimeout: readTimeout, WriteTimeout: writeTimeout,
		Protocol: 2, DisableIdentity: true, MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	}
	options.Password, _ = first.User.Password()
	options.TLSConfig, err = address.TLS(query, first.Scheme == "rediss")
	if err != nil {
		return config{}, err
	}
	if options.MasterName == "" && options.SentinelPassword != "" {
		return config{}, errors.New("the URL's option sentinel_password needs master too")
	}
	if options.MasterName != "" {
		for _, sentinel := range urls {
			options.Addrs = append(options.Addrs, net.JoinHostPort(sentinel.Hostname(), cmp.Or(sentinel.Port(), "26379")))
		}
		c.servers = []*server{{goredis.NewFailoverClient(options.Failover()), "the master " + options.MasterName}}
		return c, nil
	}
	for _, one := range urls {
		options.Addrs = []string{net.JoinHostPort(one.Hostname(), cmp.Or(one.Port(), "6379"))}
		c.servers = append(c.servers, &server{goredis.NewClient(options.Simple()), options.Addrs[0]})
	}
	return c, nil
}

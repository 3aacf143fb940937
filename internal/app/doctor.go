package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/delivery"
)

// Verdict is how a check came out.
type Verdict string

// The verdicts. Only a Fault keeps the node from working as promised.
const (
	Sound   Verdict = "ok"
	Warning Verdict = "warning"
	Fault   Verdict = "FAULT"
)

// Finding is the result of one check. It holds no secret.
type Finding struct {
	Verdict     Verdict
	Check, Text string
	// Advice says what to do about a Warning or a Fault.
	Advice string
}

// A server that takes the connection and then says nothing must not keep the later checks from running.
const checkTimeout = 10 * time.Second

// Doctor checks all that a node with its Config depends on. It creates, migrates and changes nothing, so it works
// beside a running server, and on a node that cannot start.
type Doctor struct {
	Config Config
	// Clock is this machine's.
	Clock func() time.Time
	// Report is given each finding as it is made.
	Report func(Finding)
}

// Examine runs every check, whatever the earlier ones found.
func (d Doctor) Examine(ctx context.Context) {
	d.checkSettings()
	d.checkRoles()
	secret := d.checkSecretKey()
	unfit, readable := d.checkMySQL(ctx), map[string]bool{}
	for _, place := range d.Config.Locations() {
		if unfit[place.URL] {
			continue
		}
		if readable[place.Service] = d.checkDatabase(ctx, place); readable[place.Service] && place.Service == delivery.Schema.Service {
			d.checkLedger(ctx, place, secret)
		}
	}
	if readable["schedule"] && readable["ops"] {
		d.checkBackups(ctx)
	}
	d.checkParts(ctx)
	d.checkTraces(ctx)
	d.checkOutboundProxy(ctx)
}

func (d Doctor) pass(check, text string) { d.Report(Finding{Sound, check, text, ""}) }

func (d Doctor) warn(check, text, advice string) { d.Report(Finding{Warning, check, text, advice}) }

func (d Doctor) fail(check, text, advice string) { d.Report(Finding{Fault, check, text, advice}) }

func (d Doctor) checkSettings() {
	c := d.Config
	if err := checkAddresses(map[string]string{"listen": c.Listen, "internal-listen": c.InternalListen, "metrics-listen": c.MetricsListen}); err != nil {
		d.fail("configuration", err.Error(), "Write it as host:port, such as 127.0.0.1:8686.")
	} else {
		d.pass("configuration", "runs "+strings.Join(c.HostedServices(), ", "))
	}
	for _, name := range IgnoredVariables() {
		d.warn("configuration", name+" is not a setting, and is ignored", "If it is meant for Hongyan, `hongyan serve --help` has the names.")
	}
	if host, _, _ := net.SplitHostPort(c.Listen); c.PublicURL == "" && (host == "" || net.ParseIP(host).IsUnspecified()) {
		d.warn("public-url", "links and callback URLs would lead to http://"+c.Listen,
			"Set --public-url to the address at which users and providers reach the platform.")
	}
	if strings.HasPrefix(c.PublicURL, "https://") && len(c.TrustedProxies) == 0 {
		d.warn("trusted-proxies", "behind the proxy that serves HTTPS, all users would share one address's throttles",
			"Set --trusted-proxies to the proxy's address, such as 127.0.0.1/32.")
	}
}

func (d Doctor) checkRoles() {
	c := d.Config
	if c.HostsAll() {
		return
	}
	if cmp.Or(c.Nacos, c.registryURL()) == "" && !c.usesSQLite() {
		d.fail("roles", ErrNoRegistry.Error(), "Give every node the same registry.")
	}
	if c.Search != "" && c.AMQP == "" {
		d.fail("roles", ErrSearchWithoutQueue.Error(), "Give every node --amqp, or none --search.")
	}
}

func checkAddresses(byFlag map[string]string) (failures error) {
	for _, flag := range slices.Sorted(maps.Keys(byFlag)) {
		_, port, err := net.SplitHostPort(byFlag[flag])
		if err == nil {
			_, err = net.LookupPort("tcp", port)
		}
		if err != nil && byFlag[flag] != "" {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", flag, err))
		}
	}
	return failures
}

// checkSecretKey returns nil if there is none to try on the data.
func (d Doctor) checkSecretKey() []byte {
	read := d.Config.loadOrCreateKey
	if d.Config.SecretKey == "" && !slices.ContainsFunc(Schemas, func(s db.Schema) bool { return d.Config.Source(s.Service).URL != "" }) {
		read = func() ([]byte, error) { // Unlike a start, it must not make one.
			text, err := os.ReadFile(d.Config.KeyFile())
			if err != nil {
				return nil, err
			}
			return ParseKey(d.Config.KeyFile(), string(text))
		}
	}
	secret, err := read()
	if err != nil {
		d.fail("secret-key", err.Error(), adviceOnKey)
	}
	return secret
}

const adviceOnKey = "Give the key that the data was stored with, as --secret-key or as secret.key in the data folder. " +
	"It is the same on every node, and a new one cannot replace it."

package admin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/service/delivery"
)

// Status is how a check came out.
type Status string

// The statuses. Only a Fault keeps the node from working as promised.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Fault   Status = "FAULT"
)

// Finding is the result of one check. It holds no secret.
type Finding struct {
	Status      Status
	Check, Text string
	// Advice says what to do about a Warning or a Fault.
	Advice string
}

// Doctor checks all that a node with its configuration depends on. It creates, migrates and changes nothing, so it works
// beside a running server, and on a node that cannot start.
type Doctor struct {
	Config app.Config
	// Clock is this machine's clock, which is compared with the databases'.
	Clock func() time.Time
	// Report is given each finding as it is made.
	Report func(Finding)
}

// Run runs every check, whatever the earlier ones found.
func (d Doctor) Run(ctx context.Context) {
	d.checkSettings()
	d.checkRoles()
	secret := d.checkSecretKey()
	unfit := d.checkMySQL(ctx)
	readable := map[string]bool{}
	for _, location := range d.Config.Locations() {
		if unfit[location.URL] {
			continue
		}
		readable[location.Service] = d.checkDatabase(ctx, location)
		if readable[location.Service] && location.Service == delivery.Schema.Service {
			d.checkLedger(ctx, location, secret)
		}
	}
	if readable["schedule"] && readable["ops"] {
		d.checkBackups(ctx)
	}
	d.checkBackends(ctx)
	d.checkTraces(ctx)
	d.checkOutboundProxy(ctx)
}

func (d Doctor) pass(check, text string) { d.Report(Finding{OK, check, text, ""}) }

func (d Doctor) warn(check, text, advice string) { d.Report(Finding{Warning, check, text, advice}) }

func (d Doctor) fail(check, text, advice string) { d.Report(Finding{Fault, check, text, advice}) }

func (d Doctor) checkSettings() {
	c := d.Config
	if err := checkAddresses(map[string]string{"listen": c.Listen, "internal-listen": c.InternalListen, "metrics-listen": c.MetricsListen}); err != nil {
		d.fail("configuration", err.Error(), "Write it as host:port, such as 127.0.0.1:8686.")
	} else {
		d.pass("configuration", "runs "+strings.Join(c.HostedServices(), ", "))
	}
	for _, name := range app.IgnoredVariables() {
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
	if d.Config.LacksRegistry() {
		d.fail("roles", app.ErrNoRegistry.Error(), "Give every node the same registry.")
	}
	if d.Config.LacksSearchQueue() {
		d.fail("roles", app.ErrSearchWithoutQueue.Error(), "Give every node --amqp, or none --search.")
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

// checkSecretKey returns the key, or nil if there is none to try on the data.
func (d Doctor) checkSecretKey() []byte {
	secret, err := d.Config.LoadKey()
	if err != nil {
		d.fail("secret-key", err.Error(), adviceOnKey)
	}
	return secret
}

const adviceOnKey = "Give the key that the data was stored with, as --secret-key or as secret.key in the data folder. " +
	"It is the same on every node, and a new one cannot replace it."

// Package apptest runs a real node inside a test, and talks to any node as a merchant's program would.
package apptest

import (
	"bytes"
	"context"
	"errors"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"golang.org/x/sync/errgroup"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/service/customer/merchant"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

const anyLoopbackPort = "127.0.0.1:0"

// Node is a serving node on the test's own databases.
type Node struct {
	*app.Node
	URL    string
	Config app.Config

	t         testing.TB
	log       logBuffer
	stop      func()
	tolerated []string
	apart     bool
	clock     *Clock
}

// Config returns a configuration with migrated databases of the test's own, on which channels may reach loopback.
// It uses whichever servers `make test-cluster` has started.
func Config(t testing.TB) app.Config { return configOn(dbtest.Migrated(t, app.Schemas...)) }

// EmptyConfig is like Config, but its databases have no tables, for a first start or a restore.
func EmptyConfig(t testing.TB) app.Config { return configOn(dbtest.Empty(t)) }

func configOn(source db.Source) app.Config {
	return app.Config{
		Data: source.Dir, Database: source.URL, Listen: anyLoopbackPort, AllowPrivateTargets: true,
		SecretKey: strings.Repeat("ab", 32),
		Redis:     servertest.Offered(servertest.Redis), AMQP: servertest.Offered(servertest.RabbitMQ),
		Search: servertest.Offered(servertest.OpenSearch), S3: servertest.Offered(servertest.MinIO),
	}
}

// Start serves a node until the test ends. The test fails if the node logs an error. With HONGYAN_TEST_APART each
// service has a node of its own, and requests go to one that must forward most of them.
func Start(t testing.TB) *Node {
	return serve(&Node{Config: Config(t), t: t, apart: os.Getenv("HONGYAN_TEST_APART") != ""})
}

// StartWith is like Start, but takes a configuration and always runs every service on one node.
func StartWith(t testing.TB, config app.Config) *Node { return serve(&Node{Config: config, t: t}) }

func serve(n *Node) *Node {
	t := n.t
	if n.Config.Clock == nil {
		n.clock = new(Clock)
		n.Config.Clock = n.clock.Now
	}
	if n.Config.Listen == anyLoopbackPort { // Reserve the port, so that it is still free at a restart.
		n.Config.Listen = servertest.ReserveAddress(t)
	}
	n.start()
	t.Cleanup(func() {
		n.stop()
		for line := range strings.Lines(n.Logged()) {
			if !slices.ContainsFunc(n.tolerated, func(text string) bool { return strings.Contains(line, text) }) {
				require.NotContains(t, line, `"level":"ERROR"`)
			}
		}
	})
	return n
}

func (n *Node) start() {
	listener := n.listen(n.Config.Listen)
	n.URL = "http://" + n.Config.Listen
	ctx, cancel := context.WithCancel(context.Background())
	var serving errgroup.Group
	n.stop = sync.OnceFunc(func() {
		httpClient.CloseIdleConnections()
		cancel()
		require.NoError(n.t, serving.Wait())
	})
	run := func(config app.Config, listener net.Listener) *app.Node {
		node, err := app.Open(ctx, config, &n.log)
		require.NoError(n.t, err)
		started := make(chan struct{})
		markStarted := sync.OnceFunc(func() { close(started) })
		serving.Go(func() error {
			defer markStarted()
			return errors.Join(node.Serve(ctx, watchedListener{listener, markStarted}), node.Close())
		})
		<-started // Otherwise a first request with a time limit would spend it on the node's start.
		return node
	}
	if !n.apart {
		n.Node = run(n.Config, listener)
		return
	}
	only := func(role string, listener net.Listener) *app.Node {
		config := n.Config
		config.Roles = []string{role}
		return run(config, listener)
	}
	ops := only("ops", n.listen(anyLoopbackPort))
	n.Node = &app.Node{
		Ops: ops.Ops, Alerts: ops.Alerts, Assets: ops.Assets, DeadWork: ops.DeadWork, Exports: ops.Exports, Queue: ops.Queue, Log: ops.Log,
		Customer: only("customer", n.listen(anyLoopbackPort)).Customer, Campaign: only("campaign", n.listen(anyLoopbackPort)).Campaign,
		Delivery: only("delivery", n.listen(anyLoopbackPort)).Delivery, Receivable: only("receivable", n.listen(anyLoopbackPort)).Receivable,
		Schedule: only("schedule", listener).Schedule,
	}
}

func (n *Node) listen(address string) net.Listener {
	listener, err := net.Listen("tcp", address)
	require.NoError(n.t, err)
	return listener
}

// watchedListener reports when its server is ready to take a connection.
type watchedListener struct {
	net.Listener
	accepting func()
}

func (l watchedListener) Accept() (net.Conn, error) {
	l.accepting()
	return l.Listener.Accept()
}

// Advance moves the node's clock forward. It works only if the configuration had no Clock of its own.
func (n *Node) Advance(by time.Duration) { n.clock.Advance(by) }

// AwaitAlert runs alerting rounds, without waiting for their timer, until the list of alerts at a path contains a text.
func (n *Node) AwaitAlert(reader *Shop, path, text string) {
	n.t.Helper()
	Until(n.t, "an alert contains "+text, func() bool {
		require.NoError(n.t, n.Alerts.Round(n.t.Context()))
		return strings.Contains(string(reader.Try("GET "+path, nil).Raw), text)
	})
}

// Tolerate lets the node log errors that contain one of the texts, without failing the test.
func (n *Node) Tolerate(texts ...string) { n.tolerated = texts }

// Stop stops the node cleanly.
func (n *Node) Stop() { n.stop() }

// Restart stops the node cleanly, and serves the same data at the same address.
func (n *Node) Restart() {
	n.stop()
	n.start()
}

// Shop adds a merchant in Shanghai.
func (n *Node) Shop() *Shop {
	made, key, err := n.Customer.Merchants.Add(context.Background(),
		merchant.Application{Name: "shop", Timezone: "Asia/Shanghai", Region: "CN", Currency: "CNY"})
	require.NoError(n.t, err)
	return &Shop{T: n.t, URL: n.URL, ID: made.ID, Key: key}
}

// Logged returns the node's log so far.
func (n *Node) Logged() string {
	n.log.Lock()
	defer n.log.Unlock()
	return n.log.text.String()
}

type logBuffer struct {
	sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(line []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.text.Write(line)
}

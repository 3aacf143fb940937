package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/registry"
	"github.com/hongyan-sms/hongyan/internal/infra/rpc"
)

// serviceWaitTimeout is how long a request or a call waits for a service that no node offers. A restart fits within it.
const serviceWaitTimeout = 5 * time.Second

// ErrNoRegistry refuses a node that has only some roles, and no way to find the other nodes.
var ErrNoRegistry = errors.New("a node with only some roles must find the others; give --registry, a MySQL URL that all nodes share, or --nacos")

func (c Config) registryURL() string { return cmp.Or(c.Registry, c.Database, c.Databases["ops"]) }

// LacksRegistry reports whether a start would fail with ErrNoRegistry. Nodes on SQLite can register in their data folder.
func (c Config) LacksRegistry() bool {
	return c.Nacos == "" && c.registryURL() == "" && !c.HostsAll() && !c.usesSQLite()
}

// openRegistry returns nil for a node that has all its data to itself.
func (n *Node) openRegistry(ctx context.Context) (registry.Registry, error) {
	source := db.Source{Dir: n.config.Data, URL: n.config.registryURL()}
	switch {
	case n.config.Nacos != "":
		return n.openNacos(ctx)
	case source.URL == "" && n.config.HostsAll():
		return nil, nil
	case n.config.LacksRegistry():
		return nil, ErrNoRegistry
	}
	database, err := n.openDatabase(ctx, source, registry.Schema)
	if err != nil {
		return nil, err
	}
	n.registryDB = database
	return registry.InDatabase(database), nil
}

func (n *Node) registryKind() string {
	switch {
	case n.nacos != nil:
		return "nacos"
	case n.standalone:
		return "none"
	}
	return "database"
}

func (n *Node) openMesh(ctx context.Context) error {
	shared, err := n.openRegistry(ctx)
	if err != nil {
		return err
	}
	n.standalone = shared == nil
	if n.standalone {
		shared = new(registry.Alone)
	}
	n.members = registry.NewMembership(shared)
	n.mesh, err = rpc.New(rpc.Deps{Secret: n.secret, Hosts: n.config.Hosts, Members: n.members, Log: n.Log, WaitTimeout: serviceWaitTimeout})
	return err
}

// listenInternally opens the endpoint for other nodes, and returns the address at which they reach it.
func (c Config) listenInternally() (net.Listener, string, error) {
	publicHost, _, _ := net.SplitHostPort(c.Listen) // The node already listens there, so the address is valid.
	listener, err := net.Listen("tcp", cmp.Or(c.InternalListen, net.JoinHostPort(publicHost, "0")))
	if err != nil {
		return nil, "", fmt.Errorf("--internal-listen: %w", err)
	}
	bound := listener.Addr().(*net.TCPAddr)
	host := c.Advertise
	if host == "" {
		host, err = advertisedHost(bound.IP)
		if err != nil {
			return nil, "", errors.Join(err, listener.Close())
		}
	}
	return listener, net.JoinHostPort(host, strconv.Itoa(bound.Port)), nil
}

// advertisedHost returns the bound address or, if that stands for every interface, the machine's first address.
func advertisedHost(bound net.IP) (string, error) {
	if !bound.IsUnspecified() {
		return bound.String(), nil
	}
	addresses, err := net.InterfaceAddrs()
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && network.IP.IsGlobalUnicast() {
			return network.IP.String(), nil
		}
	}
	return "127.0.0.1", err
}

// describeSelf returns a function that gives the node's entry in the registry, for each heartbeat.
func (n *Node) describeSelf(address string) func() registry.Node {
	constant := registry.Node{Address: address, Host: hostname(), Roles: n.config.HostedServices(), Version: Version(), StartedAt: time.Now().UTC().Truncate(time.Second)}
	return func() registry.Node {
		self := constant
		self.BackEnds = *n.health.Load()
		self.Ready = !n.stopping.Load()
		for service := range n.databases {
			self.Ready = self.Ready && self.BackEnds["database-"+service]
		}
		return self
	}
}

// hostname ignores a failure, because the name is only a label for nodes, runs and alerts.
func hostname() string {
	name, _ := os.Hostname()
	return name
}

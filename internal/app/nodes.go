package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/infra/registry"
	"github.com/hongyan-sms/hongyan/internal/infra/rpc"
)

const (
	// How long a request or a call waits for a service that no node offers. A restart fits within it.
	serviceWaitTimeout = 5 * time.Second
	healthInterval     = 3 * time.Second
)

var ErrNoRegistry = errors.New("a node with only some roles must find the others; give --registry, a MySQL URL that all nodes share, or --nacos")

// openRegistry returns nil for a node that has all its data to itself.
func (n *Node) openRegistry(ctx context.Context) (registry.Registry, error) {
	source := db.Source{Dir: n.config.Data, URL: n.config.registryURL()}
	switch {
	case n.config.Nacos != "":
		return n.openNacos(ctx)
	case source.URL == "" && n.config.HostsAll():
		return nil, nil
	case source.URL == "" && !n.config.usesSQLite():
		return nil, ErrNoRegistry
	}
	database, err := db.Open(ctx, source, registry.Schema)
	if err != nil {
		return nil, err
	}
	n.registryDB = database
	return registry.InDatabase(database), nil
}

func (n *Node) openMesh(ctx context.Context) error {
	shared, err := n.openRegistry(ctx)
	if err != nil {
		return err
	}
	if n.standalone = shared == nil; n.standalone {
		shared = new(registry.Alone)
	}
	n.members = registry.NewRoster(shared)
	n.mesh, err = rpc.New(rpc.Deps{Secret: n.secret, Hosts: n.config.Hosts, Roster: n.members, Log: n.Log, Patience: serviceWaitTimeout})
	return err
}

// listenInternally opens the endpoint for other nodes, and returns the address at which they reach it.
func (c Config) listenInternally() (net.Listener, string, error) {
	publicHost, _, _ := net.SplitHostPort(c.Listen) // It has been listened on.
	listener, err := net.Listen("tcp", cmp.Or(c.InternalListen, net.JoinHostPort(publicHost, "0")))
	if err != nil {
		return nil, "", fmt.Errorf("--internal-listen: %w", err)
	}
	bound := listener.Addr().(*net.TCPAddr)
	host := c.Advertise
	if host == "" {
		if host, err = advertisedHost(bound.IP); err != nil {
			return nil, "", errors.Join(err, listener.Close())
		}
	}
	return listener, net.JoinHostPort(host, strconv.Itoa(bound.Port)), nil
}

// advertisedHost turns "every interface" into the machine's first address.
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

// describeSelf returns what the node says of itself at each beat.
func (n *Node) describeSelf(address string) func() registry.Node {
	host, _ := os.Hostname() // It is only a label.
	constant := registry.Node{Address: address, Host: host, Roles: n.config.HostedServices(), Version: Version(), StartedAt: time.Now().UTC().Truncate(time.Second)}
	return func() registry.Node {
		self := constant
		self.BackEnds, self.Ready = *n.health.Load(), !n.stopping.Load()
		for service := range n.databases {
			self.Ready = self.Ready && self.BackEnds["database-"+service]
		}
		return self
	}
}

// watchHealth is apart from the beats, which a back end that hangs must not hold up.
func (n *Node) watchHealth(ctx context.Context) {
	loop.Run(ctx, n.Log, "health", healthInterval, nil, func(ctx context.Context) (bool, error) {
		if health := n.pingAll(ctx); ctx.Err() == nil {
			n.health.Store(&health)
		}
		return false, nil
	})
}

// pingAll says which back ends answer, by their flags' names.
func (n *Node) pingAll(ctx context.Context) map[string]bool {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	backEnds := maps.Clone(n.backends)
	for service, database := range n.databases {
		backEnds["database-"+service] = database
	}
	var (
		pinging sync.WaitGroup
		noting  sync.Mutex
	)
	health := map[string]bool{}
	for name, backEnd := range backEnds {
		pinging.Go(func() {
			err := backEnd.Ping(ctx)
			noting.Lock()
			defer noting.Unlock()
			health[name] = err == nil
		})
	}
	pinging.Wait()
	return health
}

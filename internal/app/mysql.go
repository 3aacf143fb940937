package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/registry"
)

// MySQLServer is a MySQL URL that the node uses, and the flag that gives it.
type MySQLServer struct{ Flag, URL string }

// Open connects to the server, for Probe.
func (s MySQLServer) Open(context.Context) (Backend, error) { return db.ConnectServer(s.URL) }

// ConnectionBudget returns the most connections that the node keeps to each MySQL server.
func (c Config) ConnectionBudget() int { return cmp.Or(c.MySQLConnections, db.DefaultConnections) }

// openDatabase opens a database within the node's budget of connections.
func (n *Node) openDatabase(ctx context.Context, source db.Source, schema db.Schema) (*db.DB, error) {
	source.Pools = n.pools
	return db.Open(ctx, source, schema)
}

// LiveNodes returns how many nodes are reporting to a registry at a MySQL URL, and 0 if the registry is elsewhere.
func (c Config) LiveNodes(ctx context.Context, url string) (nodes int, err error) {
	if c.Nacos != "" || url != c.registryURL() {
		return 0, nil
	}
	location := db.Location{Source: db.Source{URL: url}, Schema: registry.Schema}
	installed, err := location.Installed(ctx)
	if err != nil || !installed {
		return 0, err
	}
	err = location.Inspect(ctx, func(found db.Inspection) (err error) {
		nodes, err = registry.CountLive(ctx, found.DB)
		return err
	})
	return nodes, err
}

// MySQLServers returns each of the node's MySQL URLs once.
func (c Config) MySQLServers() []MySQLServer {
	var servers []MySQLServer
	add := func(flag, url string) {
		if url != "" && !slices.ContainsFunc(servers, func(s MySQLServer) bool { return s.URL == url }) {
			servers = append(servers, MySQLServer{flag, url})
		}
	}
	for _, location := range c.Locations() {
		if c.Databases[location.Service] != "" {
			add("database-"+location.Service, location.URL)
		} else {
			add("database", location.URL)
		}
	}
	if c.Nacos == "" { // Nacos replaces the registry's database.
		add("registry", c.registryURL())
	}
	return servers
}

// CheckMySQL refuses a server that cannot hold the data safely. Call it before anything is written. A backup skips it,
// since a backup may read from a replica.
func (c Config) CheckMySQL(ctx context.Context) (Warnings, error) {
	warnings := Warnings{}
	for _, server := range c.MySQLServers() {
		issues, err := Probe(ctx, server.Open)
		if err := warnings.add(server.Flag, issues, err); err != nil {
			return nil, err
		}
	}
	return warnings, nil
}

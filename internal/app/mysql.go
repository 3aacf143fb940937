package app

import (
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

// MySQLServer is a MySQL URL that the node uses, and the flag that gives it.
type MySQLServer struct{ Flag, URL string }

// Open connects to the server, for Probe.
func (s MySQLServer) Open(context.Context) (Backend, error) { return db.ConnectServer(s.URL) }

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

package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/diagnostic"
)

// diagnoser is a part whose server can answer, and still be unfit.
type diagnoser interface {
	Diagnose(context.Context) ([]diagnostic.Issue, error)
}

// diagnose is the check of a server that a start and the doctor both make. It takes what opening the part returned.
// The error is a failure whose cure is not known.
func diagnose(ctx context.Context, opened Backend, err error) (issues []diagnostic.Issue, _ error) {
	if err == nil {
		err = opened.Ping(ctx)
	}
	if server, can := opened.(diagnoser); can && err == nil {
		issues, err = server.Diagnose(ctx)
	}
	if found, known := diagnostic.FromError(err); known {
		return append(issues, found), nil
	}
	return issues, err
}

// Probe connects only to examine.
func Probe(ctx context.Context, open func(context.Context) (Backend, error)) ([]diagnostic.Issue, error) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	opened, err := open(ctx)
	if err == nil {
		defer opened.Close()
	}
	return diagnose(ctx, opened, err)
}

// MySQLServer is a URL that the node uses, and the flag that gives it.
type MySQLServer struct{ Flag, URL string }

func (s MySQLServer) Open(context.Context) (Backend, error) { return db.ConnectServer(s.URL) }

// MySQLServers names each URL once.
func (c Config) MySQLServers() (servers []MySQLServer) {
	add := func(flag, url string) {
		if url != "" && !slices.ContainsFunc(servers, func(s MySQLServer) bool { return s.URL == url }) {
			servers = append(servers, MySQLServer{flag, url})
		}
	}
	for _, place := range c.Locations() {
		if c.Databases[place.Service] != "" {
			add("database-"+place.Service, place.URL)
		} else {
			add("database", place.URL)
		}
	}
	if c.Nacos == "" { // It takes the registry's place.
		add("registry", c.registryURL())
	}
	return servers
}

func (c Config) registryURL() string { return cmp.Or(c.Registry, c.Database, c.Databases["ops"]) }

// Warnings is the issues that a start has let pass, by flag.
type Warnings map[string][]diagnostic.Issue

// add refuses what the doctor calls a fault, and keeps the rest.
func (w Warnings) add(flag string, issues []diagnostic.Issue, refusal error) error {
	for _, found := range issues {
		if found.Warning {
			w[flag] = append(w[flag], found)
		} else {
			refusal = errors.Join(refusal, found)
		}
	}
	if refusal != nil {
		return fmt.Errorf("--%s: %w", flag, refusal)
	}
	return nil
}

// CheckMySQL comes before anything is written. A backup does without, since it may read a replica.
func (c Config) CheckMySQL(ctx context.Context) (Warnings, error) {
	passed := Warnings{}
	for _, server := range c.MySQLServers() {
		issues, err := Probe(ctx, server.Open)
		if err := passed.add(server.Flag, issues, err); err != nil {
			return nil, err
		}
	}
	return passed, nil
}

// logWarnings is for a node that serves. A command that is run every minute would repeat them.
func (n *Node) logWarnings(ctx context.Context) {
	for _, flag := range slices.Sorted(maps.Keys(n.warnings)) {
		for _, found := range n.warnings[flag] {
			n.Log.WarnContext(ctx, "a server needs attention", "server", flag, "cause", found.Cause, "cure", found.Remedy)
		}
	}
}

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

// examined is a part whose server can answer, and still be unfit.
type examined interface {
	Diagnose(context.Context) ([]diagnostic.Issue, error)
}

// examine is the check of a server that a start and the doctor both make. It takes what opening the part returned.
// The error is a failure whose cure is not known.
func examine(ctx context.Context, opened part, err error) (issues []diagnostic.Issue, _ error) {
	if err == nil {
		err = opened.Ping(ctx)
	}
	if server, can := opened.(examined); can && err == nil {
		issues, err = server.Diagnose(ctx)
	}
	if found, known := diagnostic.FromError(err); known {
		return append(issues, found), nil
	}
	return issues, err
}

// visit connects only to examine.
func visit(ctx context.Context, open func(context.Context) (part, error)) ([]diagnostic.Issue, error) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	opened, err := open(ctx)
	if err == nil {
		defer opened.Close()
	}
	return examine(ctx, opened, err)
}

// mysqlServer is a URL that the node uses, and the flag that gives it.
type mysqlServer struct{ flag, url string }

func (s mysqlServer) open(context.Context) (part, error) { return db.ConnectServer(s.url) }

// mysqlServers names each URL once.
func (c Config) mysqlServers() (servers []mysqlServer) {
	add := func(flag, url string) {
		if url != "" && !slices.ContainsFunc(servers, func(s mysqlServer) bool { return s.url == url }) {
			servers = append(servers, mysqlServer{flag, url})
		}
	}
	for _, place := range c.places() {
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

// warnings is the issues that a start has let pass, by flag.
type warnings map[string][]diagnostic.Issue

// heed refuses what the doctor calls a fault, and keeps the rest.
func (w warnings) heed(flag string, issues []diagnostic.Issue, refusal error) error {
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

// examineMySQL comes before anything is written. A backup does without, since it may read a replica.
func (c Config) examineMySQL(ctx context.Context) (warnings, error) {
	passed := warnings{}
	for _, server := range c.mysqlServers() {
		issues, err := visit(ctx, server.open)
		if err := passed.heed(server.flag, issues, err); err != nil {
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

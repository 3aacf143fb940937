package admin

import (
	"context"
	"fmt"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

// spareConnections is left beside the nodes' budgets, for a backup, the other commands and an operator's own session.
const spareConnections = 15

const connectionsCheck = "mysql-connections"

// checkConnections compares the nodes' budgets with what a server allows. It takes every node's budget to be this one's.
func (d Doctor) checkConnections(ctx context.Context, server app.MySQLServer) {
	ctx, cancel := context.WithTimeout(ctx, app.ProbeTimeout)
	defer cancel()
	limit, variable, err := readMaxConnections(ctx, server.URL)
	if err != nil {
		d.warn(connectionsCheck, "read the limit of --"+server.Flag+": "+err.Error(), adviceOnMySQL)
		return
	}
	nodes, err := d.Config.LiveNodes(ctx, server.URL)
	if err != nil {
		d.warn(connectionsCheck, "count the nodes: "+err.Error(), adviceOnMySQL)
		return
	}
	d.Report(connectionsFinding(server.Flag, variable, limit, d.Config.ConnectionBudget(), max(nodes, 1)))
}

func readMaxConnections(ctx context.Context, url string) (limit int, variable string, err error) {
	server, err := db.ConnectServer(url)
	if err != nil {
		return 0, "", err
	}
	defer server.Close()
	return server.MaxConnections(ctx)
}

func connectionsFinding(flag, variable string, limit, budget, nodes int) Finding {
	needed := nodes*budget + spareConnections
	text := fmt.Sprintf("%s is %d at --%s, and %d may be needed: %d for each of %d node(s), and %d for backups and commands",
		variable, limit, flag, needed, budget, nodes, spareConnections)
	if needed <= limit {
		return Finding{OK, connectionsCheck, fmt.Sprintf("%s; %d node(s) fit", text, (limit-spareConnections)/budget), ""}
	}
	advice := fmt.Sprintf("Under load, requests would get 503. Set %s to at least %d", variable, needed)
	if fitting := (limit - spareConnections) / nodes; fitting >= db.MinConnections {
		advice += fmt.Sprintf(", or --mysql-connections to %d on every node", fitting)
	}
	return Finding{Warning, connectionsCheck, text, advice + "."}
}

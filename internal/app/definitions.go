package app

import (
	"context"
	"fmt"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/rpc"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service"
	"github.com/hongyan-sms/hongyan/internal/service/campaign"
	"github.com/hongyan-sms/hongyan/internal/service/customer"
	"github.com/hongyan-sms/hongyan/internal/service/delivery"
	"github.com/hongyan-sms/hongyan/internal/service/ops"
	"github.com/hongyan-sms/hongyan/internal/service/ops/alerting"
	"github.com/hongyan-sms/hongyan/internal/service/receivable"
	"github.com/hongyan-sms/hongyan/internal/service/schedule"
)

var (
	// Services names the services. Each is also a role that a node can be given.
	Services = xslices.Map(new(Node).definitions(), service.Definition.Name)
	// Schemas has every service's tables. Each service has a database of its own.
	Schemas = xslices.Map(new(Node).definitions(), func(d service.Definition) db.Schema { return d.Schema })
)

// definitions is the one list of services. Backups read the databases in this order, and erasures take their steps in
// it. A definition's functions are bound to the service as it is at this call: nil if it is not hosted or not made yet.
func (n *Node) definitions() []service.Definition {
	return []service.Definition{
		customer.Define(n.Customer),
		campaign.Define(n.Campaign),
		delivery.Define(n.Delivery),
		schedule.Define(n.Schedule),
		receivable.Define(n.Receivable),
		ops.Define(ops.Components{
			Alerts: n.Alerts, Assets: n.Assets, DeadWork: n.DeadWork, Backups: n.backups, Holds: n.Holds, Nodes: n.nodeList,
			NacosSettings: n.nacosConditions,
		}),
	}
}

func (n *Node) hostedDefinitions() []service.Definition {
	return slices.DeleteFunc(n.definitions(), func(d service.Definition) bool { return !n.config.Hosts(d.Name()) })
}

// declarations is what all services have declared, with each function linked so that it works from any node.
type declarations struct {
	jobKinds []job.Kind
	watches  map[string]alert.Watch
	erasure  service.ErasureSteps
}

// linkDeclarations must run on every node, since a node also answers the other nodes' calls to its own services.
func (n *Node) linkDeclarations() declarations {
	all := declarations{watches: map[string]alert.Watch{}}
	for i, d := range n.definitions() {
		// The services do not exist yet, so each function is looked up again when it is first called.
		live := func() service.Definition { return n.definitions()[i] }
		name := d.Name()

		for k, kind := range d.JobKinds {
			kind.Run = rpc.Link(n.mesh, name, "Jobs."+kind.Name+".Run", func() job.RunFunc { return live().JobKinds[k].Run })
			if kind.Check != nil {
				kind.Check = rpc.Link(n.mesh, name, "Jobs."+kind.Name+".Check", func() job.CheckFunc { return live().JobKinds[k].Check })
			}
			all.jobKinds = append(all.jobKinds, kind)
		}

		for watch := range d.Watches {
			all.watches[watch] = rpc.Link(n.mesh, name, "Watches."+watch, func() alert.Watch { return live().Watches[watch] })
		}

		if d.Erasure.Forget != nil {
			forget := rpc.Link(n.mesh, name, "Erasure.Forget", func() service.ForgetFunc { return live().Erasure.Forget })
			all.erasure.Forget = append(all.erasure.Forget, forget)
		}
		if d.Erasure.Purge != nil {
			purge := rpc.Link(n.mesh, name, "Erasure.Purge", func() service.PurgeFunc { return live().Erasure.Purge })
			all.erasure.Purge = append(all.erasure.Purge, purge)
		}
		if len(d.Erasure.CustomerTables) > 0 {
			scrub := rpc.Link(n.mesh, name, "Erasure.Scrub", func() func(context.Context) error { return n.databases[name].Scrub })
			all.erasure.Scrub = append(all.erasure.Scrub, scrub)
		}
	}
	return all
}

// ensureStandingJobs creates the jobs that every installation has from its first start.
func (n *Node) ensureStandingJobs(ctx context.Context) error {
	if n.Schedule == nil {
		return nil
	}
	specs := []job.Spec{n.backups.Spec()}
	for _, d := range n.definitions() {
		specs = append(specs, d.StandingJobs...)
		if n.config.Search != "" {
			specs = append(specs, d.SearchJobs...)
		}
	}
	for _, spec := range specs {
		if err := n.Schedule.Ensure(ctx, spec); err != nil {
			return fmt.Errorf("schedule %s: %w", spec.Kind, err)
		}
	}
	return nil
}

// loops returns all that runs in the background: the node's own loops, and those of the services that it hosts.
func (n *Node) loops() []func(context.Context) {
	loops := []func(context.Context){n.sweepFiles, n.watchHealth, func(ctx context.Context) { n.settings.Run(ctx, n.Log) }}
	if n.Alerts == nil { // The ops service reports its own node's conditions.
		reporter := alerting.NewReporter(n.nodeWatches(), n.calls.ops.ReportConditions)
		loops = append(loops, func(ctx context.Context) { reporter.Run(ctx, n.Log) })
	}
	if n.nacosCopier != nil {
		loops = append(loops, n.nacosCopier.Run)
	}
	for _, indexer := range n.indexers {
		loops = append(loops, indexer.Run)
	}
	for _, d := range n.hostedDefinitions() {
		loops = append(loops, d.Loops...)
	}
	return loops
}

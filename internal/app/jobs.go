package app

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/rpc"
	"github.com/hongyan-sms/hongyan/internal/service/schedule"
)

func (n *Node) scheduler(kinds []job.Kind) *schedule.Service {
	host, _ := os.Hostname() // It only labels runs.
	return schedule.New(schedule.Deps{
		DB: n.databases["schedule"], Log: n.Log, Node: fmt.Sprintf("%s:%d", host, os.Getpid()), Locks: n.locker(),
		Index: n.indexers["schedule"], Files: n.files, Kinds: kinds,
	})
}

func (n *Node) jobKinds() []job.Kind {
	return slices.Concat(
		n.runBy("campaign", n.campaignJobs()), n.runBy("receivable", n.receivableJobs()), n.upkeepJobs(),
		n.runBy("delivery", n.messageJobs()), n.runBy("customer", n.customerJobs()), n.runBy("delivery", n.searchJobs()))
}

// runBy has the scheduler call a service for the work of some kinds.
func (n *Node) runBy(service string, kinds []job.Kind) []job.Kind {
	for i, kind := range kinds {
		kinds[i].Run = linkOne(n, service, "Jobs."+kind.Name+".Run", kind.Run)
		if kind.Check != nil {
			kinds[i].Check = linkOne(n, service, "Jobs."+kind.Name+".Check", kind.Check)
		}
	}
	return kinds
}

func linkOne[F any](n *Node, service, name string, local F) F {
	return rpc.Link(n.mesh, service, name, func() F { return local })
}

// standingJobs is what every installation has from its first start.
func (n *Node) standingJobs() []job.Spec {
	return slices.Concat(n.standingReceivableJobs(), n.standingUpkeepJobs(), n.standingArchiveJobs(), n.standingSearchJobs())
}

func (n *Node) ensureStandingJobs(ctx context.Context) error {
	if !n.config.Hosts("schedule") {
		return nil
	}
	for _, spec := range n.standingJobs() {
		if err := n.Schedule.Ensure(ctx, spec); err != nil {
			return fmt.Errorf("schedule %s: %w", spec.Kind, err)
		}
	}
	return nil
}

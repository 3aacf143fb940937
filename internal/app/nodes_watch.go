package app

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/service/ops/nodes"
)

// nodeList is what this node knows of them all.
func (n *Node) nodeList() *nodes.Service {
	kind := "database"
	if n.nacos != nil {
		kind = "nacos"
	} else if n.standalone {
		kind = "none"
	}
	return &nodes.Service{Roster: n.members, Registry: kind, Services: Services}
}

// settingsConditions is asked without --nacos too, so that an alert from the days with it resolves.
func (n *Node) settingsConditions(ctx context.Context) ([]alert.Condition, error) {
	if n.copier == nil {
		return nil, nil
	}
	return n.copier.Conditions(ctx)
}

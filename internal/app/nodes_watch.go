package app

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/service/ops/nodes"
)

// nodes is what this node knows of them all.
func (n *Node) nodes() *nodes.Service {
	kind := "database"
	if n.nacos != nil {
		kind = "nacos"
	} else if n.alone {
		kind = "none"
	}
	return &nodes.Service{Roster: n.roster, Registry: kind, Services: Services}
}

// settingsConditions is asked without --nacos too, so that an alert from the days with it resolves.
func (n *Node) settingsConditions(ctx context.Context) ([]alert.Condition, error) {
	if n.copier == nil {
		return nil, nil
	}
	return n.copier.Conditions(ctx)
}

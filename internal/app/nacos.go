package app

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/infra/nacos"
	"github.com/hongyan-sms/hongyan/internal/infra/registry"
	"github.com/hongyan-sms/hongyan/internal/service/ops/managed"
)

const nacosFlag = "nacos"

func (n *Node) openNacos(ctx context.Context) (registry.Registry, error) {
	client, err := openBackend(ctx, n, nacosFlag, func() (*nacos.Client, error) { return nacos.Open(n.config.Nacos, time.Now) })
	if err != nil {
		return nil, err
	}
	n.nacos = client
	return client.Registry(), nil
}

// newNacosCopier returns what copies the live settings from Nacos to the ops service, or nil without --nacos.
func (n *Node) newNacosCopier() *managed.Copier {
	if n.nacos == nil {
		return nil
	}
	return managed.New(managed.Deps{
		Ops: n.Ops, Log: n.Log, Namespace: n.nacos.Namespace, Group: n.nacos.Group, DataID: n.nacos.DataID,
		Read: n.nacos.Config, SetSecrets: n.calls.delivery.SetSecrets,
	})
}

func (n *Node) nacosConditions(ctx context.Context) ([]alert.Condition, error) {
	if n.nacosCopier == nil {
		return nil, nil
	}
	return n.nacosCopier.Conditions(ctx)
}

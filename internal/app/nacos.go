package app

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/nacos"
	"github.com/hongyan-sms/hongyan/internal/infra/registry"
	"github.com/hongyan-sms/hongyan/internal/service/ops/managed"
)

const nacosFlag = "nacos"

func (n *Node) openNacos(ctx context.Context) (_ registry.Registry, err error) {
	if n.nacos, err = openBackend(ctx, n, nacosFlag, func() (*nacos.Client, error) { return nacos.Open(n.config.Nacos, time.Now) }); err != nil {
		return nil, err
	}
	return n.nacos.Registry(), nil
}

// nacosCopier returns nil but on a node that runs ops with --nacos.
func (n *Node) nacosCopier() *managed.Copier {
	if n.nacos == nil || !n.config.Hosts("ops") {
		return nil
	}
	return managed.New(managed.Deps{
		Ops: n.Ops, Log: n.Log, Namespace: n.nacos.Namespace, Group: n.nacos.Group, DataID: n.nacos.DataID,
		Read: n.nacos.Config, SetSecrets: n.calls.delivery.SetSecrets,
	})
}

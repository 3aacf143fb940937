package app

import (
	"context"
	"log/slog"

	"github.com/hongyan-sms/hongyan/internal/service/ops"
)

// liveSettings is the ops service, or a follower of it on a node that does not run it.
type liveSettings interface {
	slog.Leveler
	Settings() ops.Settings
	Run(context.Context, *slog.Logger)
}

func (n *Node) openSettings(ctx context.Context) (err error) {
	if !n.config.Hosts("ops") {
		n.settings = ops.Follow(func(ctx context.Context) (ops.Values, error) { return n.calls.ops.Values(ctx) })
		return nil
	}
	if n.Ops, err = ops.Open(ctx, n.databases["ops"], n.secret); err != nil {
		return err
	}
	if n.settings = n.Ops; n.keys != nil {
		n.keys.RotateWith(n.Ops.Keys())
	}
	return nil
}

// confirmedSettings is for work that deletes, which must not go by the defaults of a node that has yet to hear from ops.
func (n *Node) confirmedSettings(ctx context.Context) (ops.Settings, error) {
	values, err := n.calls.ops.Values(ctx)
	return values.Settings(), err
}

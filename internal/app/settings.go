package app

import (
	"context"
	"log/slog"

	"github.com/hongyan-sms/hongyan/internal/service/ops"
)

// liveSettings is the ops service or, on a node that does not host it, a follower that polls it.
type liveSettings interface {
	slog.Leveler
	Settings() ops.Settings
	Run(context.Context, *slog.Logger)
}

func (n *Node) openSettings(ctx context.Context) error {
	if !n.config.Hosts("ops") {
		// The calls are linked later, so the function must look this one up each time.
		n.settings = ops.Follow(func(ctx context.Context) (ops.Values, error) { return n.calls.ops.Settings(ctx) })
		return nil
	}
	service, err := ops.Open(ctx, n.databases["ops"], n.secret)
	if err != nil {
		return err
	}
	n.Ops = service
	n.settings = service
	if n.keys != nil {
		n.keys.RotateWith(service.Keys())
	}
	return nil
}

// fetchSettings asks the ops service itself. Work that deletes data must use it, because n.settings has only the defaults
// until the node first reaches that service.
func (n *Node) fetchSettings(ctx context.Context) (ops.Settings, error) {
	values, err := n.calls.ops.Settings(ctx)
	return values.Settings(), err
}

package app

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/loop"
)

const healthInterval = 3 * time.Second

// watchHealth pings the back ends until ctx ends. It is separate from the node's heartbeat, which a back end that hangs
// must not delay.
func (n *Node) watchHealth(ctx context.Context) {
	loop.Run(ctx, n.Log, "health", healthInterval, nil, func(ctx context.Context) (bool, error) {
		health := n.pingAll(ctx)
		if ctx.Err() == nil {
			n.health.Store(&health)
		}
		return false, nil
	})
}

// pingAll reports whether each back end answers, by the name of its flag.
func (n *Node) pingAll(ctx context.Context) map[string]bool {
	ctx, cancel := context.WithTimeout(ctx, PingTimeout)
	defer cancel()
	backends := maps.Clone(n.backends)
	for service, database := range n.databases {
		backends["database-"+service] = database
	}
	var (
		pinging sync.WaitGroup
		mu      sync.Mutex
	)
	health := map[string]bool{}
	for name, backend := range backends {
		pinging.Go(func() {
			err := backend.Ping(ctx)
			mu.Lock()
			defer mu.Unlock()
			health[name] = err == nil
		})
	}
	pinging.Wait()
	return health
}

// ready answers /readyz. Only the databases count, since a node can work without its other back ends.
func (n *Node) ready(ctx context.Context) (err error) {
	for _, database := range n.databases {
		err = errors.Join(err, database.Ping(ctx))
	}
	return err
}

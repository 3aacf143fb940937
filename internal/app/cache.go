package app

import (
	"context"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/cache"
	"github.com/hongyan-sms/hongyan/internal/infra/keyring"
	"github.com/hongyan-sms/hongyan/internal/infra/limit"
	"github.com/hongyan-sms/hongyan/internal/infra/lock"
	"github.com/hongyan-sms/hongyan/internal/infra/redis"
)

// openCaches connects to Redis if it is configured. The rate limits and the locks then use it too. Each service gets a
// cache of its own, because its epoch is in its own database.
func (n *Node) openCaches(ctx context.Context) error {
	keys, err := keyring.Derive(n.secret)
	if err != nil {
		return err
	}
	deps := cache.Deps{Keys: keys, Log: n.Log, Release: Version(), Lifetimes: func() cache.Lifetimes { return n.settings.Settings().Cache }}
	if n.config.Redis != "" {
		n.redis, err = openBackend(ctx, n, "redis", func() (*redis.Client, error) { return redis.Open(ctx, n.config.Redis, n.Log) })
		if err != nil {
			return err
		}
		deps.Shared = n.redis
	}
	n.caches = map[string]*cache.Cache{}
	for _, d := range n.hostedDefinitions() {
		if d.Cached {
			name := d.Name()
			deps.Epoch = n.epochs[name]
			n.caches[name] = cache.New(deps)
			n.databases[name].OnChange(n.caches[name].Changed)
		}
	}
	return nil
}

// limiter counts in Redis if there is one, and otherwise in the process, where it remembers at most maxWindows of each
// length. While Redis is down, each limit is divided among the nodes that have any of the roles.
func (n *Node) limiter(clock func() time.Time, maxWindows int, roles ...string) limit.Limiter {
	own := limit.NewMemory(clock, maxWindows)
	if n.redis == nil {
		return own
	}
	return limit.Shared{All: n.redis.Limiter(clock), Own: own, Nodes: func() (sharing int) {
		for _, node := range n.members.Nodes() {
			if slices.ContainsFunc(roles, node.Serves) {
				sharing++
			}
		}
		return max(1, sharing)
	}}
}

func (n *Node) locker() lock.Locker {
	if n.redis == nil {
		return new(lock.Memory)
	}
	return n.redis.Locker()
}

package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/cache"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/keyring"
	"github.com/hongyan-sms/hongyan/internal/infra/limit"
	"github.com/hongyan-sms/hongyan/internal/infra/lock"
	"github.com/hongyan-sms/hongyan/internal/infra/redis"
)

// Each of these has a cache of its own, since its era is in its own database.
var cachedServices = []string{"customer", "campaign", "delivery"}

// openCache connects to Redis, if there is one, which the limits and locks then use too.
func (n *Node) openCache(ctx context.Context) error {
	keys, err := keyring.Derive(n.secret)
	if err != nil {
		return err
	}
	deps := cache.Deps{Keys: keys, Log: n.Log, Release: Version(), Lifetimes: func() cache.Lifetimes { return n.settings.Settings().Cache }}
	if n.config.Redis != "" {
		if n.redis, err = openBackend(ctx, n, "redis", func() (*redis.Client, error) { return redis.Open(ctx, n.config.Redis, n.Log) }); err != nil {
			return err
		}
		deps.Shared = n.redis
	}
	n.caches = map[string]*cache.Cache{}
	for _, service := range cachedServices {
		if !n.config.Hosts(service) {
			continue
		}
		if deps.Era, err = db.Era(ctx, n.databases[service], service); err != nil {
			return err
		}
		n.caches[service] = cache.New(deps)
		n.databases[service].OnChange(n.caches[service].Changed)
	}
	return nil
}

// beginEras keeps the nodes that start later from using anything that was cached before.
func (n *Node) beginEras(ctx context.Context) (err error) {
	for _, service := range cachedServices {
		err = errors.Join(err, db.BeginEra(ctx, n.databases[service], service))
	}
	return err
}

// limiter remembers at most so many windows of each span in the process. Without Redis, the nodes that have any of
// the roles share each limit.
func (n *Node) limiter(clock func() time.Time, most int, roles ...string) limit.Limiter {
	own := limit.NewMemory(clock, most)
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

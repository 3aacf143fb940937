package cache

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"sync"
	"time"
)

const (
	filterLife  = 6 * time.Hour
	builderLife = time.Minute
	// Lookups wait for a filter only so long after its update began, and then ask the database.
	filterPatience = 500 * time.Millisecond
	// A node rests this many times as long as a build took, so that an import does not keep it building.
	restPerBuild = 4
)

// Set is keys of which the shared store keeps a Bloom filter. The filter carries the version that it is complete up to,
// and one that is behind the scope's counter is not believed.
type Set struct {
	// Scope's counter is raised by whatever adds a key.
	Scope Scope
	All   func(ctx context.Context, visit func(key string)) error
	// Added, if set, visits at least the keys that came between two versions, or reports that it cannot.
	Added func(ctx context.Context, from, to int64, visit func(key string)) (known bool, err error)
}

func (c *Cache) filterKey(set *Set) string {
	return "filter:" + base64.RawURLEncoding.EncodeToString(c.digest("filter", set.Scope.Name)[:18])
}

func (c *Cache) hash(set *Set, key string) uint64 {
	return binary.BigEndian.Uint64(c.digest("member of "+set.Scope.Name, key))
}

// lacks reports whether a key is certainly not in a set. The caller has just got a scope's version, which may do.
func (c *Cache) lacks(ctx context.Context, set *Set, key string, asked Scope, version int64) bool {
	if set.Scope.Name != asked.Name {
		var err error
		if version, err = c.version(ctx, set.Scope); err != nil {
			return false
		}
	}
	filter, hash := c.filterKey(set), c.hash(set, key)
	at, maybe, err := c.deps.Shared.Probe(ctx, filter, hash)
	if err == nil && at < version {
		<-c.startUpdate(set, at)
		at, maybe, err = c.deps.Shared.Probe(ctx, filter, hash)
	}
	return err == nil && at >= version && !maybe
}

// startUpdate joins the one in progress, if any. The channel closes when it is no longer worth waiting for.
func (c *Cache) startUpdate(set *Set, at int64) <-chan struct{} {
	over := make(chan struct{})
	if running, joined := c.updates.LoadOrStore(set.Scope.Name, over); joined {
		return running.(chan struct{})
	}
	release := sync.OnceFunc(func() { close(over) })
	time.AfterFunc(filterPatience, release)
	c.updating.Go(func() {
		began := time.Now()
		if err := c.update(c.life, set, at); err != nil && c.life.Err() == nil {
			c.deps.Log.Warn("a Bloom filter was not updated", "filter", set.Scope.Name, "error", err)
		}
		if took := time.Since(began); took > filterPatience {
			select {
			case <-time.After(restPerBuild * took):
			case <-c.life.Done():
			}
		}
		c.updates.Delete(set.Scope.Name)
		release()
	})
	return over
}

// update reads the counter before the keys, so that the filter holds at least what its version promises.
func (c *Cache) update(ctx context.Context, set *Set, at int64) error {
	version, err := set.Scope.Version(ctx)
	if err != nil {
		return err
	}
	if at >= 0 && set.Added != nil {
		var hashes []uint64
		done, err := set.Added(ctx, at, version, func(key string) { hashes = append(hashes, c.hash(set, key)) })
		if done && err == nil {
			done, err = c.deps.Shared.ExtendFilter(ctx, c.filterKey(set), at, version, hashes)
		}
		if done || err != nil {
			return err
		}
	}
	return c.build(ctx, set, version)
}

// build lets one node read all the keys, while the others wait for it.
func (c *Cache) build(ctx context.Context, set *Set, version int64) error {
	shared, filter := c.deps.Shared, c.filterKey(set)
	for giveUp := time.Now().Add(filterPatience); time.Now().Before(giveUp); time.Sleep(pollEvery) {
		claim, err := shared.Claim(ctx, filter, builderLife)
		if err != nil {
			return err
		}
		if claim == "" {
			continue
		}
		defer func() { _ = shared.Fill(ctx, filter, claim, nil, 0) }() // Unless it is filled below.
		if at, _, err := shared.Probe(ctx, filter, 0); err != nil || at >= version {
			return err
		}
		var hashes []uint64
		if err := set.All(ctx, func(key string) { hashes = append(hashes, c.hash(set, key)) }); err != nil {
			return err
		}
		return shared.FillFilter(ctx, filter, claim, version, hashes, filterLife)
	}
	return nil
}

package cache

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"sync"
	"time"
)

const (
	filterTTL     = 6 * time.Hour
	buildClaimTTL = time.Minute
	// Lookups wait for a filter only so long after its update began, and then ask the database.
	filterWaitTimeout = 500 * time.Millisecond
	// After a slow build, a node waits this many times as long as the build took, so that an import does not keep it
	// building.
	buildCooldownFactor = 4
)

// Set is a set of keys of which the shared store keeps a Bloom filter. The filter carries the version up to which it is
// complete, and is not used while that is behind the scope's counter.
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

// isAbsent reports whether a key is certainly not in a set. It reuses version, which the caller has just read for the
// queried scope, if that is also the set's scope.
func (c *Cache) isAbsent(ctx context.Context, set *Set, key string, queried Scope, version int64) bool {
	if set.Scope.Name != queried.Name {
		var err error
		version, err = c.version(ctx, set.Scope)
		if err != nil {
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

// startUpdate starts an update of a set's filter, or joins the update in progress. The channel closes when the update
// ends, or after filterWaitTimeout.
func (c *Cache) startUpdate(set *Set, at int64) <-chan struct{} {
	done := make(chan struct{})
	if running, joined := c.updates.LoadOrStore(set.Scope.Name, done); joined {
		return running.(chan struct{})
	}
	release := sync.OnceFunc(func() { close(done) })
	time.AfterFunc(filterWaitTimeout, release)
	c.updating.Go(func() {
		began := time.Now()
		if err := c.update(c.background, set, at); err != nil && c.background.Err() == nil {
			c.deps.Log.Warn("a Bloom filter was not updated", "filter", set.Scope.Name, "error", err)
		}
		if took := time.Since(began); took > filterWaitTimeout {
			select {
			case <-time.After(buildCooldownFactor * took):
			case <-c.background.Done():
			}
		}
		c.updates.Delete(set.Scope.Name)
		release()
	})
	return done
}

// update reads the counter before the keys, so that the filter holds at least what its version promises.
func (c *Cache) update(ctx context.Context, set *Set, at int64) error {
	version, err := set.Scope.Version(ctx)
	if err != nil {
		return fmt.Errorf("read the counter: %w", err)
	}
	if at < 0 || set.Added == nil {
		return c.build(ctx, set, version)
	}
	var hashes []uint64
	known, err := set.Added(ctx, at, version, func(key string) { hashes = append(hashes, c.hash(set, key)) })
	if err != nil {
		return fmt.Errorf("list the added keys: %w", err)
	}
	if !known {
		return c.build(ctx, set, version)
	}
	extended, err := c.deps.Shared.ExtendFilter(ctx, c.filterKey(set), at, version, hashes)
	if extended || err != nil {
		return err
	}
	return c.build(ctx, set, version)
}

// build lets one node read all the keys, while the others wait for it.
func (c *Cache) build(ctx context.Context, set *Set, version int64) error {
	shared, filter := c.deps.Shared, c.filterKey(set)
	for deadline := time.Now().Add(filterWaitTimeout); time.Now().Before(deadline); time.Sleep(pollInterval) {
		claim, err := shared.Claim(ctx, filter, buildClaimTTL)
		if err != nil {
			return err
		}
		if claim == "" {
			continue
		}
		defer func() { _ = shared.Fill(ctx, filter, claim, nil, 0) }() // This releases the claim, unless FillFilter has done so.
		if at, _, err := shared.Probe(ctx, filter, 0); err != nil || at >= version {
			return err
		}
		var hashes []uint64
		if err := set.All(ctx, func(key string) { hashes = append(hashes, c.hash(set, key)) }); err != nil {
			return err
		}
		return shared.FillFilter(ctx, filter, claim, version, hashes, filterTTL)
	}
	return nil
}

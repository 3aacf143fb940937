package cache

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/gob"
	"time"
)

const (
	// A node that dies while it loads holds up the others for this long.
	loadClaimTTL = 2 * time.Second
	pollInterval = 5 * time.Millisecond
)

// Shared is the level that all nodes see. Any call may fail, and anything in it may be lost or go back in time.
type Shared interface {
	// Announce gives a scope a new, unique notice for at least a second. Notice returns that notice, or "".
	Announce(ctx context.Context, scope string) error
	Notice(ctx context.Context, scope string) (string, error)

	// Get returns nothing for an absent key.
	Get(ctx context.Context, key string) ([]byte, error)
	// Claim returns the sole right to fill a key for a time, or "" if another node has it.
	Claim(ctx context.Context, key string, ttl time.Duration) (claim string, err error)
	// Fill ends a claim, and stores a value unless that is empty. It does nothing if the claim is over.
	Fill(ctx context.Context, key, claim string, value []byte, ttl time.Duration) error
	// Drop deletes keys, and ends the claims on them.
	Drop(ctx context.Context, keys ...string) error

	// FillFilter is Fill with a Bloom filter of hashes, which are all that there are at a version.
	FillFilter(ctx context.Context, key, claim string, version int64, hashes []uint64, ttl time.Duration) error
	// ExtendFilter adds what came between two versions, unless the filter is older than the first, or full.
	ExtendFilter(ctx context.Context, key string, from, to int64, hashes []uint64) (done bool, err error)
	// Probe returns a filter's version, or -1 if there is none, and whether it may hold a hash.
	Probe(ctx context.Context, key string, hash uint64) (version int64, maybe bool, err error)
}

func (c *Cache) digest(scope, key string) []byte {
	return c.deps.Keys.Digest("cache "+c.deps.Epoch, scope+"\x00"+key)
}

func (c *Cache) copyKey(scope, key string) string {
	return "copy:" + base64.RawURLEncoding.EncodeToString(c.digest(scope, key)[:18])
}

// Erase removes a deleted thing's copy from the shared store, and the filter that knew of it. No load that began
// earlier can put either back.
func (c *Cache) Erase(ctx context.Context, scope Scope, key string, among *Set) error {
	if c.deps.Shared == nil {
		return nil
	}
	return c.deps.Shared.Drop(ctx, c.copyKey(scope.Name, key), c.filterKey(among))
}

// fromShared lets one node load a value, while the others wait for the result.
func fromShared[T any](ctx context.Context, c *Cache, q Query[T], version int64) (entry, error) {
	shared, key := c.deps.Shared, c.copyKey(q.Scope.Name, q.Key)
	found, ok, claim := awaitShared[T](ctx, c, key, version)
	defer func() {
		if claim != "" {
			_ = shared.Fill(ctx, key, claim, nil, 0) // If this fails, the claim expires.
		}
	}()
	if ok {
		return found, nil
	}
	loaded, err := fromDatabase(ctx, c, q, version)
	if err != nil || claim == "" {
		return loaded, err
	}
	sealed, err := seal[T](c, key, loaded)
	if err != nil {
		return loaded, err
	}
	_ = shared.Fill(ctx, key, claim, sealed, time.Until(loaded.ExpiresAt))
	claim = ""
	return loaded, nil
}

// awaitShared polls the shared store until it has a fresh copy, this node gets the claim to load one, the store fails
// or loadClaimTTL has passed. The caller must end any claim that it returns, even with a copy.
func awaitShared[T any](ctx context.Context, c *Cache, key string, version int64) (found entry, ok bool, claim string) {
	deadline := time.Now().Add(loadClaimTTL)
	for ctx.Err() == nil {
		// This runs once more with the claim in hand, since the last loader may just have finished.
		sealed, err := c.deps.Shared.Get(ctx, key)
		found, ok = unseal[T](c, key, sealed)
		if ok && found.Version >= version && time.Now().Before(found.RefreshAt) {
			return found, true, claim
		}
		if err != nil || claim != "" || time.Now().After(deadline) {
			break
		}
		claim, err = c.deps.Shared.Claim(ctx, key, loadClaimTTL)
		if err != nil {
			break
		}
		if claim == "" {
			time.Sleep(pollInterval)
		}
	}
	return entry{}, false, claim
}

type stored[T any] struct {
	Terms Metadata
	Value T
}

func seal[T any](c *Cache, key string, e entry) ([]byte, error) {
	var plain bytes.Buffer
	err := gob.NewEncoder(&plain).Encode(stored[T]{e.Metadata, e.value.(T)})
	return c.deps.Keys.Seal(key+c.deps.Release, plain.Bytes()), err
}

func unseal[T any](c *Cache, key string, sealed []byte) (entry, bool) {
	var found stored[T]
	plain, err := c.deps.Keys.Unseal(key+c.deps.Release, sealed)
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(plain)).Decode(&found)
	}
	return entry{found.Value, found.Terms}, err == nil
}

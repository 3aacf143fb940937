package memory

import (
	"maps"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Grant is the memory that some work holds.
type Grant struct {
	budget   *Budget
	need     Need
	admitted chan struct{}
	// spare is set for a grant from ReserveSpare, and took once Take has returned a value.
	spare, took bool
}

// Release gives the memory back. It is safe to repeat.
func (g *Grant) Release() {
	b := g.budget
	b.update(func() { b.working, b.waiting = without(b.working, g), without(b.waiting, g) })
}

// Resize changes how much is held, and never waits. It refuses to grow if there is no room, or if others wait for some.
func (g *Grant) Resize(bytes int64) (done bool) {
	b := g.budget
	b.update(func() {
		more := bytes - g.need.Bytes
		fits := b.held(anyWork)+more <= b.Size()
		if g.need.Lane != Request {
			fits = fits && b.held(func(other Need) bool { return other.Lane != Request })+more <= b.share(ShortJob)
		}
		if g.spare {
			fits = fits && b.hasSpare(more)
		}
		done = more <= 0 || fits && b.next() == nil
		if done {
			g.need.Bytes = bytes
		}
	})
	return done
}

// MaxSize is what the grant could grow to if there were no other work.
func (g *Grant) MaxSize() int64 { return g.budget.share(min(g.need.Lane, ShortJob)) }

// cacheEntry is what a merchant's work has left for the merchant's next work.
type cacheEntry struct {
	merchant ident.Merchant
	value    any
	bytes    int64
}

// Keep caches a value for the merchant's next Take, and moves its bytes from the grant to the cache. A value that is
// larger than the setting is dropped, since it must not evict all the others.
func (g *Grant) Keep(value any, bytes int64) {
	b := g.budget
	b.update(func() {
		b.drop(g.need.Merchant)
		g.need.Bytes = max(g.need.Bytes-bytes, 0)
		if bytes <= b.setting() {
			b.cacheIndex[g.need.Merchant] = b.cache.PushBack(cacheEntry{g.need.Merchant, value, bytes})
			b.cacheBytes += bytes
			if g.spare && !g.took { // Nobody has used it yet, so it is the first to go.
				b.cache.MoveToFront(b.cache.Back())
			}
		}
	})
}

// Take returns what was kept for the merchant, or nil, and adds its memory to the grant.
func (g *Grant) Take() (value any) {
	b := g.budget
	b.update(func() {
		taken := b.drop(g.need.Merchant)
		value = taken.value
		g.took = value != nil
		g.need.Bytes += taken.bytes
	})
	return value
}

// CachedMerchants returns the merchants that have a cached value, in ascending order.
func (b *Budget) CachedMerchants() []ident.Merchant {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return slices.Sorted(maps.Keys(b.cacheIndex))
}

// evict drops the least recently used values until the rest fit beside the work.
func (b *Budget) evict() {
	room := min(b.setting(), b.Size()-b.held(anyWork))
	for b.cacheBytes > room && b.cache.Len() > 0 {
		b.drop(b.cache.Front().Value.(cacheEntry).merchant)
	}
}

func (b *Budget) drop(merchant ident.Merchant) (dropped cacheEntry) {
	if element := b.cacheIndex[merchant]; element != nil {
		dropped = b.cache.Remove(element).(cacheEntry)
		delete(b.cacheIndex, merchant)
		b.cacheBytes -= dropped.bytes
	}
	return dropped
}

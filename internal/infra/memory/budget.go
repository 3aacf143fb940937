// Package memory shares one budget among the work whose size a user decides: imports, previews and rules.
//
// Work reserves before it allocates, and waits its turn if there is no room. It waits only while it holds nothing, so
// it cannot deadlock. Cached values, such as the column copies, are evicted to make room for any work.
package memory

import (
	"container/list"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

const (
	// MinSize is the size of the budget under any smaller setting, since an import and a preview must fit side by side.
	MinSize = 128 << 20
	// ReserveTimeout is how long a request waits for room.
	ReserveTimeout = 20 * time.Second

	retryAfter = 5 * time.Second
)

// ErrBusy refuses a request that has waited for ReserveTimeout.
var ErrBusy = problem.Define(problem.Unavailable, "memory_busy",
	"the server is busy with other files and rules; try again in a moment", "服务器正忙于处理其他文件和规则，请稍后重试")

// Need is what some work asks for.
type Need struct {
	Merchant ident.Merchant
	Bytes    int64
	Lane     Lane
	// Alone is for a job beside which no other job may run.
	Alone bool
}

// Budget is one node's memory.
type Budget struct {
	setting func() int64

	mutex sync.Mutex
	// waiting is in the order of arrival.
	working, waiting []*Grant
	// cache has the least recently used value first.
	cache      list.List
	cacheIndex map[ident.Merchant]*list.Element
	cacheBytes int64
	refused    int64
}

// New returns a budget of as many bytes as setting says at each moment.
func New(setting func() int64) *Budget {
	return &Budget{setting: setting, cacheIndex: map[ident.Merchant]*list.Element{}}
}

// Fixed returns a budget that never changes.
func Fixed(bytes int64) *Budget { return New(func() int64 { return bytes }) }

// Size is how many bytes there are to share.
func (b *Budget) Size() int64 { return max(b.setting(), MinSize) }

// Await returns once there is room, however long that takes. The caller must hold no other grant.
func (b *Budget) Await(ctx context.Context, need Need) (*Grant, error) {
	g := &Grant{budget: b, need: need, admitted: make(chan struct{})}
	b.update(func() { b.waiting = append(b.waiting, g) })
	select {
	case <-g.admitted:
		return g, nil
	case <-ctx.Done():
		g.Release()
		return nil, ctx.Err()
	}
}

// Reserve is Await for a request that a user is waiting for. It gives up with ErrBusy after ReserveTimeout.
func (b *Budget) Reserve(ctx context.Context, need Need) (*Grant, error) {
	brief, cancel := context.WithTimeout(ctx, ReserveTimeout)
	defer cancel()
	g, err := b.Await(brief, need)
	if err != nil && ctx.Err() == nil {
		b.update(func() { b.refused++ })
		return nil, ErrBusy.New().After(retryAfter)
	}
	return g, err
}

// update applies a change under the lock, and then admits the waiters that have room.
func (b *Budget) update(apply func()) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	apply()
	for g := b.next(); g != nil && b.hasRoom(g.need.Bytes); g = b.next() {
		b.waiting = without(b.waiting, g)
		b.working = append(b.working, g)
		close(g.admitted)
	}
	b.evict()
}

// hasRoom counts cached values as free memory. Work that is larger than the budget has room when it is alone.
func (b *Budget) hasRoom(bytes int64) bool {
	return len(b.working) == 0 || b.held(anyWork)+bytes <= b.Size()
}

func (b *Budget) held(counts func(Need) bool) (bytes int64) {
	for _, g := range b.working {
		if counts(g.need) {
			bytes += g.need.Bytes
		}
	}
	return bytes
}

func anyWork(Need) bool { return true }

func without(grants []*Grant, g *Grant) []*Grant {
	return slices.DeleteFunc(grants, func(other *Grant) bool { return other == g })
}

// Usage is the state of a budget.
type Usage struct {
	// Size, Working and Kept are bytes.
	Size, Working, Kept int64
	// Waiting counts the work that has no room now, and Refused the requests that have ever given up.
	Waiting, Refused int64
}

// Usage returns the budget's current state.
func (b *Budget) Usage() Usage {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return Usage{Size: b.Size(), Working: b.held(anyWork), Kept: b.cacheBytes, Waiting: int64(len(b.waiting)), Refused: b.refused}
}

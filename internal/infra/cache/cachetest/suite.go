package cachetest

import (
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/cache"
)

const timeout, pollInterval = 30 * time.Second, 5 * time.Millisecond

// Run tests the cache over an empty shared level, or over nil.
func Run(t *testing.T, open func(*testing.T) cache.Shared) {
	for name, test := range map[string]func(*testing.T, *Cluster, cache.Shared){
		"a row and a miss are loaded once":       loadedOnce,
		"a change with no notice is seen":        unannounced,
		"a load that raced puts nothing back":    raced,
		"a write is seen by the next read":       readsItsWrites,
		"a copy is loaded again before its time": refreshedAhead,
		"loads are bounded":                      bounded,
	} {
		t.Run(name, func(t *testing.T) { test(t, NewCluster(t), open(t)) })
	}
}

func loadedOnce(t *testing.T, w *Cluster, shared cache.Shared) {
	n := w.Node(shared)
	n.Put("tea", "cup")
	var readers sync.WaitGroup
	for range 200 {
		readers.Go(func() { assert.Equal(t, "tea", n.Get("cup")) })
	}
	readers.Wait()
	require.EqualValues(t, 1, w.Loads.Load())
	for range 10 {
		require.Empty(t, n.Get("pot"))
	}
	require.LessOrEqual(t, w.Loads.Load(), int64(2))
	n.Put("water", "pot")
	require.Equal(t, "water", n.Get("pot"))
}

func unannounced(t *testing.T, w *Cluster, shared cache.Shared) {
	w.Lifetimes.Counter = 50 * time.Millisecond
	reader, apart := w.Node(shared), w.Node(nil)
	apart.Put("tea", "cup")
	require.Equal(t, []string{"tea", ""}, []string{reader.Get("cup"), reader.Get("pot")})
	apart.Put("water", "cup", "pot")
	require.Eventually(t, func() bool { return reader.Get("cup") == "water" }, timeout, pollInterval)
	for _, n := range []*Node{reader, w.Node(shared)} {
		require.Equal(t, []string{"water", "water"}, []string{n.Get("cup"), n.Get("pot")})
	}
}

func raced(t *testing.T, w *Cluster, shared cache.Shared) {
	n := w.Node(shared)
	n.Put("old", "cup")
	n.Loaded = sync.OnceFunc(func() { n.Put("new", "cup") })
	require.Equal(t, "old", n.Get("cup"))
	require.Equal(t, "new", w.Node(shared).Get("cup"))
	require.Equal(t, "new", n.Get("cup"))
}

func readsItsWrites(t *testing.T, w *Cluster, shared cache.Shared) {
	writer := w.Node(shared)
	reader := writer
	if shared != nil { // Its notices make that true of every node.
		reader = w.Node(shared)
	}
	var workers sync.WaitGroup
	for _, name := range Names("cup", 4) {
		workers.Go(func() {
			for i := range 25 {
				fresh := name + "/" + strconv.Itoa(i)
				assert.Empty(t, reader.Get(fresh))
				writer.Put(fresh, name, fresh)
				assert.Equal(t, []string{fresh, fresh, fresh}, []string{reader.Get(fresh), reader.Get(name), writer.Get(name)})
			}
		})
	}
	workers.Wait()
}

func refreshedAhead(t *testing.T, w *Cluster, shared cache.Shared) {
	w.Lifetimes.Found = 8 * time.Second // The reader must get a turn in its last quarter.
	n := w.Node(shared)
	n.Put("tea", "cup")
	var reading, servedMeanwhile atomic.Bool
	n.Loaded = func() {
		if w.Loads.Load() == 2 { // A reader who waited for this load would wait for ever.
			reading.Store(true)
			assert.Eventually(t, servedMeanwhile.Load, timeout, pollInterval)
		}
	}
	for !reading.Load() {
		require.Equal(t, "tea", n.Get("cup"))
		time.Sleep(pollInterval)
	}
	servedMeanwhile.Store(true)
}

func bounded(t *testing.T, w *Cluster, shared cache.Shared) {
	n, names, proceed := w.Node(shared), Names("cup", 50), make(chan struct{})
	n.Put("tea", names...)
	n.Loaded = func() { <-proceed }
	var readers sync.WaitGroup
	for _, name := range names {
		readers.Go(func() { assert.Equal(t, "tea", n.Get(name)) })
	}
	defer readers.Wait()
	defer close(proceed)
	for allowed := int64(cache.MaxConcurrentLoads); allowed < int64(len(names)); allowed++ { // Each load that ends lets one more begin.
		require.Eventually(t, func() bool { return w.Loads.Load() >= allowed }, timeout, pollInterval)
		require.Equal(t, allowed, w.Loads.Load())
		proceed <- struct{}{}
	}
}

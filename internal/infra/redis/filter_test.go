//go:build cluster

package redis

import (
	"crypto/rand"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/cache/cachetest"
)

func keysOf(t *testing.T, c *Client, pattern string) []string {
	keys, err := c.servers[0].client.Keys(t.Context(), c.prefix+pattern).Result()
	require.NoError(t, err)
	return keys
}

func TestTheFilterNeverDeniesWhatExists(t *testing.T) {
	t.Parallel()
	client, w := shared(t), cachetest.NewCluster(t)
	server, apart := client.servers[0].client, w.Node(nil)
	// A new node has no copies of its own, so each lookup asks the filter.
	check := func(added []string, scans int64) {
		t.Helper()
		n := w.Node(client)
		for _, name := range added {
			require.Equal(t, "tea", n.Get(name))
		}
		until(t, "the filter turns strangers away", func() bool {
			before := w.Loads.Load()
			for _, name := range cachetest.Names(rand.Text(), 500) {
				assert.Empty(t, n.Get(name))
			}
			return w.Loads.Load()-before < 10
		})
		require.Equal(t, scans, w.Scans.Load())
	}
	missed := func(prefix string, count int) []string {
		names := cachetest.Names(prefix, count)
		apart.Put("tea", names...)
		return names
	}
	check(missed("first", 300), 1)
	filter := keysOf(t, client, "filter:*")[0]
	old := server.Get(t.Context(), filter).Val()

	check(missed("while Redis was away", 300), 1)

	lost := missed("lost in a failover", 10)
	check(lost, 1)
	require.NoError(t, server.Set(t.Context(), filter, old, time.Hour).Err())
	check(lost, 1)

	check(missed("more than it has room for", 1000), 2)

	require.NoError(t, server.Del(t.Context(), keysOf(t, client, "*")...).Err())
	check(lost, 3)
}

func TestALoadThatRacedWithAnErasureLeavesNothing(t *testing.T) {
	t.Parallel()
	client := shared(t)
	n := cachetest.NewCluster(t).Node(client)
	n.Put("tea", "cup")
	n.Loaded = sync.OnceFunc(func() { require.NoError(t, n.Erase("cup")) })
	require.Equal(t, "tea", n.Get("cup"))
	require.Empty(t, append(keysOf(t, client, "copy:*"), keysOf(t, client, "filter:*")...))
}

func TestALoaderThatHangsHoldsUpNoOtherNodeForLong(t *testing.T) {
	t.Parallel()
	client, w := shared(t), cachetest.NewCluster(t)
	stuck, other := w.Node(client), w.Node(client)
	stuck.Put("tea", "cup")
	stuck.Loaded = func() { require.Equal(t, "tea", other.Get("cup")) }
	require.Equal(t, "tea", stuck.Get("cup"))
	require.EqualValues(t, 2, w.Loads.Load())
}

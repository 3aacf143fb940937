//go:build cluster

package redis

import (
	"crypto/rand"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/cache/cachetest"
	"github.com/hongyan-sms/hongyan/internal/infra/limit"
	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

func hostOf(s *servertest.Server) string { return fmt.Sprint("127.0.0.1:", s.Port) }

func urlOf(options string, servers ...*servertest.Server) string {
	var hosts []string
	for _, s := range servers {
		hosts = append(hosts, hostOf(s))
	}
	return "redis://:loopback-only@" + strings.Join(hosts, ",") + "?" + options
}

func command(t *testing.T, s *servertest.Server, args ...any) *goredis.Cmd {
	direct := goredis.NewClient(&goredis.Options{Addr: hostOf(s), Password: "loopback-only", Protocol: 2})
	defer direct.Close()
	return direct.Do(t.Context(), args...)
}

// awaitOn returns once what the client writes arrives at a server.
func awaitOn(t *testing.T, c *Client, s *servertest.Server) {
	t.Helper()
	mark := rand.Text()
	until(t, "the client uses "+hostOf(s), func() bool {
		return c.Announce(t.Context(), mark) == nil && command(t, s, "GET", c.prefix+"notice:"+mark).Err() == nil
	})
}

func TestItUsesTheFirstAddressThatTakesWrites(t *testing.T) {
	t.Parallel()
	replica, first, second := servertest.Start(t, servertest.Redis), servertest.Start(t, servertest.Redis), servertest.Start(t, servertest.Redis)
	require.NoError(t, command(t, replica, "REPLICAOF", "127.0.0.1", first.Port).Err())
	client := open(t, urlOf("", replica, first, second))
	awaitOn(t, client, first)
	first.Wipe()
	awaitOn(t, client, second)
	require.NoError(t, first.Start())
	awaitOn(t, client, first)
}

func TestItFollowsSentinelToANewMaster(t *testing.T) {
	t.Parallel()
	master, replica := servertest.Start(t, servertest.Redis), servertest.Start(t, servertest.Redis)
	require.NoError(t, command(t, master, "CONFIG", "SET", "repl-diskless-sync-delay", 0).Err())
	require.NoError(t, command(t, replica, "REPLICAOF", "127.0.0.1", master.Port).Err())
	until(t, "the replica follows", func() bool { return strings.Contains(command(t, replica, "INFO").String(), "master_link_status:up") })
	sentinels := []*servertest.Server{servertest.Watch(t, master), servertest.Watch(t, master), servertest.Watch(t, master)}
	for _, sentinel := range sentinels {
		until(t, "the Sentinels know everybody", func() bool {
			known := command(t, sentinel, "INFO", "sentinel").String()
			return strings.Contains(known, "slaves=1,sentinels=3")
		})
	}
	options := "master=main&sentinel_password=loopback-only&" + longTimeout
	_, err := Open(t.Context(), urlOf("master=main&sentinel_password=hunter2", sentinels...), nil)
	require.ErrorContains(t, err, "password")
	require.NotContains(t, err.Error(), "hunter2")

	client, w := open(t, urlOf(options, sentinels...)), cachetest.NewCluster(t)
	n := w.Node(client)
	n.Put("tea", "cup")
	require.Equal(t, "tea", n.Get("cup"))
	awaitOn(t, client, replica)

	sentinels[0].Kill()
	master.Kill()
	n.Put("water", "cup", "pot")
	awaitOn(t, client, replica)
	require.NotEmpty(t, keysOf(t, client, "copy:*"), "the new master has the old copy")
	for _, sentinel := range sentinels[1:] {
		until(t, "each Sentinel names the new master", func() bool {
			return strings.Contains(command(t, sentinel, "INFO", "sentinel").String(), "address="+hostOf(replica))
		})
	}
	later := w.Node(open(t, urlOf(options, sentinels...)))
	require.Equal(t, []string{"water", "water"}, []string{later.Get("cup"), later.Get("pot")})
}

func TestWhileRedisHangsEachNodeTakesItsShareWithoutAsking(t *testing.T) {
	t.Parallel()
	server := servertest.Start(t, servertest.Redis)
	var nodes []limit.Shared
	var clients []*Client
	for range 3 {
		client := open(t, urlOf("timeout=1s", server))
		clients = append(clients, client)
		nodes = append(nodes, limit.Shared{All: client.Limiter(time.Now), Own: limit.NewMemory(time.Now, 10), Nodes: func() int { return 3 }})
	}
	allowed := func(node limit.Shared, key string, tries int) (count int) {
		for range tries {
			verdict, err := node.Take(t.Context(), limit.Window{Key: key, Span: time.Hour, Limit: 30})
			require.NoError(t, err)
			if verdict.Allowed() {
				count++
			}
		}
		return count
	}
	require.Equal(t, []int{20, 10, 0}, []int{allowed(nodes[0], "a", 20), allowed(nodes[1], "a", 20), allowed(nodes[2], "a", 20)})
	require.Equal(t, 4, allowed(nodes[0], "b", 4))

	server.Signal(syscall.SIGSTOP)
	require.Equal(t, []int{6, 10, 10}, []int{allowed(nodes[0], "b", 100), allowed(nodes[1], "b", 100), allowed(nodes[2], "b", 100)})
	_, err := clients[0].Get(t.Context(), "any")
	require.ErrorIs(t, err, errDown)
	require.ErrorIs(t, clients[0].Ping(t.Context()), errDown)

	server.Signal(syscall.SIGCONT)
	awaitOn(t, clients[0], server)
	require.Equal(t, 30, allowed(nodes[0], "c", 100))
}

package nacos_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/nacos"
	"github.com/hongyan-sms/hongyan/internal/infra/nacos/nacostest"
	"github.com/hongyan-sms/hongyan/internal/infra/registry"
	"github.com/hongyan-sms/hongyan/internal/infra/registry/registrytest"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

var versions = []nacostest.Version{nacostest.Two, nacostest.Three}

func open(t *testing.T, url string, clock func() time.Time) *nacos.Client {
	client, err := nacos.Open(url, clock)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, client.Close()) })
	return client
}

// location is an empty part of a server.
type location struct {
	url  string
	now  func() time.Time
	pass func(time.Duration)
}

// onEveryServer runs a test on both stand-ins, and on the real server that HONGYAN_TEST_NACOS names.
func onEveryServer(t *testing.T, test func(t *testing.T, empty func(*testing.T) location)) {
	for _, version := range versions {
		t.Run(string(version), func(t *testing.T) {
			test(t, func(t *testing.T) location {
				server := nacostest.Start(t, version, 1)
				return location{server.URL() + "?group=shop", server.Now, server.Pass}
			})
		})
	}
	if url := os.Getenv("HONGYAN_TEST_NACOS"); url != "" {
		if !strings.Contains(url, "?") {
			url += "?"
		}
		t.Run("real", func(t *testing.T) {
			test(t, func(*testing.T) location {
				return location{url + "&group=test-" + ident.New().String(), time.Now, time.Sleep}
			})
		})
	}
}

func onBothFakes(t *testing.T, members int, test func(*testing.T, *nacostest.Server)) {
	for _, version := range versions {
		t.Run(string(version), func(t *testing.T) { test(t, nacostest.Start(t, version, members)) })
	}
}

func TestRegistry(t *testing.T) {
	onEveryServer(t, func(t *testing.T, empty func(*testing.T) location) {
		registrytest.Run(t, func(t *testing.T) registrytest.BackEnd {
			at := empty(t)
			return registrytest.BackEnd{Pass: at.pass, Connect: func() registry.Registry { return open(t, at.url, at.now).Registry() }}
		})
	})
}

func TestConfig(t *testing.T) {
	onEveryServer(t, func(t *testing.T, empty func(*testing.T) location) {
		at := empty(t)
		client := open(t, at.url, at.now)
		_, found, err := client.Config(t.Context())
		require.NoError(t, err)
		require.False(t, found)
		for _, content := range []string{"log_level: debug", "# 鸿雁 a+b&c=%20\nqueue_tries: 7"} {
			nacostest.Publish(t, at.url, content)
			require.EventuallyWithT(t, func(t *assert.CollectT) {
				read, found, err := client.Config(context.Background())
				assert.Equal(t, []any{content, true, nil}, []any{read, found, err})
			}, time.Minute, 20*time.Millisecond)
		}
	})
}

var (
	scheduler = registry.Node{Address: "127.0.0.1:1", Roles: []string{"ops", "schedule"}, Ready: true}
	sender    = registry.Node{Address: "127.0.0.1:2", Roles: []string{"delivery"}, Ready: true}
)

func join(t *testing.T, url string, server *nacostest.Server, node registry.Node) *nacos.Registry {
	joined := open(t, url, server.Now).Registry()
	require.NoError(t, joined.Beat(t.Context(), node))
	return joined
}

func list(t *testing.T, from *nacos.Registry) []registry.Node {
	nodes, err := from.List(t.Context())
	require.NoError(t, err)
	return nodes
}

func TestSchedulersArePersistentUntilTheyAreForgotten(t *testing.T) {
	onBothFakes(t, 1, func(t *testing.T, server *nacostest.Server) {
		join(t, server.URL(), server, scheduler)
		reader := join(t, server.URL(), server, sender)
		require.Equal(t, []string{scheduler.Address}, server.Instances(false))
		require.Equal(t, []string{sender.Address}, server.Instances(true))
		for len(list(t, reader)) > 0 {
			server.Pass(3 * time.Second)
		}
		require.Empty(t, server.Instances(false))
	})
}

func TestInstallationsKeepApart(t *testing.T) {
	onBothFakes(t, 1, func(t *testing.T, server *nacostest.Server) {
		own := server.URL() + "/nacos?namespace=prod&group=sms&data_id=live.yaml"
		require.Equal(t, []registry.Node{sender}, list(t, join(t, own, server, sender)))
		nacostest.Publish(t, own, "log_level: warn")
		for options, sees := range map[string]bool{"namespace=prod&group=sms": true, "namespace=prod": false, "group=sms": false} {
			other := open(t, server.URL()+"?data_id=live.yaml&"+options, server.Now)
			_, found, err := other.Config(t.Context())
			require.NoError(t, err)
			require.Equal(t, []bool{sees, sees}, []bool{found, len(list(t, other.Registry())) == 1}, options)
		}
	})
}

func TestTheTokenIsRenewed(t *testing.T) {
	onBothFakes(t, 1, func(t *testing.T, server *nacostest.Server) {
		client := open(t, server.URL(), server.Now)
		after := func(passed time.Duration) []int {
			server.Pass(passed)
			require.NoError(t, client.Ping(t.Context()))
			granted, denied := server.Logins()
			return []int{granted, denied}
		}
		require.Equal(t, []int{1, 0}, after(0))
		require.Equal(t, []int{1, 0}, after(nacostest.TokenLifetime/2))
		require.Equal(t, []int{2, 0}, after(nacostest.TokenLifetime/2), "before it is refused")
		server.RevokeTokens()
		require.Equal(t, []int{3, 1}, after(time.Minute))
	})
}

func TestTheNextServerTakesOver(t *testing.T) {
	onBothFakes(t, 3, func(t *testing.T, server *nacostest.Server) {
		joined := join(t, server.URL(), server, scheduler)
		server.Stop(0)
		server.Stop(1)
		require.Equal(t, []registry.Node{scheduler}, list(t, joined))
		server.Stop(2)
		_, err := joined.List(t.Context())
		require.Error(t, err)
	})
}

func TestAServerThatHangsCostsOneCall(t *testing.T) {
	impatient, giveUp := context.WithCancel(t.Context())
	hanging := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		assert.NoError(t, impatient.Err(), "it was asked again")
		_ = r.ParseForm() // Only then does the server notice the caller leave.
		giveUp()
		<-r.Context().Done()
	}))
	defer hanging.Close()
	server := nacostest.Start(t, nacostest.Three, 1)
	client := open(t, strings.Replace(server.URL(), "@", "@"+hanging.Listener.Addr().String()+",", 1), server.Now)
	require.Error(t, client.Ping(impatient))
	require.NoError(t, client.Ping(t.Context()))
}

func TestNodesOutlastAnUpgradeOfNacos(t *testing.T) {
	server := nacostest.Start(t, nacostest.Two, 1)
	first, second := join(t, server.URL(), server, scheduler), join(t, server.URL(), server, sender)
	require.Len(t, list(t, second), 2)
	server.Stop(0)
	server.Pass(time.Hour)
	require.Error(t, first.Beat(t.Context(), scheduler))
	require.Error(t, second.Beat(t.Context(), sender))
	server.Restart(nacostest.Three)
	require.NoError(t, second.Beat(t.Context(), sender))
	require.Equal(t, []registry.Node{scheduler, sender}, list(t, second), "the outage makes nobody silent")

	server.Restart(nacostest.Three)
	require.Equal(t, []registry.Node{scheduler}, list(t, second))
	require.NoError(t, second.Beat(t.Context(), sender))
	require.Equal(t, []string{sender.Address}, server.Instances(true), "a node that misses itself registers at its next beat")
}

func TestANewReaderTrustsTheHealthFlag(t *testing.T) {
	server := nacostest.Start(t, nacostest.Three, 1)
	join(t, server.URL(), server, sender)
	server.Pass(registry.SilentAfter + time.Second)
	require.True(t, list(t, open(t, server.URL(), server.Now).Registry())[0].Silent)
}

func TestAWrongURLSaysWhyAndHoldsNoSecret(t *testing.T) {
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<p>hunter2")) }))
	defer page.Close()
	onBothFakes(t, 1, func(t *testing.T, server *nacostest.Server) {
		_, host, _ := strings.Cut(server.URL(), "@")
		for url, why := range map[string]string{
			"nacos://hongyan:hunter2@" + host:                         "must start with http://",
			"http://hongyan:hunter2/x@" + host:                        "percent-encoded",
			"http://hongyan:hunter2@" + host:                          "refuses the user and password",
			"http://" + host:                                          "needs a user",
			"http://hongyan:hunter2@" + host + "/console":             "check the port and the path",
			"http://hongyan:hunter2@" + page.Listener.Addr().String(): "check the port and the path",
			"http://" + host + "?password=hunter2":                    "option password is unknown",
			"http://" + host + "?namespace=a.b":                       "namespace must match",
			"http://" + host + "?group=hunter2+x":                     "group must match",
		} {
			client, err := nacos.Open(url, server.Now)
			if err == nil {
				err = client.Ping(t.Context())
				require.NoError(t, client.Close())
			}
			require.ErrorContains(t, err, why, url)
			require.NotContains(t, err.Error(), "hunter2")
		}
	})
}

// Package registrytest is the suite that every shared back end of registry passes.
package registrytest

import (
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/registry"
)

// BackEnd is a registry that holds no nodes.
type BackEnd struct {
	// Connect returns the registry as one more process has it.
	Connect func() registry.Registry
	// Pass lets time go by. On a real server it sleeps.
	Pass func(time.Duration)
}

const (
	step = 2 * registry.BeatInterval
	// lag is how long a back end may take to show what has happened.
	lag = 10 * time.Second
)

// process is a node and its own connection.
type process struct {
	registry.Node
	registry registry.Registry
}

type cluster struct {
	BackEnd
	t      *testing.T
	reader registry.Registry
}

func (c cluster) start(address string, roles ...string) *process {
	return &process{registry: c.Connect(), Node: registry.Node{
		Address: address, Host: "机房 a&b=c", Roles: roles, Version: "v1.2.3", Ready: true,
		StartedAt: time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC), BackEnds: map[string]bool{"database": true},
	}}
}

// beatUntil makes the living nodes beat until the list holds them, followed by the silent ones.
func (c cluster) beatUntil(within time.Duration, living []*process, silent ...*process) {
	c.t.Helper()
	for waited := time.Duration(0); ; waited += step {
		var want []registry.Node
		for _, p := range living {
			require.NoError(c.t, p.registry.Beat(c.t.Context(), p.Node))
			want = append(want, p.Node)
		}
		for _, p := range silent {
			want = append(want, p.Node)
			want[len(want)-1].Silent = true
		}
		listed, err := c.reader.List(c.t.Context())
		require.NoError(c.t, err)
		if reflect.DeepEqual(want, listed) {
			return
		}
		if waited >= within {
			require.Equal(c.t, want, listed)
		}
		c.Pass(step)
	}
}

// Run tests a back end, with nodes that host schedule and nodes that do not: Nacos keeps them in different ways.
func Run(t *testing.T, open func(*testing.T) BackEnd) {
	run := func(name string, test func(c cluster, all []*process)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := cluster{BackEnd: open(t), t: t}
			c.reader = c.Connect()
			c.beatUntil(0, nil)
			all := []*process{
				c.start("127.0.0.1:1", "ops", "schedule"), c.start("127.0.0.1:2", "delivery"),
				c.start("127.0.0.1:3", "schedule"), c.start("[::1]:4", "customer", "campaign"),
			}
			c.beatUntil(lag, all)
			test(c, all)
			for _, p := range all {
				require.NoError(t, p.registry.Leave(t.Context(), p.Node), "whether or not it is there")
			}
			c.beatUntil(lag, nil)
		})
	}
	run("a report replaces the one before", func(c cluster, all []*process) {
		for _, p := range all {
			p.Ready, p.BackEnds = false, map[string]bool{"database": false, "redis": true}
		}
		c.beatUntil(step, all)
	})
	run("a node that leaves is gone, and may come back", func(c cluster, all []*process) {
		for _, p := range all[2:] {
			require.NoError(c.t, p.registry.Leave(c.t.Context(), p.Node))
		}
		c.beatUntil(step, all[:2])
		c.beatUntil(lag, all)
	})
	run("a node that starts with other roles takes the place of the one that crashed", func(c cluster, all []*process) {
		all[0], all[1] = c.start(all[0].Address, "ops"), c.start(all[1].Address, "schedule")
		c.beatUntil(lag, all)
	})
	run("a node is silent until it beats again", func(c cluster, all []*process) {
		c.beatUntil(registry.SilentAfter+lag, all[:2], all[2:]...)
		c.beatUntil(lag, all)
	})
	run("a silent node is forgotten after some minutes, and may come back", func(c cluster, all []*process) {
		c.beatUntil(registry.SilentAfter+lag, all[:2], all[2:]...)
		for waited := time.Duration(0); waited < registry.ForgetAfter-time.Minute; waited += step {
			c.Pass(step)
			c.beatUntil(0, all[:2], all[2:]...)
		}
		c.beatUntil(time.Minute+lag, all[:2])
		c.beatUntil(lag, all)
	})
}

package nacos_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/nacos/nacostest"
	"github.com/hongyan-sms/hongyan/internal/infra/registry"
)

func TestNodesAtDifferentMembersFindEachOther(t *testing.T) {
	for name, each := range map[string]struct {
		version                    nacostest.Version
		members                    int
		hidden, persistent, warned bool
	}{
		"a cluster with the fault": {version: nacostest.Unrouted, members: 2, persistent: true, warned: true},
		"one that may have it":     {version: nacostest.Unrouted, members: 2, hidden: true, persistent: true},
		"a server alone":           {version: nacostest.Unrouted, members: 1},
		"a mended cluster":         {version: nacostest.Three, members: 2},
		"a cluster of Nacos 2":     {version: nacostest.Two, members: 2},
	} {
		t.Run(name, func(t *testing.T) {
			server := nacostest.Start(t, each.version, each.members)
			if each.hidden {
				server.HideState()
			}
			joined, client := join(t, server.MemberURL(0), server, sender), open(t, server.MemberURL(each.members-1), server.Now)
			require.Equal(t, []registry.Node{sender}, list(t, client.Registry()))
			require.Equal(t, []string{sender.Address}, server.Instances(!each.persistent))
			require.NoError(t, joined.Leave(t.Context(), sender))
			require.Empty(t, list(t, client.Registry()))

			issues, err := client.Diagnose(t.Context())
			require.NoError(t, err)
			if require.Equal(t, each.warned, len(issues) > 0); each.warned {
				require.Regexp(t, `Nacos 3\.2\.1 loses.*3\.2\.2`, issues[0].Error())
				require.True(t, issues[0].Warning)
			}
		})
	}
}

func TestANodeThatHadToBePersistentIsForgottenOrMovesBack(t *testing.T) {
	server := nacostest.Start(t, nacostest.Unrouted, 2)
	join(t, server.URL(), server, registry.Node{Address: "127.0.0.1:3", Roles: sender.Roles})
	joined := join(t, server.URL(), server, sender)
	for len(list(t, joined)) > 1 {
		server.Pass(3 * time.Second)
		require.NoError(t, joined.Beat(t.Context(), sender))
	}
	require.Equal(t, []string{sender.Address}, server.Instances(false))

	server.Restart(nacostest.Three)
	server.Pass(nacostest.TokenLifetime)
	require.NoError(t, joined.Beat(t.Context(), sender))
	require.Empty(t, server.Instances(false))
	require.Equal(t, []string{sender.Address}, server.Instances(true))
}

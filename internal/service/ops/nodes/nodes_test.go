package nodes_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/infra/registry"
	"github.com/hongyan-sms/hongyan/internal/service/ops/nodes"
)

// fakeRegistry is a registry whose answer the test sets.
type fakeRegistry struct {
	registry.Registry
	nodes []registry.Node
	err   error
}

func (l *fakeRegistry) List(context.Context) ([]registry.Node, error) { return l.nodes, l.err }

func TestFaultsAreShownAndReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := &fakeRegistry{nodes: []registry.Node{
			{Address: "a:1", Roles: []string{"ops"}, Ready: true, StartedAt: time.Now().Add(-time.Hour)},
			{Address: "b:1", Roles: []string{"ops", "delivery"}, Ready: true, Silent: true},
			{Address: "c:1", Roles: []string{"campaign"}},
		}}
		service := nodes.Service{Members: registry.NewMembership(source), Services: []string{"customer", "campaign", "delivery", "ops"}}
		reported := func(watch alert.Watch) (all []string) {
			conditions, err := watch(t.Context())
			require.NoError(t, err)
			for _, condition := range conditions {
				all = append(all, fmt.Sprint(condition.Kind, " ", condition.Subject))
			}
			return all
		}
		require.Empty(t, reported(service.Conditions), "nothing has been read")

		require.Empty(t, reported(service.RegistryConditions("host")))
		wrong := []string{"service_missing customer", "service_missing campaign", "service_missing delivery", "node_silent b:1"}
		require.Equal(t, wrong, reported(service.Conditions))
		before := service.Cluster()
		require.True(t, before.Registry.Answering)
		require.Equal(t, []string{"customer", "campaign", "delivery"}, before.Missing)
		require.Equal(t, []string{"ready", "silent", "not_ready"}, []string{before.Items[0].State, before.Items[1].State, before.Items[2].State})
		require.Equal(t, []*int64{new(int64(3600)), nil}, []*int64{before.Items[0].UptimeSeconds, before.Items[1].UptimeSeconds})

		source.nodes, source.err = nil, errors.New("connection refused")
		time.Sleep(time.Minute)
		require.Equal(t, []string{"registry_down "}, reported(service.RegistryConditions("host")))
		require.Equal(t, wrong, reported(service.Conditions))
		before.Registry.Answering = false
		require.Equal(t, before, service.Cluster())
	})
}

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

// listing is a registry that answers as it is told.
type listing struct {
	registry.Registry
	nodes []registry.Node
	err   error
}

func (l *listing) List(context.Context) ([]registry.Node, error) { return l.nodes, l.err }

func TestWhatIsWrongIsShownAndSaid(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := &listing{nodes: []registry.Node{
			{Address: "a:1", Roles: []string{"ops"}, Ready: true, StartedAt: time.Now().Add(-time.Hour)},
			{Address: "b:1", Roles: []string{"ops", "delivery"}, Ready: true, Silent: true},
			{Address: "c:1", Roles: []string{"campaign"}},
		}}
		service := nodes.Service{Members: registry.NewMembership(source), Services: []string{"customer", "campaign", "delivery", "ops"}}
		said := func(watch alert.Watch) (all []string) {
			conditions, err := watch(t.Context())
			require.NoError(t, err)
			for _, condition := range conditions {
				all = append(all, fmt.Sprint(condition.Kind, " ", condition.Subject))
			}
			return all
		}
		require.Empty(t, said(service.Conditions), "nothing has been read")

		require.Empty(t, said(service.RegistryConditions("host")))
		wrong := []string{"service_missing customer", "service_missing campaign", "service_missing delivery", "node_silent b:1"}
		require.Equal(t, wrong, said(service.Conditions))
		before := service.Cluster()
		require.True(t, before.Registry.Answering)
		require.Equal(t, []string{"customer", "campaign", "delivery"}, before.Missing)
		require.Equal(t, []string{"ready", "silent", "not_ready"}, []string{before.Items[0].State, before.Items[1].State, before.Items[2].State})
		require.Equal(t, []*int64{new(int64(3600)), nil}, []*int64{before.Items[0].UptimeSeconds, before.Items[1].UptimeSeconds})

		source.nodes, source.err = nil, errors.New("connection refused")
		time.Sleep(time.Minute)
		require.Equal(t, []string{"registry_down "}, said(service.RegistryConditions("host")))
		require.Equal(t, wrong, said(service.Conditions))
		before.Registry.Answering = false
		require.Equal(t, before, service.Cluster())
	})
}

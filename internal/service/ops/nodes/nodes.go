// Package nodes shows the operator the cluster's nodes and their faults, as one node sees them in the registry.
package nodes

import (
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/registry"
)

// The registry is read every second, so a list that is older than this has missed several reads.
const staleAfter = 5 * time.Second

// Service shows the nodes.
type Service struct {
	Members *registry.Membership
	// Registry is the kind that Members reads.
	Registry string
	// Services is every role that some node must run.
	Services []string
}

// Cluster is every node, as one of them knows it.
type Cluster struct {
	Items    []ClusterNode   `json:"items" nullable:"false"`
	Missing  []string        `json:"missing" nullable:"false" doc:"The services that no ready node runs."`
	Registry ClusterRegistry `json:"registry"`
}

// ClusterNode is what a node last reported about itself.
type ClusterNode struct {
	Address       string          `json:"address" doc:"Where the other nodes call it."`
	Host          string          `json:"host"`
	Roles         []string        `json:"roles" nullable:"false"`
	Version       string          `json:"version"`
	State         string          `json:"state" enum:"ready,not_ready,silent" doc:"A node is not ready while it stops, or one of its databases does not answer."`
	StartedAt     time.Time       `json:"started_at"`
	UptimeSeconds *int64          `json:"uptime_seconds,omitempty" doc:"Absent for a silent node."`
	BackEnds      map[string]bool `json:"back_ends" doc:"Whether each answers, by the name of its flag."`
}

// ClusterRegistry is where the list comes from.
type ClusterRegistry struct {
	Kind       string    `json:"kind" enum:"database,nacos,none" doc:"A node that shares no data has none."`
	Answering  bool      `json:"answering" doc:"While it is not, the list is the last one that it gave."`
	AnsweredAt time.Time `json:"answered_at,omitzero" required:"false"`
}

// Cluster returns the last list of nodes that was read.
func (s *Service) Cluster() Cluster {
	listed, readAt := s.Members.Nodes(), s.Members.ReadAt()
	cluster := Cluster{
		Items: []ClusterNode{}, Missing: s.missing(listed),
		Registry: ClusterRegistry{Kind: s.Registry, Answering: time.Since(readAt) < staleAfter, AnsweredAt: readAt.UTC().Truncate(time.Millisecond)},
	}
	for _, node := range listed {
		shown := ClusterNode{
			Address: node.Address, Host: node.Host, Roles: node.Roles, Version: node.Version, State: "ready",
			StartedAt: node.StartedAt, UptimeSeconds: new(max(0, int64(readAt.Sub(node.StartedAt).Seconds()))), BackEnds: node.BackEnds,
		}
		if node.Silent {
			shown.State = "silent"
			shown.UptimeSeconds = nil
		} else if !node.Ready {
			shown.State = "not_ready"
		}
		cluster.Items = append(cluster.Items, shown)
	}
	return cluster
}

// missing returns the services that no ready node runs. An empty list yields none, since it lacks even this node and so
// proves nothing.
func (s *Service) missing(listed []registry.Node) []string {
	missing := []string{}
	for _, service := range s.Services {
		if len(listed) > 0 && !slices.ContainsFunc(listed, func(node registry.Node) bool { return node.Serves(service) }) {
			missing = append(missing, service)
		}
	}
	return missing
}

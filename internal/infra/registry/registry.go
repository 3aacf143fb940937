// Package registry is how nodes find one another. Each node reports its address, roles and health every second.
package registry

import (
	"context"
	"slices"
	"time"
)

const (
	// BeatInterval is how often a node reports, and reads the others' reports.
	BeatInterval = time.Second
	// SilentAfter is how long after its last beat a node is given no more work.
	SilentAfter = 15 * time.Second
	// ForgetAfter is how long after its last beat a node is still listed.
	ForgetAfter = 5 * time.Minute
)

// Node is what one process reports about itself.
type Node struct {
	// Address is its internal endpoint as host:port, which also names it.
	Address   string    `json:"address"`
	Host      string    `json:"host"`
	Roles     []string  `json:"roles"`
	Version   string    `json:"version"`
	StartedAt time.Time `json:"started_at"`
	// Ready is false while one of its databases does not answer, and while it stops.
	Ready bool `json:"ready"`
	// BackEnds says whether each answers, by its flag's name, such as database-delivery or redis.
	BackEnds map[string]bool `json:"back_ends"`
	// Silent is set by the registry on a node that has stopped beating without leaving.
	Silent bool `json:"-"`
}

// Serves reports whether a service's work may be sent to the node.
func (n Node) Serves(role string) bool { return n.Ready && !n.Silent && slices.Contains(n.Roles, role) }

// Registry keeps the nodes' reports.
type Registry interface {
	// Beat registers a node, or renews and replaces its report.
	Beat(ctx context.Context, node Node) error
	// Leave removes a node, if it is there.
	Leave(ctx context.Context, node Node) error
	// List returns the nodes by address. A silent node is listed until ForgetAfter.
	List(ctx context.Context) ([]Node, error)
}

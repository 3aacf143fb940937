package nacos

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/registry"
)

const (
	// renewInterval is Nacos's own heartbeat interval, used while the node's report does not change.
	renewInterval = 5 * time.Second
	// A longer gap between two lists was an outage, during which no renewal could be seen.
	maxListGap = 3 * time.Second
)

// Registry is the registry.Registry of one process.
//
// Nacos takes no heartbeats for a persistent instance, and its probe of the port passes a frozen process. So every node
// renews by registering again with a new stamp, and each reader marks as silent the nodes whose stamp has stopped
// changing.
type Registry struct {
	client *Client

	mutex    sync.Mutex
	own      registration
	observed map[string]*observation
	listedAt time.Time
}

// registration is this process's own instance.
type registration struct {
	address, report string
	service         service
	// at is zero if Nacos may not have the registration.
	at      time.Time
	failing bool
}

// observation is what was last seen of a node, and how long it has gone without a renewal.
type observation struct {
	node     registry.Node
	metadata metadata
	service  service
	idle     time.Duration
}

// Registry returns a registry that has not seen any node yet.
func (c *Client) Registry() *Registry {
	return &Registry{client: c, observed: map[string]*observation{}}
}

// Beat implements registry.Registry.
func (r *Registry) Beat(ctx context.Context, node registry.Node) error {
	report, err := json.Marshal(node)
	if err != nil {
		return err
	}
	r.mutex.Lock()
	last, now := r.own, r.client.clock()
	r.mutex.Unlock()
	if last.report == string(report) && now.Sub(last.at) < renewInterval {
		return nil
	}
	own, err := r.client.register(ctx, node, metadata{Report: string(report), Beat: now.UTC().Format(time.RFC3339Nano)})
	// A node with other roles may have crashed at this address, or Nacos may have been upgraded.
	if err == nil && (last.address != node.Address || last.service != own) {
		err = r.client.deregister(ctx, own.other(), node.Address)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if err != nil {
		r.own = registration{address: last.address, service: last.service, failing: true}
		return err
	}
	r.own = registration{address: node.Address, report: string(report), service: own, at: now}
	return nil
}

// Leave implements registry.Registry.
func (r *Registry) Leave(ctx context.Context, node registry.Node) error {
	r.mutex.Lock()
	r.own = registration{}
	r.mutex.Unlock()
	return errors.Join(r.client.deregister(ctx, ephemeral, node.Address), r.client.deregister(ctx, persistent, node.Address))
}

// List implements registry.Registry.
func (r *Registry) List(ctx context.Context) ([]registry.Node, error) {
	var listed []instance
	for _, name := range []service{persistent, ephemeral} {
		some, err := r.client.instances(ctx, name)
		if err != nil {
			return nil, err
		}
		listed = append(listed, some...)
	}
	nodes, forgotten := r.observe(listed)
	for _, known := range forgotten { // Nacos would keep a persistent instance for ever.
		_ = r.client.deregister(ctx, known.service, known.node.Address) // The next list tries again.
	}
	return nodes, nil
}

// observe updates the observations from a list. It returns the nodes to show, and those that Nacos should drop.
func (r *Registry) observe(listed []instance) (nodes []registry.Node, forgotten []observation) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	now := r.client.clock()
	passed := min(now.Sub(r.listedAt), maxListGap)
	r.listedAt = now
	if r.own.failing { // The other nodes probably cannot renew either.
		passed = 0
	}
	for _, known := range r.observed {
		known.idle += passed
	}
	present := newestByAddress(listed)
	if present[r.own.address] == nil { // Nacos has restarted.
		r.own.at = time.Time{}
	}
	for address, fresh := range present {
		if known := r.observed[address]; known == nil {
			r.observed[address] = fresh
		} else if known.metadata != fresh.metadata {
			fresh.idle = 0
			r.observed[address] = fresh
		}
	}
	for address, known := range r.observed {
		known.node.Silent = known.idle > registry.SilentAfter
		switch gone, expired := present[address] == nil, known.idle > registry.ForgetAfter; {
		case gone && (expired || !known.node.Silent): // A node that disappears while silent has not left: Nacos has dropped it.
			delete(r.observed, address)
		case expired:
			forgotten = append(forgotten, *known)
		default:
			nodes = append(nodes, known.node)
		}
	}
	slices.SortFunc(nodes, func(a, b registry.Node) int { return cmp.Compare(a.Address, b.Address) })
	return nodes, forgotten
}

// newestByAddress reads instances as if they were seen for the first time, when Nacos's health flag is all there is to
// go by.
func newestByAddress(listed []instance) map[string]*observation {
	present := map[string]*observation{}
	for _, one := range listed {
		fresh := &observation{metadata: one.Metadata, service: one.service}
		if json.Unmarshal([]byte(one.Metadata.Report), &fresh.node) != nil || fresh.node.Address == "" {
			continue // The instance belongs to another program.
		}
		if !one.Healthy {
			fresh.idle = registry.SilentAfter + time.Second
		}
		if twin := present[fresh.node.Address]; twin == nil || fresh.node.StartedAt.After(twin.node.StartedAt) {
			present[fresh.node.Address] = fresh
		}
	}
	return present
}

package registry

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/hongyan-sms/hongyan/internal/infra/loop"
)

const (
	registryTimeout = 2 * time.Second
	// However many calls wait for a service, the registry is read no more often than this.
	minRefreshInterval = 100 * time.Millisecond
)

// Membership is one node's view of the others. While the registry is down it keeps the last list.
type Membership struct {
	registry Registry
	last     atomic.Pointer[snapshot]
	reading  singleflight.Group
}

type snapshot struct {
	nodes []Node
	at    time.Time
}

// NewMembership returns a membership that has read nothing yet.
func NewMembership(registry Registry) *Membership {
	r := &Membership{registry: registry}
	r.last.Store(&snapshot{})
	return r
}

// Nodes returns the last list, which the caller must not change.
func (r *Membership) Nodes() []Node { return r.last.Load().nodes }

// ReadAt returns when the registry last answered.
func (r *Membership) ReadAt() time.Time { return r.last.Load().at }

// Refresh reads the list again, unless that has just been done.
func (r *Membership) Refresh(ctx context.Context) error {
	if time.Since(r.ReadAt()) < minRefreshInterval {
		return nil
	}
	return r.read(ctx)
}

func (r *Membership) read(ctx context.Context) error {
	_, err, _ := r.reading.Do("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), registryTimeout)
		defer cancel()
		nodes, err := r.registry.List(ctx)
		if err != nil {
			return nil, err
		}
		r.last.Store(&snapshot{nodes, time.Now()})
		return nil, nil
	})
	return err
}

// Beat reports the node once, and reads the list.
func (r *Membership) Beat(ctx context.Context, self Node) error {
	beating, cancel := context.WithTimeout(context.WithoutCancel(ctx), registryTimeout) // A beat that is cancelled could land after Leave.
	defer cancel()
	if err := r.registry.Beat(beating, self); err != nil {
		_ = r.read(ctx) // A registry that takes no writes may still be read.
		return err
	}
	return r.read(ctx)
}

// Run beats until ctx ends, and then leaves.
func (r *Membership) Run(ctx context.Context, log *slog.Logger, self func() Node) {
	loop.Watch(ctx, log, "registry", BeatInterval, func(ctx context.Context) error { return r.Beat(ctx, self()) })
	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), registryTimeout)
	defer cancel()
	if err := r.registry.Leave(leaving, self()); err != nil {
		log.WarnContext(leaving, "the node could not leave the registry, and will be shown as silent", "error", err)
	}
}

// Package outbox makes something follow a commit in another service. An event is written in the same transaction as its
// cause, and is then handed to its handler until that succeeds: at least once, and in no fixed order.
package outbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox/store"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
)

const (
	pageSize     = 100
	pollInterval = 500 * time.Millisecond
	retryDelay   = 2 * time.Second
)

// Topic names a kind of event and the version of its payload, such as "customer.erased.v1". A payload that changes
// shape gets a new topic, since an older release may have written events, or may read them.
type Topic[T any] string

// Outbox is one service's events, in its table <service>_outbox.
type Outbox struct {
	db       *db.DB
	table    store.Table
	log      *slog.Logger
	clock    func() time.Time
	wake     loop.Signal
	handlers map[string]func(context.Context, []byte) error
}

// New returns the outbox of a service.
func New(database *db.DB, service string, log *slog.Logger, clock func() time.Time) *Outbox {
	return &Outbox{
		db: database, table: store.Table(service + "_outbox"), log: log, clock: clock, wake: loop.NewSignal(),
		handlers: map[string]func(context.Context, []byte) error{},
	}
}

// Handle sets a topic's handler, which must be safe to repeat. Call it before Run.
func (t Topic[T]) Handle(o *Outbox, handler func(context.Context, T) error) {
	o.handlers[string(t)] = func(ctx context.Context, payload []byte) error {
		var event T
		if err := json.Unmarshal(payload, &event); err != nil {
			return err
		}
		return handler(ctx, event)
	}
}

// Put writes an event in the caller's transaction. After the commit, Deliver or Wake spares it the wait for Run.
func (t Topic[T]) Put(ctx context.Context, o *Outbox, tx *db.Tx, event T) (ident.ID, error) {
	payload, err := json.Marshal(event)
	if err != nil {
		return 0, err
	}
	id := ident.New()
	return id, o.table.Add(ctx, tx, store.Event{ID: id, Topic: string(t), Payload: payload, TraceID: trace.ID(ctx)})
}

// Wake makes Run look for events now.
func (o *Outbox) Wake() { o.wake.Notify() }

// Deliver hands over one event now, and reports whether it is done. If it is not, Run keeps trying.
func (o *Outbox) Deliver(ctx context.Context, id ident.ID) bool {
	event, err := o.table.Get(ctx, o.db, id)
	if err == nil {
		err = o.deliver(ctx, event)
	}
	switch {
	case err == nil || errors.Is(err, db.ErrNoRows):
		return true
	case ctx.Err() != nil: // Nothing failed: the caller would wait no longer.
		o.Wake()
	default:
		o.log.WarnContext(ctx, "an event waits for a retry", "error", err)
	}
	return false
}

// Run delivers events until ctx ends.
func (o *Outbox) Run(ctx context.Context) {
	loop.Run(ctx, o.log, string(o.table), pollInterval, o.wake, o.Step)
}

// Step delivers one page of events. An event that fails does not hold up the others.
func (o *Outbox) Step(ctx context.Context) (bool, error) {
	events, err := o.table.Due(ctx, o.db, o.clock(), pageSize)
	for _, event := range events {
		err = errors.Join(err, o.deliver(ctx, event))
	}
	return len(events) == pageSize, err
}

func (o *Outbox) deliver(ctx context.Context, event store.Event) error {
	err := trace.Follow(ctx, event.TraceID, "event "+event.Topic, func(ctx context.Context) error {
		if handler := o.handlers[event.Topic]; handler != nil {
			return handler(ctx, event.Payload)
		}
		return errors.New("this release has no handler for it")
	})
	if err != nil {
		return errors.Join(fmt.Errorf("%s: %w", event.Topic, err),
			o.table.Postpone(ctx, o.db, event.ID, o.clock().Add(retryDelay)))
	}
	return o.table.Remove(ctx, o.db, event.ID)
}

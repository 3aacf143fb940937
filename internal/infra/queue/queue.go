// Package queue carries work between nodes, at least once and in no fixed order. The database stays the only truth: a
// message only says where to look, and its publisher keeps a row from which to publish it again.
package queue

import (
	"context"
	"encoding/json"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/trace"
)

// Message is one piece of work.
type Message struct {
	Body    []byte
	TraceID string
}

// Handler does a message's work, and must be safe to repeat. The message is acknowledged only once it returns nil.
type Handler func(context.Context, Message) error

// Dead is a dead letter: a message that failed every try.
type Dead struct {
	Message
	// ID is the same if it is drained twice.
	ID, Queue, Cause string
}

// Retries is how often a message is tried before it is dead, and how long it waits between tries.
type Retries struct {
	Tries int
	Delay time.Duration
}

// Queue is a set of named queues. Every back end passes queuetest.Run.
type Queue interface {
	// Publish returns nil only once all are safely queued.
	Publish(ctx context.Context, name string, messages ...Message) error
	// Consume handles up to so many messages at once, until ctx ends. It outlasts any fault of the back end.
	Consume(ctx context.Context, name string, concurrency int, handle Handler)
	// Drain hands dead letters to save until ctx ends. A letter is offered again if save fails.
	Drain(ctx context.Context, save func(context.Context, Dead) error)
	// Ping reports at once whether messages are flowing.
	Ping(ctx context.Context) error
	Close() error
}

// Topic names a queue and the version of its messages, such as "tickets.v1".
type Topic[T any] string

// Publish is Queue.Publish for typed messages, which take the trace along.
func (t Topic[T]) Publish(ctx context.Context, q Queue, values ...T) error {
	return t.PublishEach(ctx, q, func(T) string { return trace.ID(ctx) }, values...)
}

// PublishEach is Publish for messages that belong to different traces.
func (t Topic[T]) PublishEach(ctx context.Context, q Queue, traceOf func(T) string, values ...T) (err error) {
	messages := make([]Message, len(values))
	for i, value := range values {
		messages[i].TraceID = traceOf(value)
		messages[i].Body, err = json.Marshal(value)
		if err != nil {
			return err
		}
	}
	return q.Publish(ctx, string(t), messages...)
}

// Consume handles up to concurrency messages at once, until ctx ends. It survives any fault of the back end.
func (t Topic[T]) Consume(ctx context.Context, q Queue, concurrency int, handle func(context.Context, T) error) {
	q.Consume(ctx, string(t), concurrency, func(ctx context.Context, m Message) error {
		var value T
		if err := json.Unmarshal(m.Body, &value); err != nil {
			return err
		}
		ctx, end := trace.Start(trace.With(ctx, m.TraceID), "consume "+string(t))
		err := handle(ctx, value)
		end(err)
		return err
	})
}

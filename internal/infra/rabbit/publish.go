package rabbit

import (
	"context"
	"errors"
	"fmt"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/hongyan-sms/hongyan/internal/infra/queue"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

const (
	deadQueue, retrySuffix = "dead", ".retry"
	maxQueueLength         = 100_000
	// The client's calls take no context, so one that hangs for this long ends its connection.
	callTimeout = 5 * time.Second
)

var errRefused = errors.New("the broker did not confirm a message")

// withChannel declares a queue and uses it, within callTimeout. Declaring every time restores a queue that was deleted.
func (b *Broker) withChannel(ctx context.Context, name string, use func(*amqp.Channel) error) (*amqp.Channel, error) {
	if err := b.Ping(ctx); err != nil {
		return nil, err
	}
	conn := b.conn.Load()
	defer limitCall(conn)()
	channel, err := b.declare(conn, name)
	if err != nil {
		return nil, err
	}
	if err := use(channel); err != nil {
		_ = channel.Close()
		return nil, err
	}
	return channel, nil
}

func limitCall(conn *amqp.Connection) (done func() bool) {
	return time.AfterFunc(callTimeout, func() { closeConn(conn) }).Stop
}

// Publish implements queue.Queue.
func (b *Broker) Publish(ctx context.Context, name string, messages ...queue.Message) error {
	publishings := make([]amqp.Publishing, len(messages))
	for i, m := range messages {
		publishings[i] = amqp.Publishing{MessageId: ident.New().String(), Type: name, CorrelationId: m.TraceID, Body: m.Body}
	}
	return b.publish(ctx, name, publishings...)
}

func (b *Broker) publish(ctx context.Context, name string, publishings ...amqp.Publishing) error {
	_, err := b.withChannel(ctx, name, func(channel *amqp.Channel) error {
		if err := channel.Confirm(false); err != nil {
			return fmt.Errorf("enable confirms: %w", err)
		}
		var confirmations []*amqp.DeferredConfirmation
		for _, publishing := range publishings {
			publishing.DeliveryMode = amqp.Persistent
			confirmation, err := channel.PublishWithDeferredConfirm("", b.prefix+name, false, false, publishing)
			if err != nil {
				return fmt.Errorf("publish to %s: %w", name, err)
			}
			confirmations = append(confirmations, confirmation)
		}
		for _, confirmation := range confirmations {
			if !confirmation.Wait() {
				return errRefused
			}
		}
		return channel.Close()
	})
	return err
}

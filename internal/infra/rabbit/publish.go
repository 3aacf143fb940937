package rabbit

import (
	"context"
	"errors"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/hongyan-sms/hongyan/internal/infra/queue"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

const (
	deadQueue, retrySuffix = "dead", ".retry"
	longestQueue           = 100_000
	// The client's calls take no context, so one that hangs for this long ends its connection.
	callTimeout = 5 * time.Second
)

var errRefused = errors.New("the broker did not confirm a message")

// onChannel declares a queue and uses it, within callTimeout. Declaring every time heals a queue that was deleted.
func (b *Broker) onChannel(ctx context.Context, name string, use func(*amqp.Channel) error) (*amqp.Channel, error) {
	if err := b.Ping(ctx); err != nil {
		return nil, err
	}
	conn := b.conn.Load()
	defer limitCall(conn)()
	channel, err := b.declare(conn, name)
	if err != nil {
		return nil, err
	}
	if err = use(channel); err != nil {
		_ = channel.Close()
	}
	return channel, err
}

func limitCall(conn *amqp.Connection) (done func() bool) {
	return time.AfterFunc(callTimeout, func() { hangUp(conn) }).Stop
}

// Publish implements queue.Queue.
func (b *Broker) Publish(ctx context.Context, name string, messages ...queue.Message) error {
	letters := make([]amqp.Publishing, len(messages))
	for i, m := range messages {
		letters[i] = amqp.Publishing{MessageId: ident.New().String(), Type: name, CorrelationId: m.TraceID, Body: m.Body}
	}
	return b.publish(ctx, name, letters...)
}

func (b *Broker) publish(ctx context.Context, name string, letters ...amqp.Publishing) error {
	_, err := b.onChannel(ctx, name, func(channel *amqp.Channel) error {
		err := channel.Confirm(false)
		confirmations := make([]*amqp.DeferredConfirmation, len(letters))
		for i := 0; i < len(letters) && err == nil; i++ {
			letters[i].DeliveryMode = amqp.Persistent
			confirmations[i], err = channel.PublishWithDeferredConfirm("", b.prefix+name, false, false, letters[i])
		}
		if err != nil {
			return err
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

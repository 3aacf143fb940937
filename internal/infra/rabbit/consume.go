package rabbit

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/hongyan-sms/hongyan/internal/infra/queue"
)

const triesHeader, causeHeader = "tries", "cause"

func messageOf(d amqp.Delivery) queue.Message {
	return queue.Message{Body: d.Body, TraceID: d.CorrelationId}
}

// Consume implements queue.Queue.
func (b *Broker) Consume(ctx context.Context, name string, concurrency int, handle queue.Handler) {
	b.subscribe(ctx, name, concurrency, func(d amqp.Delivery) error {
		cause := handle(ctx, messageOf(d))
		if cause == nil || ctx.Err() != nil {
			return cause
		}
		retries := b.retries()
		tries, _ := d.Headers[triesHeader].(int64)
		publishing := amqp.Publishing{
			MessageId: d.MessageId, Type: name, CorrelationId: d.CorrelationId, Body: d.Body,
			Headers: amqp.Table{triesHeader: tries + 1, causeHeader: cause.Error()},
		}
		if tries+1 >= int64(retries.Tries) {
			return b.publish(ctx, deadQueue, publishing)
		}
		publishing.Expiration = fmt.Sprint(retries.Delay.Milliseconds())
		return b.publish(ctx, name+retrySuffix, publishing)
	})
}

// Drain implements queue.Queue.
func (b *Broker) Drain(ctx context.Context, save func(context.Context, queue.Dead) error) {
	b.subscribe(ctx, deadQueue, 1, func(d amqp.Delivery) error {
		cause, _ := d.Headers[causeHeader].(string)
		return save(ctx, queue.Dead{Message: messageOf(d), ID: d.MessageId, Queue: d.Type, Cause: cmp.Or(cause, "it was delivered too often")})
	})
}

// subscribe consumes a queue across reconnections. A delivery goes back to the broker if process fails.
func (b *Broker) subscribe(ctx context.Context, name string, concurrency int, process func(amqp.Delivery) error) {
	var processing sync.WaitGroup
	defer processing.Wait()
	slots := make(chan struct{}, concurrency) // The broker's own limit begins anew with each connection.
	for again := true; again; again = pause(ctx) {
		var deliveries <-chan amqp.Delivery
		channel, err := b.withChannel(ctx, name, func(channel *amqp.Channel) (err error) {
			if err := channel.Qos(concurrency, 0, false); err != nil {
				return err
			}
			deliveries, err = channel.ConsumeWithContext(ctx, b.prefix+name, "", false, false, false, false, nil)
			return err
		})
		if err != nil {
			if b.Ping(ctx) == nil && ctx.Err() == nil {
				b.log.WarnContext(ctx, "a queue cannot be consumed", "queue", name, "error", err)
			}
			continue
		}
		for d := range deliveries {
			slots <- struct{}{}
			processing.Go(func() {
				defer func() { <-slots }()
				if ctx.Err() == nil && process(d) == nil {
					_ = d.Ack(false) // Without it the message comes again, which is allowed.
				} else if pause(ctx) {
					_ = d.Nack(false, true)
				}
			})
		}
		if ctx.Err() != nil {
			processing.Wait()
		}
		_ = channel.Close()
	}
}

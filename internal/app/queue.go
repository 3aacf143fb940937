package app

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/infra/queue"
	"github.com/hongyan-sms/hongyan/internal/infra/rabbit"
)

func (n *Node) openQueue(ctx context.Context) (err error) {
	retries := func() queue.Retries {
		settings := n.settings.Settings()
		return queue.Retries{Tries: settings.QueueTries, Delay: settings.QueueRetryDelay}
	}
	if n.config.AMQP == "" {
		n.Queue = queue.NewMemory(retries)
		return nil
	}
	n.Queue, err = openBackend(ctx, n, "amqp", func() (*rabbit.Broker, error) { return rabbit.Open(n.config.AMQP, retries, n.Log) })
	return err
}

// ticketQueue returns the queue that shares campaigns out among nodes. It is nil without --amqp, since a queue in the
// process reaches no other node.
func (n *Node) ticketQueue() queue.Queue {
	if n.config.AMQP == "" {
		return nil
	}
	return n.Queue
}

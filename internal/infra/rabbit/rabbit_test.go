//go:build cluster

package rabbit

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/queue"
	"github.com/hongyan-sms/hongyan/internal/infra/queue/queuetest"
	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

func open(t *testing.T, url string) *Broker {
	broker, err := Open(url, queuetest.Retries, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, broker.Close()) })
	return broker
}

func TestRabbitMQ(t *testing.T) {
	queuetest.Run(t, func(t *testing.T) queue.Queue { return open(t, servertest.Shared(t, servertest.RabbitMQ)) })
}

func TestItMovesToALiveAddressAndOutlastsALostConnectionAndQueue(t *testing.T) {
	broker := open(t, strings.Replace(servertest.Shared(t, servertest.RabbitMQ), "@", "@"+servertest.ReserveAddress(t)+",", 1))
	handled := queuetest.Collect(t, broker, "work")
	for _, mishap := range []func(){
		func() { closeConn(broker.conn.Load()) },
		func() {
			_, err := broker.withChannel(t.Context(), "work", func(channel *amqp.Channel) error {
				_, err := channel.QueueDelete(broker.prefix+"work", false, false, false)
				return err
			})
			require.NoError(t, err)
		},
	} {
		mishap()
		for broker.Publish(t.Context(), "work", queue.Message{Body: []byte("after")}) != nil {
			require.True(t, pause(t.Context()))
		}
		require.Equal(t, "after", string(queuetest.Next(t, handled).Body))
	}
}

func TestANewQueueCanBeConsumedWhileItIsFirstPublishedTo(t *testing.T) {
	broker := open(t, servertest.Shared(t, servertest.RabbitMQ))
	conn := broker.conn.Load()
	for i := range 20 {
		name := fmt.Sprint("work", i)
		handled := queuetest.Collect(t, broker, name)
		require.NoError(t, broker.Publish(t.Context(), name, queue.Message{Body: []byte("first")}))
		require.Equal(t, "first", string(queuetest.Next(t, handled).Body))
	}
	require.False(t, conn.IsClosed())
}

func TestWhatALostNodeHeldGoesToAnother(t *testing.T) {
	url := servertest.Shared(t, servertest.RabbitMQ)
	lost, held := open(t, url), make(chan queue.Message)
	require.NoError(t, lost.Publish(t.Context(), "work", queue.Message{Body: []byte("held")}))
	go lost.Consume(t.Context(), "work", 1, func(ctx context.Context, m queue.Message) error {
		held <- m
		<-ctx.Done()
		return nil
	})
	queuetest.Next(t, held)
	require.NoError(t, lost.Close())
	require.Error(t, lost.Ping(t.Context()))
	require.Equal(t, "held", string(queuetest.Next(t, queuetest.Collect(t, open(t, url), "work")).Body))
}

func TestAWrongPasswordIsNamedAndNotShown(t *testing.T) {
	_, err := Open(strings.Replace(servertest.Shared(t, servertest.RabbitMQ), ":guest@", ":hunter2@", 1), queuetest.Retries, nil)
	require.ErrorContains(t, err, "password")
	require.NotContains(t, err.Error(), "hunter2")
}

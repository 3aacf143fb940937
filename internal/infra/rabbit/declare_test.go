//go:build cluster

package rabbit

import (
	"context"
	"errors"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/queue"
	"github.com/hongyan-sms/hongyan/internal/infra/queue/queuetest"
	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

// openAs takes the shared broker for a version.
func openAs(t *testing.T, url, version string) *Broker {
	broker := open(t, url)
	broker.conn.Load().Properties["version"] = version
	return broker
}

func hasDeadLimit(b *Broker, limit int) bool {
	channel, _, err := b.declareWith(b.conn.Load(), deadQueue, limit)
	return err == nil && channel.Close() == nil
}

func deadLetter(t *testing.T, b *Broker) {
	require.NoError(t, b.publish(t.Context(), deadQueue, amqp.Publishing{Body: []byte("dead")}))
}

func issuesOf(t *testing.T, b *Broker) (texts string) {
	issues, err := b.Diagnose(t.Context())
	require.NoError(t, err)
	for _, found := range issues {
		texts += found.Error()
	}
	return texts
}

func TestADeadMessageThatComesBackIsKept(t *testing.T) {
	broker, kept, tries := open(t, servertest.Shared(t, servertest.RabbitMQ)), make(chan queue.Message, 1), 0
	deadLetter(t, broker)
	go broker.Drain(t.Context(), func(_ context.Context, dead queue.Dead) error {
		if tries++; tries == 1 {
			return errors.New("the database is down")
		}
		kept <- dead.Message
		return nil
	})
	require.Equal(t, "dead", string(queuetest.Next(t, kept).Body))
}

func TestRabbitMQ3IsNotGivenMinusOneAndItsQueueSurvivesAnUpgrade(t *testing.T) {
	url := servertest.Shared(t, servertest.RabbitMQ)
	three := openAs(t, url, "3.13.7")
	require.Empty(t, issuesOf(t, three))
	deadLetter(t, three)
	require.Empty(t, issuesOf(t, three))
	deadLetter(t, openAs(t, url, "4.2.5"))
	require.True(t, hasDeadLimit(three, highestLimit))
}

func TestAQueueWithMinusOneOnRabbitMQ3IsReplacedOnlyWhenUnused(t *testing.T) {
	empty := openAs(t, servertest.Shared(t, servertest.RabbitMQ), "3.13.7")
	require.True(t, hasDeadLimit(empty, noLimit))
	deadLetter(t, empty)
	require.True(t, hasDeadLimit(empty, highestLimit))

	url := servertest.Shared(t, servertest.RabbitMQ)
	deadLetter(t, openAs(t, url, "4.2.5"))
	holding := openAs(t, url, "3.13.7")
	deadLetter(t, holding)
	require.True(t, hasDeadLimit(holding, noLimit))
	require.Contains(t, issuesOf(t, holding), "reads as 0")
}

func TestABrokerThatCannotDelayIsRefused(t *testing.T) {
	require.Contains(t, issuesOf(t, openAs(t, servertest.Shared(t, servertest.RabbitMQ), "3.9.29")), "3.10 or later")
}

//go:build cluster

package e2e

import (
	"strings"
	"syscall"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
	"github.com/hongyan-sms/hongyan/internal/testkit/servertest"
)

const ticketQueue = "hongyan.tickets.v1"

func onQueue(t *testing.T, url string, use func(*amqp.Channel)) {
	conn, err := amqp.Dial(url)
	require.NoError(t, err)
	defer conn.Close()
	channel, err := conn.Channel()
	require.NoError(t, err)
	use(channel)
}

func awaitConsumers(t *testing.T, url string) {
	apptest.Until(t, "every node consumes tickets", func() (all bool) {
		onQueue(t, url, func(channel *amqp.Channel) {
			state, err := channel.QueueDeclarePassive(ticketQueue, true, false, false, false, nil)
			all = err == nil && state.Consumers == 3
		})
		return all
	})
}

func TestACampaignOutlastsEachFault(t *testing.T) {
	mysql, redis := servertest.New(t, servertest.MySQL), servertest.New(t, servertest.Redis)
	rabbit, search := servertest.New(t, servertest.RabbitMQ), servertest.New(t, servertest.OpenSearch)
	startAll(t, mysql, redis, rabbit, search)
	config := apptest.EmptyConfig(t)
	config.Database, config.Redis, config.AMQP, config.Search = mysql.URL, redis.URL, rabbit.URL, search.URL
	c := startCluster(t, config)
	during := func(name string, fault func(t *testing.T, goesOn func())) {
		t.Run(name, func(t *testing.T) { c.survives(t, func(goesOn func()) { fault(t, goesOn) }) })
	}

	during("a node is killed", func(_ *testing.T, goesOn func()) {
		c.nodes[1].kill()
		goesOn()
		c.nodes[1].start("")
	})
	during("a node freezes", func(t *testing.T, goesOn func()) {
		require.NoError(t, c.nodes[1].process.Process.Signal(syscall.SIGSTOP))
		c.awaitTakeover(t)
		goesOn()
		require.NoError(t, c.nodes[1].process.Process.Signal(syscall.SIGCONT))
	})
	during("a node is cut off", func(t *testing.T, goesOn func()) {
		mend := c.cutOff(t)
		c.awaitTakeover(t)
		goesOn()
		mend()
		awaitConsumers(t, rabbit.URL)
	})
	during("MySQL restarts", func(t *testing.T, _ func()) {
		mysql.Kill()
		startAll(t, mysql)
	})
	during("Redis stops and is wiped", func(t *testing.T, goesOn func()) {
		redis.Wipe()
		goesOn()
		require.Len(t, c.shop.Items("/customers?phone="+c.audience[7][1:]), 1)
		startAll(t, redis)
		require.Len(t, c.shop.Items("/customers?phone="+c.audience[8][1:]), 1)
	})
	during("RabbitMQ restarts and is purged", func(t *testing.T, goesOn func()) {
		rabbit.Kill()
		goesOn()
		startAll(t, rabbit)
		awaitConsumers(t, rabbit.URL)
		goesOn()
		onQueue(t, rabbit.URL, func(channel *amqp.Channel) {
			_, err := channel.QueuePurge(ticketQueue, false)
			require.NoError(t, err)
			_, err = channel.QueueDelete(ticketQueue, false, false, false) // This loses the tickets that are held, too.
			require.NoError(t, err)
		})
		awaitConsumers(t, rabbit.URL)
	})
	during("OpenSearch stops", func(t *testing.T, goesOn func()) {
		search.Kill()
		goesOn()
		require.Len(t, c.shop.Call("GET /messages?state=accepted&limit=5", nil)["items"], 5)
		startAll(t, search)
	})
	for _, node := range c.nodes {
		require.NotContains(t, node.log(), "loopback-only")
		require.NotContains(t, node.log(), c.audience[0][3:])
	}
}

func TestACampaignOutlastsOneOfThreeBrokers(t *testing.T) {
	brokers := []*servertest.Server{servertest.New(t, servertest.RabbitMQ), servertest.New(t, servertest.RabbitMQ), servertest.New(t, servertest.RabbitMQ)}
	servertest.Join(brokers...)
	startAll(t, brokers...)
	_, second, _ := strings.Cut(brokers[1].URL, "@")
	_, first, _ := strings.Cut(brokers[0].URL, "@")
	config := apptest.EmptyConfig(t)
	config.AMQP = brokers[2].URL + "," + second + "," + first // Every node begins on the one that is killed.
	c := startCluster(t, config)
	c.survives(t, func(goesOn func()) {
		awaitConsumers(t, brokers[0].URL)
		brokers[2].Kill()
		goesOn()
		for _, node := range c.nodes {
			apptest.Until(t, "it has moved to the next broker", func() bool { return strings.Contains(node.log(), second) })
		}
	})
}

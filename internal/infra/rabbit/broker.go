// Package rabbit keeps work queues in RabbitMQ's quorum queues.
//
// A queue "x" has a companion "x.retry", in which a failed message waits out its delay before the broker puts it back.
// What fails every try, or keeps ending its consumers, goes to the one queue "dead".
package rabbit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/hongyan-sms/hongyan/internal/infra/address"
	"github.com/hongyan-sms/hongyan/internal/infra/queue"
)

const (
	// A silent peer is given up on after about three of these.
	heartbeat      = 2 * time.Second
	dialTimeout    = 3 * time.Second
	reconnectDelay = 500 * time.Millisecond
	alarmTTL       = time.Minute
)

var (
	errDown    = errors.New("no broker is connected")
	errBlocked = errors.New("the broker is short of memory or disk, and takes no messages")
)

// Broker is a connection to one of a cluster's brokers, which moves to another when that one is lost.
type Broker struct {
	urls    []*url.URL
	prefix  string
	retries func() queue.Retries
	log     *slog.Logger

	conn atomic.Pointer[amqp.Connection]
	// blockedUntil outlasts a connection, since a new connection learns of an alarm only once it has published.
	blockedUntil atomic.Int64
	// declaring holds a mutex for each queue.
	declaring    sync.Map
	stop         context.CancelFunc
	reconnecting sync.WaitGroup
}

// Open connects to amqp://user:password@host:port,host:port/vhost?prefix=hongyan.
func Open(raw string, retries func() queue.Retries, log *slog.Logger) (*Broker, error) {
	urls, err := address.Split(raw, "amqp", "amqps")
	if err != nil {
		return nil, err
	}
	options, err := readOptions(urls)
	if err != nil {
		return nil, err
	}
	b := &Broker{urls: urls, prefix: cmp.Or(options.Get("prefix"), "hongyan") + ".", retries: retries, log: log}
	if err := b.connect(); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	b.stop = stop
	b.reconnecting.Go(func() { b.keepConnected(ctx) })
	return b, nil
}

// connect tries each address once, beginning after the one that it tried last.
func (b *Broker) connect() (failures error) {
	for range b.urls {
		next := b.urls[0]
		b.urls = append(b.urls[1:], next)
		conn, err := amqp.DialConfig(next.String(), amqp.Config{Heartbeat: heartbeat})
		if err == nil {
			b.conn.Store(conn)
			return nil
		}
		failures = errors.Join(failures, fmt.Errorf("%s: %w", next.Host, err))
	}
	return failures
}

func (b *Broker) keepConnected(ctx context.Context) {
	for ctx.Err() == nil {
		b.watchConnection(ctx, b.conn.Load())
		for pause(ctx) {
			if b.connect() == nil {
				b.log.InfoContext(ctx, "connected to RabbitMQ again", "address", b.conn.Load().RemoteAddr().String())
				break
			}
		}
	}
}

// watchConnection records the broker's alarms until the connection or ctx ends.
func (b *Broker) watchConnection(ctx context.Context, conn *amqp.Connection) {
	defer context.AfterFunc(ctx, func() { closeConn(conn) })()
	for alarm := range conn.NotifyBlocked(make(chan amqp.Blocking, 1)) {
		b.blockedUntil.Store(0)
		if alarm.Active {
			b.blockedUntil.Store(time.Now().Add(alarmTTL).UnixMilli())
		}
	}
	if ctx.Err() == nil {
		b.log.WarnContext(ctx, "the connection to RabbitMQ is lost")
	}
}

func closeConn(conn *amqp.Connection) { _ = conn.CloseDeadline(time.Now().Add(time.Second)) }

// pause waits for reconnectDelay, and reports false if ctx ends first.
func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(reconnectDelay):
		return true
	}
}

// Ping implements queue.Queue.
func (b *Broker) Ping(context.Context) error {
	switch {
	case b.conn.Load().IsClosed():
		return errDown
	case time.Now().UnixMilli() < b.blockedUntil.Load():
		return errBlocked
	}
	return nil
}

// Close implements queue.Queue.
func (b *Broker) Close() error {
	b.stop()
	b.reconnecting.Wait()
	closeConn(b.conn.Load())
	return nil
}

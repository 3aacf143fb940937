// Package queuetest is the suite that every queue.Queue passes.
package queuetest

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/queue"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
)

// Retries is what the queue under test must be given.
func Retries() queue.Retries { return queue.Retries{Tries: 3, Delay: 200 * time.Millisecond} }

// Next waits for a value.
func Next[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(time.Minute):
		require.Fail(t, "nothing came")
	}
	return value
}

// background runs work until the test ends, or until it is stopped.
func background(t *testing.T, work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	t.Cleanup(running.Wait)
	return func() {
		cancel()
		running.Wait()
	}
}

// Collect consumes a queue until the test ends.
func Collect(t *testing.T, q queue.Queue, name string) <-chan queue.Message {
	handled := make(chan queue.Message, 1000)
	background(t, func(ctx context.Context) {
		q.Consume(ctx, name, 4, func(_ context.Context, m queue.Message) error {
			handled <- m
			return nil
		})
	})
	return handled
}

// Run gives each test an empty queue.
func Run(t *testing.T, open func(*testing.T) queue.Queue) {
	for name, test := range map[string]func(*testing.T, queue.Queue){
		"what was published waits for its own consumer": separatesQueues, "a failure is retried later, and then dead": retriesThenDeadLetters,
		"no more than so many are handled at once": bounded, "what a stopped consumer held comes again": redelivers,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			q := open(t)
			require.NoError(t, q.Ping(t.Context()))
			test(t, q)
		})
	}
}

func separatesQueues(t *testing.T, q queue.Queue) {
	require.NoError(t, queue.Topic[string]("other").Publish(t.Context(), q, "other"))
	require.NoError(t, queue.Topic[int]("work").Publish(trace.With(t.Context(), "trace"), q, 1, 2, 3))
	handled := make(chan string, 10)
	background(t, func(ctx context.Context) {
		queue.Topic[int]("work").Consume(ctx, q, 2, func(ctx context.Context, n int) error {
			handled <- fmt.Sprint(trace.ID(ctx), n)
			return nil
		})
	})
	require.ElementsMatch(t, []string{"trace1", "trace2", "trace3"}, []string{Next(t, handled), Next(t, handled), Next(t, handled)})
	require.JSONEq(t, `"other"`, string(Next(t, Collect(t, q, "other")).Body))
	require.Empty(t, handled)
}

func retriesThenDeadLetters(t *testing.T, q queue.Queue) {
	tries, offered := make(chan time.Time, 10), make(chan queue.Dead, 10)
	background(t, func(ctx context.Context) {
		q.Consume(ctx, "work", 1, func(context.Context, queue.Message) error {
			tries <- time.Now()
			return errors.New("no luck")
		})
	})
	var offers atomic.Int32
	background(t, func(ctx context.Context) {
		q.Drain(ctx, func(_ context.Context, dead queue.Dead) error {
			offered <- dead
			if offers.Add(1) == 1 {
				return errors.New("the table is away")
			}
			return nil
		})
	})
	message := queue.Message{Body: []byte("毒"), TraceID: "trace"}
	require.NoError(t, q.Publish(t.Context(), "work", message))
	dead := Next(t, offered)
	require.NotEmpty(t, dead.ID)
	require.Equal(t, queue.Dead{Message: message, ID: dead.ID, Queue: "work", Cause: "no luck"}, dead)
	require.Equal(t, dead, Next(t, offered))
	require.Len(t, tries, Retries().Tries)
	first := <-tries
	require.Greater(t, (<-tries).Sub(first), Retries().Delay/2)
}

func bounded(t *testing.T, q queue.Queue) {
	require.NoError(t, q.Publish(t.Context(), "work", make([]queue.Message, 20)...))
	var running atomic.Int32
	seen, proceed := make(chan int32, 20), make(chan struct{})
	defer close(proceed)
	background(t, func(ctx context.Context) {
		q.Consume(ctx, "work", 3, func(context.Context, queue.Message) error {
			seen <- running.Add(1)
			<-proceed
			running.Add(-1)
			return nil
		})
	})
	require.ElementsMatch(t, []int32{1, 2, 3}, []int32{Next(t, seen), Next(t, seen), Next(t, seen)})
	for range 17 { // Each that ends lets one more begin.
		proceed <- struct{}{}
		require.EqualValues(t, 3, Next(t, seen))
	}
}

func redelivers(t *testing.T, q queue.Queue) {
	require.NoError(t, q.Publish(t.Context(), "work", queue.Message{Body: []byte("held")}))
	held := make(chan queue.Message, 1)
	stop := background(t, func(ctx context.Context) {
		q.Consume(ctx, "work", 1, func(ctx context.Context, m queue.Message) error {
			held <- m
			<-ctx.Done()
			return ctx.Err()
		})
	})
	Next(t, held)
	stop()
	require.Equal(t, "held", string(Next(t, Collect(t, q, "work")).Body))
}

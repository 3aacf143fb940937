package queue

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// A publisher that finds the queue full keeps its row, and tries again.
const memoryCapacity = 10_000

var errFull = errors.New("the queue is full")

// Memory keeps queues in the process, so a message reaches only this node.
type Memory struct {
	retries func() Retries
	queues  sync.Map
	dead    chan Dead
}

type queuedMessage struct {
	Message
	tries int
}

// NewMemory returns empty queues.
func NewMemory(retries func() Retries) *Memory {
	return &Memory{retries: retries, dead: make(chan Dead)}
}

func (m *Memory) queue(name string) chan queuedMessage {
	found, ok := m.queues.Load(name)
	if !ok {
		found, _ = m.queues.LoadOrStore(name, make(chan queuedMessage, memoryCapacity))
	}
	return found.(chan queuedMessage)
}

func (m *Memory) put(name string, message queuedMessage) error {
	select {
	case m.queue(name) <- message:
		return nil
	default:
		return errFull
	}
}

// Publish implements Queue.
func (m *Memory) Publish(_ context.Context, name string, messages ...Message) error {
	for _, message := range messages {
		if err := m.put(name, queuedMessage{Message: message}); err != nil {
			return err
		}
	}
	return nil
}

// Consume implements Queue.
func (m *Memory) Consume(ctx context.Context, name string, concurrency int, handle Handler) {
	var workers sync.WaitGroup
	defer workers.Wait()
	for range concurrency {
		workers.Go(func() {
			for ctx.Err() == nil {
				select {
				case <-ctx.Done():
				case message := <-m.queue(name):
					if err := handle(ctx, message.Message); err != nil {
						m.failed(ctx, name, message, err)
					}
				}
			}
		})
	}
}

func (m *Memory) failed(ctx context.Context, name string, message queuedMessage, cause error) {
	retries := m.retries()
	switch {
	case ctx.Err() != nil:
		_ = m.put(name, message)
	case message.tries+1 < retries.Tries:
		message.tries++
		time.AfterFunc(retries.Delay, func() { _ = m.put(name, message) })
	default:
		select {
		case m.dead <- Dead{Message: message.Message, ID: ident.New().String(), Queue: name, Cause: cause.Error()}:
		case <-ctx.Done():
		}
	}
}

// Drain implements Queue.
func (m *Memory) Drain(ctx context.Context, save func(context.Context, Dead) error) {
	for {
		select {
		case <-ctx.Done():
			return
		case dead := <-m.dead:
			for save(ctx, dead) != nil && ctx.Err() == nil {
				time.Sleep(m.retries().Delay)
			}
		}
	}
}

// Ping implements Queue.
func (m *Memory) Ping(context.Context) error { return nil }

// Close implements Queue.
func (m *Memory) Close() error { return nil }

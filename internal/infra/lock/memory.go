package lock

import (
	"context"
	"sync"
	"time"
)

// Memory keeps locks in the process. The zero value has none, and a name is kept until it is released.
type Memory struct {
	mu   sync.Mutex
	held map[string]holding
}

type holding struct {
	holder string
	until  time.Time
}

// Take implements Locker.
func (m *Memory) Take(_ context.Context, name, holder string, ttl time.Duration) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if held := m.held[name]; held.holder != holder && time.Now().Before(held.until) {
		return ErrTaken
	}
	if m.held == nil {
		m.held = map[string]holding{}
	}
	m.held[name] = holding{holder, time.Now().Add(ttl)}
	return nil
}

// Extend implements Locker.
func (m *Memory) Extend(ctx context.Context, name, holder string, ttl time.Duration) error {
	return m.Take(ctx, name, holder, ttl)
}

// Release implements Locker.
func (m *Memory) Release(_ context.Context, name, holder string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.held[name].holder == holder {
		delete(m.held, name)
	}
	return nil
}

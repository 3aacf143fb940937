package limit

import (
	"container/list"
	"context"
	"sync"
	"time"
)

// sweptPerTake is more windows than a Take adds, so expired windows are removed in the end and no one call pays for
// them all.
const sweptPerTake = 4

// Memory keeps windows in the process.
type Memory struct {
	clock      func() time.Time
	started    time.Time
	maxWindows int

	mu sync.Mutex
	// Each span has its own table, so that a flood of short windows pushes out no long one. So have the markers.
	tables map[tableKey]*table
}

type tableKey struct {
	span   time.Duration
	marker bool
}

// NewMemory returns a limiter that keeps at most maxWindows windows of each span. Beyond that it evicts the least
// recently used, so a window that keeps refusing stays.
func NewMemory(clock func() time.Time, maxWindows int) *Memory {
	return &Memory{clock: clock, started: clock(), maxWindows: maxWindows, tables: map[tableKey]*table{}}
}

// Take implements Limiter, and never fails.
func (m *Memory) Take(_ context.Context, windows ...Window) (verdict Verdict, _ error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := m.clock().Sub(m.started)
	for i, w := range windows {
		found := m.table(w).find(w.Key)
		if found == nil {
			continue
		}
		wait := found.wait(now, w.Limit)
		if wait > 0 && w.Marker {
			return Verdict{}, nil
		}
		if wait > verdict.Wait {
			verdict = Verdict{Wait: wait, Full: i}
		}
	}
	if !verdict.Allowed() {
		return verdict, nil
	}
	for _, w := range windows {
		t := m.table(w)
		t.findOrAdd(w.Key).add(now, w.Span)
		t.sweep(now, m.maxWindows)
	}
	return Verdict{Undo: func(context.Context) error {
		m.undo(now, windows)
		return nil
	}}, nil
}

func (m *Memory) undo(taken time.Duration, windows []Window) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, w := range windows {
		if found := m.table(w).find(w.Key); found != nil {
			found.remove(taken, w.Span)
		}
	}
}

// Forget implements Limiter, and never fails.
func (m *Memory) Forget(_ context.Context, windows ...Window) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, w := range windows {
		if t := m.table(w); t.byKey[w.Key] != nil {
			t.byUse.Remove(t.byKey[w.Key])
			delete(t.byKey, w.Key)
		}
	}
	return nil
}

func (m *Memory) table(w Window) *table {
	key := tableKey{w.Span, w.Marker}
	if m.tables[key] == nil {
		m.tables[key] = &table{byKey: map[string]*list.Element{}}
	}
	return m.tables[key]
}

// table holds counters, the most recently used at the front.
type table struct {
	byKey map[string]*list.Element
	byUse list.List
}

func (t *table) find(key string) *counter {
	element := t.byKey[key]
	if element == nil {
		return nil
	}
	t.byUse.MoveToFront(element)
	return element.Value.(*counter)
}

func (t *table) findOrAdd(key string) *counter {
	if t.byKey[key] == nil {
		t.byKey[key] = t.byUse.PushFront(&counter{key: key})
	}
	return t.find(key)
}

func (t *table) sweep(now time.Duration, maxWindows int) {
	for range sweptPerTake {
		last := t.byUse.Back()
		oldest := last.Value.(*counter)
		oldest.expire(now)
		if oldest.events > 0 && t.byUse.Len() <= maxWindows {
			return
		}
		t.byUse.Remove(last)
		delete(t.byKey, oldest.key)
	}
}

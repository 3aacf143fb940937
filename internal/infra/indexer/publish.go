package indexer

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer/store"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/infra/queue"
)

const (
	publishEvery = 500 * time.Millisecond
	// However far behind the index is, only this many of the oldest marks are in the queue.
	mostOut = 256
	// A mark that is still there is published again, which is what refills a purged queue.
	publishAgainAfter = 30 * time.Second
	// An event is about one bulk of rows. A wider range counts as a full block.
	rowsPerEvent, fullBlock = 16_384, 1024
	indexers                = 2
)

// event names blocks that have a mark.
type event []Key

func (m *Indexer) topic() queue.Topic[event] {
	return queue.Topic[event]("index." + m.source.Name + ".v1")
}

// Run publishes and indexes until ctx ends.
func (m *Indexer) Run(ctx context.Context) {
	if m == nil {
		return
	}
	var background sync.WaitGroup
	defer background.Wait()
	background.Go(func() { loop.Run(ctx, m.log, "rebuild an index", time.Second, nil, m.markAll) })
	background.Go(func() {
		m.topic().Consume(ctx, m.queue, indexers, func(ctx context.Context, e event) error {
			m.warn(ctx, m.indexAll(ctx, e))
			return ctx.Err() // The marks bring a failed event back, so no outage makes dead letters.
		})
	})
	loop.Run(ctx, m.log, "publish to an index", publishEvery, nil, m.publish)
}

func (m *Indexer) warn(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		m.log.WarnContext(ctx, "indexing waits for a retry", "error", err)
	}
}

func (m *Indexer) publish(ctx context.Context) (bool, error) {
	due, err := m.tables.Due(ctx, m.db, time.Now(), mostOut)
	if err != nil {
		return false, fmt.Errorf("list the due marks: %w", err)
	}
	due = notOut(due)
	if len(due) == 0 {
		return false, nil
	}
	if reachable := m.index.Ping(ctx) == nil; !reachable {
		return false, nil
	}
	events, err := m.take(ctx, due)
	if err != nil {
		return false, fmt.Errorf("claim marks: %w", err)
	}
	if len(events) == 0 {
		return false, nil
	}
	if err := m.topic().Publish(ctx, m.queue, events...); err != nil {
		m.warn(ctx, m.indexAll(ctx, events...)) // With the queue down, this node does the work.
	}
	return false, nil
}

func notOut(marks []store.Mark) []store.Mark {
	return slices.DeleteFunc(marks, func(mark store.Mark) bool { return mark.OutUntil.After(time.Now()) })
}

// claim makes events of the marks that no other node has claimed meanwhile.
func (m *Indexer) take(ctx context.Context, marks []store.Mark) (events []event, err error) {
	slices.SortFunc(marks, func(a, b store.Mark) int { return compare(a.Key, b.Key) })
	err = m.db.Write(ctx, func(tx *db.Tx) error {
		events = nil
		room := int64(0)
		for _, mark := range marks {
			taken, err := m.tables.Take(ctx, tx, mark, time.Now().Add(publishAgainAfter))
			if err != nil {
				return err
			}
			if !taken {
				continue
			}
			if room <= 0 {
				events = append(events, nil)
				room = rowsPerEvent
			}
			events[len(events)-1] = append(events[len(events)-1], mark.Key)
			room -= min(mark.Last-mark.First+1, fullBlock)
		}
		return nil
	})
	return events, err
}

func (m *Indexer) indexAll(ctx context.Context, events ...event) error {
	var workers errgroup.Group
	workers.SetLimit(indexers)
	for _, e := range events {
		workers.Go(func() error { return m.handle(ctx, e) })
	}
	return workers.Wait()
}

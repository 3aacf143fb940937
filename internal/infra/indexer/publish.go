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
	publishInterval = 500 * time.Millisecond
	// However far behind the index is, only this many of the oldest marks are in the queue.
	maxPublished = 256
	// A mark that is still there is published again, which is what refills a purged queue.
	claimTTL = 30 * time.Second
	// An event is about one bulk of rows. A wider range counts as a full block.
	rowsPerEvent, fullBlock = 16_384, 1024
	indexWorkers            = 2
)

// event names blocks that have a mark.
type event []Key

func (ix *Indexer) topic() queue.Topic[event] {
	return queue.Topic[event]("index." + ix.source.Name + ".v1")
}

// Run publishes and indexes until ctx ends.
func (ix *Indexer) Run(ctx context.Context) {
	if ix == nil {
		return
	}
	var background sync.WaitGroup
	defer background.Wait()
	background.Go(func() { loop.Run(ctx, ix.log, "rebuild an index", time.Second, nil, ix.markAll) })
	background.Go(func() {
		ix.topic().Consume(ctx, ix.queue, indexWorkers, func(ctx context.Context, e event) error {
			ix.warn(ctx, ix.indexAll(ctx, e))
			return ctx.Err() // The marks bring a failed event back, so no outage makes dead letters.
		})
	})
	loop.Run(ctx, ix.log, "publish to an index", publishInterval, nil, ix.publish)
}

func (ix *Indexer) warn(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		ix.log.WarnContext(ctx, "indexing waits for a retry", "error", err)
	}
}

func (ix *Indexer) publish(ctx context.Context) (bool, error) {
	due, err := ix.tables.Due(ctx, ix.db, time.Now(), maxPublished)
	if err != nil {
		return false, fmt.Errorf("list the due marks: %w", err)
	}
	due = unclaimed(due)
	if len(due) == 0 {
		return false, nil
	}
	if ix.index.Ping(ctx) != nil {
		return false, nil //nolint:nilerr // The marks wait until the index is back.
	}
	events, err := ix.claim(ctx, due)
	if err != nil {
		return false, fmt.Errorf("claim marks: %w", err)
	}
	if len(events) == 0 {
		return false, nil
	}
	if err := ix.topic().Publish(ctx, ix.queue, events...); err != nil {
		ix.warn(ctx, ix.indexAll(ctx, events...)) // With the queue down, this node does the work.
	}
	return false, nil
}

func unclaimed(marks []store.Mark) []store.Mark {
	return slices.DeleteFunc(marks, func(mark store.Mark) bool { return mark.ClaimedUntil.After(time.Now()) })
}

// claim makes events of the marks that no other node has claimed meanwhile.
func (ix *Indexer) claim(ctx context.Context, marks []store.Mark) (events []event, err error) {
	slices.SortFunc(marks, func(a, b store.Mark) int { return compare(a.Key, b.Key) })
	err = ix.db.Write(ctx, func(tx *db.Tx) error {
		events = nil
		room := int64(0)
		for _, mark := range marks {
			taken, err := ix.tables.Claim(ctx, tx, mark, time.Now().Add(claimTTL))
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

func (ix *Indexer) indexAll(ctx context.Context, events ...event) error {
	var workers errgroup.Group
	workers.SetLimit(indexWorkers)
	for _, e := range events {
		workers.Go(func() error { return ix.handle(ctx, e) })
	}
	return workers.Wait()
}

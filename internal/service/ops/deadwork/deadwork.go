// Package deadwork drains the queues' dead letters into a table, where the operator can see and replay them.
package deadwork

import (
	"cmp"
	"context"
	"math"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/queue"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/page"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/ops/store"
)

var (
	errNotFound  = problem.Define(problem.NotFound, "not_found", "there is no such dead work", "该死信不存在")
	errNoQueue   = problem.Define(problem.Unavailable, "queue_unavailable", "the queue did not take it; try again shortly", "队列暂不可用，请稍后重试")
	textDeadWork = alert.DefineText("Messages of the work queues that failed every try: %d. Mend the cause, and replay them.",
		"有 %d 条队列消息多次处理失败，请排除原因后重放。")
)

// DeadWork is a queue's message that failed every try.
type DeadWork = store.DeadWork

// Service stores and replays dead work.
type Service struct {
	db    *db.DB
	queue queue.Queue
}

// New returns the service.
func New(database *db.DB, work queue.Queue) *Service { return &Service{db: database, queue: work} }

// Run moves dead letters into the table until ctx ends.
func (s *Service) Run(ctx context.Context) {
	s.queue.Drain(ctx, func(ctx context.Context, dead queue.Dead) error {
		return store.AddDeadWork(ctx, s.db, DeadWork{
			ID: cmp.Or(max(ident.Parse(dead.ID), 0), ident.New()), Queue: storable(dead.Queue, 64), Body: storable(string(dead.Body), 1<<20),
			Cause: storable(dead.Cause, 2000), TraceID: storable(dead.TraceID, 32), DiedAt: time.Now(),
		})
	})
}

// storable truncates a text and makes it valid UTF-8, so that a foreign message in the queue cannot block the drain for
// ever.
func storable(text string, maxBytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), maxBytes)], "?")
}

// List returns dead work, newest first.
func (s *Service) List(ctx context.Context, request page.Request) (page.Of[DeadWork], error) {
	return page.Read(request, ident.ID(math.MaxInt64), func(d DeadWork) ident.ID { return d.ID },
		func(before ident.ID, limit int) ([]DeadWork, error) {
			return store.DeadWorkBefore(ctx, s.db, before, limit)
		})
}

// Replay puts a message back into its queue, with a fresh count of tries.
func (s *Service) Replay(ctx context.Context, id ident.ID) (DeadWork, error) {
	dead, err := store.GetDeadWork(ctx, s.db, id)
	if err != nil {
		return dead, db.OrElse(err, errNotFound.New())
	}
	if s.queue.Publish(ctx, dead.Queue, queue.Message{Body: []byte(dead.Body), TraceID: dead.TraceID}) != nil {
		return dead, errNoQueue.New()
	}
	return dead, store.DeleteDeadWork(ctx, s.db, id)
}

// Discard deletes a message without replaying it.
func (s *Service) Discard(ctx context.Context, id ident.ID) (DeadWork, error) {
	dead, err := store.GetDeadWork(ctx, s.db, id)
	if err != nil {
		return dead, db.OrElse(err, errNotFound.New())
	}
	return dead, store.DeleteDeadWork(ctx, s.db, id)
}

// Conditions is an alert.Watch.
func (s *Service) Conditions(ctx context.Context) ([]alert.Condition, error) {
	count, err := store.CountDeadWork(ctx, s.db)
	if count == 0 {
		return nil, err
	}
	return []alert.Condition{{Kind: alert.DeadWork, Severity: alert.Warning, Text: textDeadWork.New(count)}}, nil
}

package dispatch

import (
	"context"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// A span for each call of a campaign would crowd all others out of the exporter.
const bulkSpansPerSecond = 10

// wire makes calls, each on a goroutine of its own, so a slow channel holds up only its own.
type wire struct {
	log *slog.Logger
	// idle reaches goroutines that have ended a call. Their stacks are grown already, which is much of a call's cost.
	idle chan *Call
	// first rings when a call has ended, and enough when half of those in flight have.
	first, enough loop.Signal
	bulkSpans     *rate.Limiter

	mutex    sync.Mutex
	inFlight int
	ended    []*Call
}

func newWire(log *slog.Logger) *wire {
	return &wire{log: log, idle: make(chan *Call), first: loop.NewSignal(), enough: loop.NewSignal(), bulkSpans: rate.NewLimiter(bulkSpansPerSecond, bulkSpansPerSecond)}
}

func (w *wire) start(calls []*Call) {
	w.mutex.Lock()
	w.inFlight += len(calls)
	w.mutex.Unlock()
	for _, c := range calls {
		select {
		case w.idle <- c:
		default:
			go w.work(c)
		}
	}
}

func (w *wire) work(c *Call) {
	for ; c != nil; c = <-w.idle {
		w.make(c)
		w.mutex.Lock()
		w.inFlight, w.ended = w.inFlight-1, append(w.ended, c)
		if len(w.ended) == 1 {
			w.first.Notify()
		}
		if len(w.ended) >= w.inFlight {
			w.enough.Notify()
		}
		w.mutex.Unlock()
	}
}

// release ends the goroutines that a quiet node no longer needs.
func (w *wire) release() {
	for {
		select {
		case w.idle <- nil:
		default:
			return
		}
	}
}

func (w *wire) close() { close(w.idle) }

// take returns the calls that have ended.
func (w *wire) take() (ended []*Call) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.first.Clear()
	w.enough.Clear()
	ended, w.ended = w.ended, nil
	return ended
}

func (w *wire) busy() bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.inFlight+len(w.ended) > 0
}

// await returns when there is reason for another round, or after a time.
func (w *wire) await(ctx context.Context, work loop.Signal, most time.Duration) {
	if most == 0 {
		return
	}
	select {
	case <-ctx.Done():
	case <-work:
	case <-time.After(most):
		if most == pollInterval {
			w.release()
		}
	case <-w.first:
		select {
		case <-w.enough:
		case <-time.After(linger):
		}
	}
}

// make always gives the call one result for each message.
func (w *wire) make(c *Call) {
	messages, traced := c.Compose(), c.context()
	if trace.Recording() && (c.claim.batch.Lane != store.BulkLane || w.bulkSpans.Allow()) {
		var end func(error)
		traced, end = trace.Start(traced, "send "+c.claim.way.Kind)
		defer func() { end(c.fault()) }()
	}
	ctx, cancel := context.WithDeadline(traced, c.claim.Deadline)
	defer cancel()
	defer func() {
		if cause := recover(); cause != nil || len(c.Answer.Results) != len(messages) {
			w.log.ErrorContext(ctx, "an adapter failed", "channel", c.claim.Channel, "panic", cause, "stack", string(debug.Stack()))
			c.Answer = provider.All(messages, provider.Unknown, "adapter_failed")
		}
	}()
	began := time.Now()
	c.Answer = c.claim.sender.Send(ctx, messages)
	c.Took = time.Since(began)
	for i := range c.Answer.Results {
		c.Answer.Results[i].Code = provider.Clip(c.Answer.Results[i].Code, provider.LongestCode)
	}
}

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
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
)

// bulkSpansPerSecond limits the trace spans of the bulk lane. One for each call of a campaign would crowd all other
// spans out of the exporter.
const bulkSpansPerSecond = 10

// callPool makes each call on a goroutine of its own, so that a slow channel delays no other, and keeps the calls that
// have ended for the next round.
type callPool struct {
	log *slog.Logger
	// idle passes a call to a worker that has finished another, or nil to stop that worker. Workers are reused because
	// growing a new goroutine's stack is much of a call's cost.
	idle chan *Call
	// firstEnded is notified when a call has ended, and halfEnded when as many have ended as are still in flight.
	firstEnded, halfEnded loop.Signal
	bulkSpans             *rate.Limiter

	mutex    sync.Mutex
	inFlight int
	ended    []*Call
}

func newCallPool(log *slog.Logger) *callPool {
	return &callPool{
		log:        log,
		idle:       make(chan *Call),
		firstEnded: loop.NewSignal(),
		halfEnded:  loop.NewSignal(),
		bulkSpans:  rate.NewLimiter(bulkSpansPerSecond, bulkSpansPerSecond),
	}
}

// start gives each call to an idle worker, or to a new one. It does not block.
func (p *callPool) start(calls []*Call) {
	p.mutex.Lock()
	p.inFlight += len(calls)
	p.mutex.Unlock()
	for _, c := range calls {
		select {
		case p.idle <- c:
		default:
			go p.work(c)
		}
	}
}

func (p *callPool) work(c *Call) {
	for c != nil {
		p.send(c)
		p.finish(c)
		c = <-p.idle
	}
}

// send makes a call. Even if the adapter panics or miscounts, the call ends with one result for each message.
func (p *callPool) send(c *Call) {
	messages := c.Compose()
	traced := c.traceContext()
	if trace.Recording() && (c.claim.batch.Lane() != policy.BulkLane || p.bulkSpans.Allow()) {
		var end func(error)
		traced, end = trace.Start(traced, "send "+c.claim.route.Kind)
		defer func() { end(c.channelError()) }()
	}
	ctx, cancel := context.WithDeadline(traced, c.claim.Deadline)
	defer cancel()
	defer func() {
		if cause := recover(); cause != nil || len(c.Answer.Results) != len(messages) {
			p.log.ErrorContext(ctx, "an adapter failed", "channel", c.claim.Channel, "panic", cause, "stack", string(debug.Stack()))
			c.Answer = provider.All(messages, provider.Unknown, "adapter_failed")
		}
	}()
	began := time.Now()
	c.Answer = c.claim.sender.Send(ctx, messages)
	c.Took = time.Since(began)
	for i := range c.Answer.Results {
		c.Answer.Results[i].Code = provider.Truncate(c.Answer.Results[i].Code, provider.MaxCodeLength)
	}
}

func (p *callPool) finish(c *Call) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.inFlight--
	p.ended = append(p.ended, c)
	if len(p.ended) == 1 {
		p.firstEnded.Notify()
	}
	if len(p.ended) >= p.inFlight {
		p.halfEnded.Notify()
	}
}

// takeEnded removes and returns the calls that have ended.
func (p *callPool) takeEnded() []*Call {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.firstEnded.Clear()
	p.halfEnded.Clear()
	ended := p.ended
	p.ended = nil
	return ended
}

// busy reports whether any call is in flight, or has ended and not been taken.
func (p *callPool) busy() bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.inFlight+len(p.ended) > 0
}

// wait returns when there is new work, when calls have ended, or after the timeout. After the first call ends it
// lingers for more, so that one round records many.
func (p *callPool) wait(ctx context.Context, work loop.Signal, timeout time.Duration) {
	if timeout == 0 {
		return
	}
	select {
	case <-ctx.Done():
	case <-work:
	case <-time.After(timeout):
		if timeout == pollInterval { // The node has been idle for the longest wait.
			p.stopIdleWorkers()
		}
	case <-p.firstEnded:
		select {
		case <-p.halfEnded:
		case <-time.After(linger):
		}
	}
}

func (p *callPool) stopIdleWorkers() {
	for {
		select {
		case p.idle <- nil:
		default:
			return
		}
	}
}

// close stops every worker once it is idle. No call may be started afterwards.
func (p *callPool) close() { close(p.idle) }

package dispatch

import (
	"context"
	"log/slog"
	"runtime/debug"
	"time"

	"golang.org/x/time/rate"

	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
)

// bulkSpansPerSecond limits the trace spans of the bulk lane. One for each call of a campaign would crowd all other
// spans out of the exporter.
const bulkSpansPerSecond = 10

// workerIdleTimeout is how long a worker waits for another call. Workers are reused because growing a new goroutine's stack
// is much of a call's cost.
const workerIdleTimeout = time.Second

// callPool makes each call on a goroutine of its own, so that a slow channel delays no other.
type callPool struct {
	log *slog.Logger
	// idle passes a call to a worker that has finished another.
	idle      chan *Call
	ended     func(*Call)
	bulkSpans *rate.Limiter
}

func newCallPool(log *slog.Logger, ended func(*Call)) *callPool {
	return &callPool{log: log, idle: make(chan *Call), ended: ended, bulkSpans: rate.NewLimiter(bulkSpansPerSecond, bulkSpansPerSecond)}
}

// start gives each call to an idle worker, or to a new one. It does not block.
func (p *callPool) start(calls []*Call) {
	for _, c := range calls {
		select {
		case p.idle <- c:
		default:
			go p.work(c)
		}
	}
}

func (p *callPool) work(c *Call) {
	timeout := time.NewTimer(workerIdleTimeout)
	for c != nil {
		p.send(c)
		p.ended(c)
		timeout.Reset(workerIdleTimeout)
		select {
		case c = <-p.idle:
		case <-timeout.C:
			return
		}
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

// close stops every worker once it is idle. No call may be started afterwards.
func (p *callPool) close() { close(p.idle) }

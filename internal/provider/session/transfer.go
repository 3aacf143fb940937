package session

import (
	"context"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

const (
	// A part's response is awaited for the message's time divided by this, before the next part goes without it.
	responseWaitDivisor  = 20
	deferredResponsesTTL = 10 * time.Minute
	// delayedAfter is how many throttles show that other messages are starving a begun one. One throttle is usual as
	// the rate rises.
	delayedAfter = 2
)

// transfer submits the parts of a message that the pacer has let begin. Each part waits for the one before to be
// accepted, so that a refusal of the first leaves nothing with the provider. But some providers respond only once they
// have all the parts, so after a silence the rest are sent anyway. A part that was certainly not taken is sent again
// unchanged, on the next connection if need be.
type transfer struct {
	*reservation
	parts []PDU
	// unsent are the indexes of the parts still to write, in order.
	unsent          []int
	references      [][]string
	results         chan partResult
	inFlight, taken int
	backoff         time.Duration
	// failure is the last result other than an acceptance, unless a worse one has ended the transfer.
	failure provider.Result
	ended   bool
	// throttles counts the parts throttled since the message began.
	throttles int
}

type partResult struct {
	provider.Result
	index int
	took  time.Duration
	// lost is the connection that the part went over, if that connection is unusable.
	lost *conn
}

func newTransfer(r *reservation, parts []PDU) *transfer {
	t := &transfer{
		reservation: r, parts: parts, references: make([][]string, len(parts)), results: make(chan partResult, len(parts)),
		failure: provider.Result{Outcome: provider.NotTaken, Code: codeTimeout},
	}
	for i := range parts {
		t.unsent = append(t.unsent, i)
	}
	return t
}

func (t *transfer) run(ctx context.Context) provider.Result {
	defer t.finish()
	pacer := t.sender.pacer
	grace := timeLeft(ctx) / responseWaitDivisor
	// pipelined is set when parts go without waiting for responses, and withheld if the first got none in time.
	pipelined := len(t.parts) > 1 && pacer.defersResponses()
	withheld := false
	t.writeNext(ctx)
	for t.inFlight > 0 || t.hasMoreToSend() {
		switch {
		case !t.hasMoreToSend():
			t.handleResult(<-t.results)
		case t.inFlight > 0 && !pipelined:
			select {
			case part := <-t.results:
				t.handleResult(part)
			case <-time.After(grace):
				pipelined = true
				withheld = t.taken == 0
			}
		default:
			pacer.resume(ctx, len(t.unsent), t.backoff)
			for range len(t.results) {
				t.handleResult(<-t.results)
			}
			if ctx.Err() != nil {
				t.ended = true
			}
			if t.hasMoreToSend() {
				t.writeNext(ctx)
			}
		}
	}
	if withheld && t.taken == len(t.parts) {
		pacer.update(func(now time.Time) { pacer.deferredResponsesUntil = now.Add(deferredResponsesTTL) })
	}
	return t.result()
}

// hasMoreToSend is also false once the provider has refused every part so far, since the message has then not begun.
func (t *transfer) hasMoreToSend() bool {
	return len(t.unsent) > 0 && !t.ended && t.taken+t.inFlight > 0
}

func (t *transfer) writeNext(ctx context.Context) {
	if t.acquire(ctx) != "" {
		t.backoff = nextBackoff(t.backoff)
		t.ended = !t.sender.isRunning()
		return
	}
	c := t.conn
	sent := time.Now()
	index := t.unsent[0]
	t.unsent = t.unsent[1:]
	t.inFlight++
	pending, callErr := c.send(ctx, t.parts[index], t.slot)
	if callErr != nil {
		t.handleResult(partResult{Result: unanswered(callErr), index: index, lost: c})
		return
	}
	go func() {
		part := partResult{index: index, lost: c}
		if pdu, callErr := c.await(ctx, pending); callErr != nil {
			part.Result = unanswered(callErr)
		} else {
			part.Result = c.submitResult(pdu)
			if part.Code != Unbound {
				part.lost = nil
			}
		}
		part.took = time.Since(sent)
		t.sender.pacer.record(sent, part.Result)
		t.results <- part
	}()
}

func (t *transfer) handleResult(part partResult) {
	t.inFlight--
	if part.lost != nil && part.lost == t.conn {
		t.release()
	}
	switch part.Outcome {
	case provider.Accepted:
		t.references[part.index] = part.References
		t.taken++
		t.backoff = 0
		t.sender.pacer.release(1)
	case provider.NotTaken, provider.Retry:
		t.unsent = append(t.unsent, part.index)
		slices.Sort(t.unsent)
		if !t.ended && part.Code != codeTimeout { // A timeout must not hide the earlier failure that used up the time.
			t.failure = part.Result
		}
		switch {
		case t.taken == 0: // The other parts' refusals may be on their way.
			t.backoff = 2 * part.took
		case isThrottle(part.Result): // The pacer does the waiting.
			t.countThrottle()
		default:
			t.backoff = nextBackoff(t.backoff)
		}
	default:
		t.ended = true
		if t.failure.Outcome != provider.Unknown {
			t.failure = part.Result
		}
	}
}

// countThrottle keeps new messages from beginning, once this one has been throttled delayedAfter times, until it ends.
// A provider gives its capacity to whichever part comes first, so their parts could otherwise starve this message until
// its time is up.
func (t *transfer) countThrottle() {
	t.throttles++
	if t.throttles == delayedAfter {
		t.sender.pacer.update(func(time.Time) { t.sender.pacer.delayed++ })
	}
}

func (t *transfer) finish() {
	pacer := t.sender.pacer
	pacer.update(func(time.Time) {
		pacer.outstanding -= len(t.parts) - t.taken
		if t.throttles >= delayedAfter {
			pacer.delayed--
		}
	})
}

func (t *transfer) result() provider.Result {
	if t.taken == 0 {
		return t.failure
	}
	whole := provider.Result{Outcome: provider.Accepted}
	if t.taken < len(t.parts) {
		whole = provider.Result{Outcome: provider.Unknown, Code: "partly_sent:" + t.failure.Code}
	}
	for _, reference := range slices.Concat(t.references...) {
		if !slices.Contains(whole.References, reference) { // Some providers give every part the same ID.
			whole.References = append(whole.References, reference)
		}
	}
	return whole
}

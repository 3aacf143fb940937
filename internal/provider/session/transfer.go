package session

import (
	"context"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

const (
	// A part's response is awaited for the message's time divided by this, before the next part goes without it.
	answerShare = 20
	joinsFor    = 10 * time.Minute
	// delayedAfter is how many throttles show that other messages are starving a begun one. One throttle is usual as
	// the rate rises.
	delayedAfter = 2
)

// transfer submits the parts of a message that the pacer has let begin. Each part waits for the one before to be
// accepted, so that a refusal of the first leaves nothing with the provider. But some providers respond only once they
// have all the parts, so after a silence the rest are sent anyway. A part that was certainly not taken is sent again
// unchanged, on the next connection if need be.
type transfer struct {
	*seat
	parts []Frame
	// unsent are the indexes of the parts still to write, in order.
	unsent         []int
	references     [][]string
	answers        chan partAnswer
	awaited, taken int
	hold           time.Duration
	// failure is the last result other than an acceptance, unless a worse one has ended the transfer.
	setback provider.Result
	ended   bool
	// throttles counts the parts throttled since the message began.
	throttles int
}

type partAnswer struct {
	provider.Result
	index int
	took  time.Duration
	// lost is the connection that the part went over, if that connection is unusable.
	lost *conn
}

func newTransfer(r *seat, parts []Frame) *transfer {
	t := &transfer{
		seat: r, parts: parts, references: make([][]string, len(parts)), answers: make(chan partAnswer, len(parts)),
		setback: provider.Result{Outcome: provider.NotTaken, Code: codeTimeout},
	}
	for i := range parts {
		t.unsent = append(t.unsent, i)
	}
	return t
}

func (t *transfer) run(ctx context.Context) provider.Result {
	defer t.finish()
	pace := t.link.pace
	grace := timeLeft(ctx) / answerShare
	// pipelined is set when parts go without waiting for responses, and withheld if the first got none in time.
	pipelined := len(t.parts) > 1 && pace.joins()
	withheld := false
	t.writeNext(ctx)
	for t.awaited > 0 || t.wantsMore() {
		switch {
		case !t.wantsMore():
			t.hear(<-t.answers)
		case t.awaited > 0 && !pipelined:
			select {
			case answer := <-t.answers:
				t.hear(answer)
			case <-time.After(grace):
				pipelined = true
				withheld = t.taken == 0
			}
		default:
			pace.resume(ctx, len(t.unsent), t.hold)
			for range len(t.answers) {
				t.hear(<-t.answers)
			}
			if ctx.Err() != nil {
				t.ended = true
			}
			if t.wantsMore() {
				t.writeNext(ctx)
			}
		}
	}
	if withheld && t.taken == len(t.parts) {
		pace.change(func(now time.Time) { pace.joinsUntil = now.Add(joinsFor) })
	}
	return t.result()
}

// hasMoreToSend is also false once the provider has refused every part so far, since the message has then not begun.
func (t *transfer) wantsMore() bool { return len(t.unsent) > 0 && !t.ended && t.taken+t.awaited > 0 }

func (t *transfer) writeNext(ctx context.Context) {
	if t.take(ctx) != "" {
		t.hold = longer(t.hold)
		t.ended = !t.link.runs()
		return
	}
	c := t.conn
	sent := time.Now()
	index := t.unsent[0]
	t.unsent = t.unsent[1:]
	t.awaited++
	call, fault := c.ask(ctx, t.parts[index], t.place)
	if fault != nil {
		t.hear(partAnswer{Result: unanswered(fault), index: index, lost: c})
		return
	}
	go func() {
		answer := partAnswer{index: index, lost: c}
		if frame, fault := c.await(ctx, call); fault != nil {
			answer.Result = unanswered(fault)
		} else {
			answer.Result = c.submitted(frame)
			if answer.Code != LoggedOut {
				answer.lost = nil
			}
		}
		answer.took = time.Since(sent)
		t.link.pace.record(sent, answer.Result)
		t.answers <- answer
	}()
}

func (t *transfer) hear(answer partAnswer) {
	t.awaited--
	if answer.lost != nil && answer.lost == t.conn {
		t.leave()
	}
	switch answer.Outcome {
	case provider.Accepted:
		t.references[answer.index] = answer.References
		t.taken++
		t.hold = 0
		t.link.pace.release(1)
	case provider.NotTaken, provider.Retry:
		t.unsent = append(t.unsent, answer.index)
		slices.Sort(t.unsent)
		if !t.ended && answer.Code != codeTimeout { // A timeout must not hide the earlier failure that used up the time.
			t.setback = answer.Result
		}
		switch {
		case t.taken == 0: // The other parts' refusals may be on their way.
			t.hold = 2 * answer.took
		case isThrottle(answer.Result): // The pacer does the waiting.
			t.delay()
		default:
			t.hold = longer(t.hold)
		}
	default:
		t.ended = true
		if t.setback.Outcome != provider.Unknown {
			t.setback = answer.Result
		}
	}
}

// countThrottle keeps new messages from beginning, once this one has been throttled delayedAfter times, until it ends.
// A provider gives its capacity to whichever part comes first, so their parts could otherwise starve this message until
// its time is up.
func (t *transfer) delay() {
	t.throttles++
	if t.throttles == delayedAfter {
		t.link.pace.change(func(time.Time) { t.link.pace.delayed++ })
	}
}

func (t *transfer) finish() {
	pace := t.link.pace
	pace.change(func(time.Time) {
		pace.owed -= len(t.parts) - t.taken
		if t.throttles >= delayedAfter {
			pace.delayed--
		}
	})
}

func (t *transfer) result() provider.Result {
	if t.taken == 0 {
		return t.setback
	}
	whole := provider.Result{Outcome: provider.Accepted}
	if t.taken < len(t.parts) {
		whole = provider.Result{Outcome: provider.Unknown, Code: "partly_sent:" + t.setback.Code}
	}
	for _, reference := range slices.Concat(t.references...) {
		if !slices.Contains(whole.References, reference) { // Some providers give every part the same ID.
			whole.References = append(whole.References, reference)
		}
	}
	return whole
}

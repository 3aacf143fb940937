package session

import (
	"context"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/provider"
)

const (
	// A part's answer is awaited for one in so many of its message's time before the next part goes without it.
	answerShare = 20
	joinsFor    = 10 * time.Minute
	// delayedAfter is how many throttles show that a begun message is losing its turns. One is usual as the pace rises.
	delayedAfter = 2
)

// transfer submits the parts of a message that the pace has let begin. Each waits for the one before to be accepted, so
// that a refusal of the first leaves nothing with the provider. But some answer only once they have all the parts, so
// silence has the rest follow. A part that was certainly not taken goes again as it was, on the next connection if need be.
type transfer struct {
	*seat
	parts []Frame
	// unsent are the indexes of the parts still to write, in order.
	unsent         []int
	references     [][]string
	answers        chan partAnswer
	awaited, taken int
	hold           time.Duration
	// setback is the last answer that was no acceptance, unless a worse one has ended the transfer.
	setback provider.Result
	ended   bool
	// throttles counts the parts throttled since the message began.
	throttles int
}

type partAnswer struct {
	provider.Result
	index int
	took  time.Duration
	// lost is the connection that it went over, if that is of no more use.
	lost *conn
}

func newTransfer(s *seat, parts []Frame) *transfer {
	t := &transfer{
		seat: s, parts: parts, references: make([][]string, len(parts)), answers: make(chan partAnswer, len(parts)),
		setback: provider.Result{Outcome: provider.NotTaken, Code: codeTimeout},
	}
	for i := range parts {
		t.unsent = append(t.unsent, i)
	}
	return t
}

func (t *transfer) run(ctx context.Context) provider.Result {
	pace, grace := t.link.pace, timeLeft(ctx)/answerShare
	defer t.finish()
	together, withheld := len(t.parts) > 1 && pace.joins(), false
	for t.writeNext(ctx); t.awaited > 0 || t.wantsMore(); {
		switch {
		case !t.wantsMore():
			t.hear(<-t.answers)
		case t.awaited > 0 && !together:
			select {
			case answer := <-t.answers:
				t.hear(answer)
			case <-time.After(grace):
				together, withheld = true, t.taken == 0
			}
		default:
			pace.resume(ctx, len(t.unsent), t.hold)
			for range len(t.answers) {
				t.hear(<-t.answers)
			}
			if t.ended = t.ended || ctx.Err() != nil; t.wantsMore() {
				t.writeNext(ctx)
			}
		}
	}
	if withheld && t.taken == len(t.parts) {
		pace.change(func(now time.Time) { pace.joinsUntil = now.Add(joinsFor) })
	}
	return t.result()
}

// wantsMore is false too once the provider has refused all that it was given, since nothing is begun then.
func (t *transfer) wantsMore() bool { return len(t.unsent) > 0 && !t.ended && t.taken+t.awaited > 0 }

func (t *transfer) writeNext(ctx context.Context) {
	if t.take(ctx) != "" {
		t.hold, t.ended = longer(t.hold), !t.link.runs()
		return
	}
	c, index, sent := t.conn, t.unsent[0], time.Now()
	t.unsent, t.awaited = t.unsent[1:], t.awaited+1
	call, fault := c.ask(ctx, t.parts[index], t.place)
	if fault != nil {
		t.hear(partAnswer{Result: unanswered(fault), index: index, lost: c})
		return
	}
	go func() {
		answer := partAnswer{index: index, lost: c}
		if frame, fault := c.await(ctx, call); fault != nil {
			answer.Result = unanswered(fault)
		} else if answer.Result = c.submitted(frame); answer.Code != LoggedOut {
			answer.lost = nil
		}
		answer.took = time.Since(sent)
		t.link.pace.record(sent, answer.Result)
		t.answers <- answer
	}()
}

func (t *transfer) hear(answer partAnswer) {
	if t.awaited--; answer.lost != nil && answer.lost == t.conn {
		t.leave()
	}
	switch answer.Outcome {
	case provider.Accepted:
		t.references[answer.index], t.taken, t.hold = answer.References, t.taken+1, 0
		t.link.pace.release(1)
	case provider.NotTaken, provider.Retry:
		t.unsent = append(t.unsent, answer.index)
		slices.Sort(t.unsent)
		if !t.ended && answer.Code != codeTimeout { // The deadline only ends what an earlier answer caused.
			t.setback = answer.Result
		}
		switch {
		case t.taken == 0: // The other parts' refusals may be on their way.
			t.hold = 2 * answer.took
		case isThrottle(answer.Result): // The pace does the waiting.
			t.delay()
		default:
			t.hold = longer(t.hold)
		}
	default:
		if t.ended = true; t.setback.Outcome != provider.Unknown {
			t.setback = answer.Result
		}
	}
}

// delay keeps new messages from beginning until this one is over. A provider gives its room to whichever part comes
// first, so their parts could otherwise take every turn until this message's time is up.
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

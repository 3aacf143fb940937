package dispatch

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// line is a batch's pending messages during its turn: first the retries that are due, then those never claimed.
type line struct {
	batch *ledger.Batch
	facts *policy.Batch
	// verdict is the batch's own: it passes, or it drops every message.
	verdict           policy.Verdict
	quantum, examined int
}

// advance checks messages in order, and places those that pass until the fleet has no room for the next. A batch that
// has ended needs no fleet.
func (l *line) advance(ctx context.Context, into *fleet) error {
	now := l.batch.Tx.Now
	sources := []time.Time{now, {}}
	if into == nil {
		sources[0] = now.AddDate(1, 0, 0) // Its retries need not wait to be dropped.
	} else if into.probing() {
		sources[0], sources[1] = sources[1], sources[0] // A message that has failed before says less about the channel.
	}
	for _, retriesDueBy := range sources {
		for more, dropped := true, 0; more; {
			limit := l.quantum - l.examined
			if into != nil {
				limit = min(limit, l.reach(into)*(dropped+1)) // Read further ahead where many are left out.
			}
			if limit <= 0 {
				return nil
			}
			candidates, err := l.batch.Candidates(ctx, retriesDueBy, limit)
			if err != nil {
				return err
			}
			used, marked := l.examine(candidates, into)
			more, dropped = used == limit, dropped+used-marked
			if err := l.consume(ctx, candidates[:used], retriesDueBy.IsZero(), used == len(candidates) && used < limit); err != nil {
				return err
			}
		}
	}
	return nil
}

// reach is how many messages are worth reading. A single message is looked at even with no room, as it may have expired.
func (l *line) reach(into *fleet) int {
	room := into.room()
	if room == 0 && l.batch.Campaign != 0 {
		into.stop(^route.Set(0))
		return 0
	}
	return max(room, 1)
}

// examine returns how many candidates it has dealt with, and how many of those it marked.
func (l *line) examine(candidates []store.Candidate, into *fleet) (used, marked int) {
	// Single messages may share a recipient, whose history was read before any of them was marked.
	histories := map[string]policy.History{}
	for i := range candidates {
		c := &candidates[i]
		if history, seen := histories[c.Recipient]; seen {
			c.Checks.History = history
		}
		verdict := l.verdict
		if verdict.Passes() {
			verdict = l.facts.CheckRecipient(&c.Checks)
		}
		switch {
		case c.State != messaging.Pending: // Evidence or an erasure has overtaken its retry.
		case !verdict.Passes():
			l.batch.Drop(&c.Message, verdict.Drop, verdict.Reason, "")
		case !into.place(c):
			return i, marked
		case c.State == messaging.Sending:
			if marked++; l.batch.Campaign == 0 {
				histories[c.Recipient] = c.Checks.History
			}
		}
	}
	return len(candidates), marked
}

// consume takes the candidates that were dealt with out of the line.
func (l *line) consume(ctx context.Context, used []store.Candidate, fresh, exhausted bool) error {
	l.examined += len(used)
	switch {
	case !fresh:
		seqs := make([]int64, len(used))
		for i := range used {
			seqs[i] = used[i].Seq
		}
		return store.RemoveRetries(ctx, l.batch.Tx.SQL, l.batch.Batch, seqs)
	case exhausted:
		l.batch.NextSeq = l.batch.LastSeq + 1
	case len(used) > 0:
		l.batch.NextSeq = used[len(used)-1].Seq + 1
	}
	return nil
}

package dispatch

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/policy"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// unclaimed is the zero time, with which ledger.Batch.Candidates reads the unclaimed messages instead of the retries.
var unclaimed time.Time

// pendingQueue reads one batch's pending messages during its turn, and runs each recipient's checks. The messages come
// from two sources: the retries that are due, and the unclaimed messages from the batch's NextSeq on.
type pendingQueue struct {
	batch  *ledger.Batch
	checks *policy.Batch
	// batchVerdict passes, drops every message, or makes them wait.
	batchVerdict policy.Verdict
	// limit is the most messages to examine in this turn.
	limit    int
	examined int
	// nextExpiry is that of the last message that had to wait because its batch does.
	nextExpiry time.Time
}

// send gives the messages that pass their checks to the router, until it has no room or the limit is reached.
func (q *pendingQueue) send(ctx context.Context, router *router) error {
	first, second := q.batch.Tx.Now, unclaimed // The due retries go first.
	if router.canProbe() {
		// A message that has failed before says less about the channel, so a probe prefers an unclaimed one.
		first, second = second, first
	}
	if err := q.process(ctx, first, router); err != nil {
		return err
	}
	return q.process(ctx, second, router)
}

// drop ends the messages of a batch that is cancelled or has expired, including retries that are not due yet.
func (q *pendingQueue) drop(ctx context.Context) error {
	if err := q.process(ctx, q.batch.Tx.Now.AddDate(1, 0, 0), nil); err != nil {
		return err
	}
	return q.process(ctx, unclaimed, nil)
}

// dropExpired ends the first messages of a waiting batch, as far as they have expiries of their own that have passed. It
// returns when to look again, which is no later than until.
func (q *pendingQueue) dropExpired(ctx context.Context, until time.Time) (time.Time, error) {
	// In a copy of the data, a pending message may have been sent.
	isCopy := slices.Contains(q.checks.Holds, policy.OldCopyHold) || slices.Contains(q.checks.Holds, policy.RestoreHold)
	if q.batch.Traits().Staged || isCopy {
		return until, nil
	}
	for _, source := range []time.Time{q.batch.Tx.Now, unclaimed} {
		if err := q.process(ctx, source, nil); err != nil {
			return until, err
		}
		if !q.nextExpiry.IsZero() {
			until = earlier(until, q.nextExpiry)
		}
	}
	if q.examined == q.limit {
		return q.batch.Tx.Now, nil
	}
	return until, nil
}

// process works through one source, a page at a time: the retries due by retriesDueBy or, if that is zero, the
// unclaimed messages. The router is nil if no message may be sent.
func (q *pendingQueue) process(ctx context.Context, retriesDueBy time.Time, router *router) error {
	skipped := 0
	for {
		pageSize := q.limit - q.examined
		if router != nil {
			// The more messages have turned out not to be sent, the further ahead it reads.
			pageSize = min(pageSize, router.readAhead()*(skipped+1))
		}
		if pageSize <= 0 {
			return nil
		}
		page, err := q.batch.Candidates(ctx, retriesDueBy, pageSize)
		if err != nil {
			return err
		}
		handled, marked := q.examine(page, router)
		q.examined += handled
		skipped += handled - marked

		if retriesDueBy.IsZero() {
			q.advanceCursor(page, handled, pageSize)
		} else if err := q.removeRetries(ctx, page[:handled]); err != nil {
			return fmt.Errorf("remove retries: %w", err)
		}
		if handled < pageSize { // The source is empty, or the router has no room.
			return nil
		}
	}
}

// examine drops or routes the candidates in order, and stops at the first that has to wait. It returns how many it has
// handled, and how many of those it has marked as sending.
func (q *pendingQueue) examine(candidates []store.Candidate, router *router) (handled, marked int) {
	// Single messages may share a recipient, whose history was read before any of them was marked.
	histories := map[string]policy.History{}
	for i := range candidates {
		c := &candidates[i]
		if c.State != messaging.Pending { // Evidence or an erasure has changed it since its retry was queued.
			continue
		}
		if history, seen := histories[c.Recipient]; seen {
			c.Checks.History = history
		}
		verdict := q.batchVerdict
		if verdict.Waits() && !c.Checks.Expired {
			q.nextExpiry = c.ExpiresAt
			return i, marked
		}
		if verdict.Drop == 0 {
			verdict = q.checks.CheckRecipient(&c.Checks)
		}
		if !verdict.Passes() {
			q.batch.Drop(&c.Message, verdict.Drop, verdict.Reason, "")
			continue
		}
		if !router.assign(c) {
			return i, marked
		}
		if c.State == messaging.Sending {
			marked++
			if !q.batch.Traits().Staged {
				histories[c.Recipient] = c.Checks.History
			}
		}
	}
	return len(candidates), marked
}

// advanceCursor moves NextSeq past the unclaimed messages that were handled. After a short page that was handled whole,
// no pending message is left, so it moves to the end of the batch.
func (q *pendingQueue) advanceCursor(page []store.Candidate, handled, pageSize int) {
	switch {
	case handled == len(page) && len(page) < pageSize:
		q.batch.NextSeq = q.batch.LastSeq + 1
	case handled > 0:
		q.batch.NextSeq = page[handled-1].Seq + 1
	}
}

func (q *pendingQueue) removeRetries(ctx context.Context, handled []store.Candidate) error {
	seqs := make([]int64, len(handled))
	for i := range handled {
		seqs[i] = handled[i].Seq
	}
	return store.RemoveRetries(ctx, q.batch.Tx.SQL, q.batch.Batch, seqs)
}

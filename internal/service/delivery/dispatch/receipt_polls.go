package dispatch

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	pollReceiptsEvery = 10 * time.Second
	// A receipt is overdue after the first, and is no longer asked for after the second.
	receiptOverdueAfter, maxReceiptAge = 30 * time.Minute, 72 * time.Hour
	receiptsPerPoll                    = 50
	pollLease                          = 2 * time.Minute
)

// PollReceipts asks a provider about one page of accepted messages whose receipts are overdue.
func (d *Dispatcher) PollReceipts(ctx context.Context) (more bool, err error) {
	now := d.Ledger.Now()
	poll, err := store.DuePoll(ctx, d.Ledger.DB, now)
	if err != nil {
		return false, db.OrElse(err, nil)
	}
	due, taken := poll.DueAt, false
	poll.DueAt = now.Add(pollLease)
	err = d.Ledger.DB.Write(ctx, func(tx *db.Tx) (err error) {
		taken, err = store.UpdatePoll(ctx, tx, poll, due)
		return err
	})
	if err != nil || !taken {
		return true, err
	}
	channel, err := store.GetChannel(ctx, d.Ledger.DB, poll.Merchant, poll.Channel)
	if err != nil {
		return false, err
	}
	overdue, err := store.WithoutReceipts(ctx, d.Ledger.DB, poll, now.Add(-maxReceiptAge), now.Add(-receiptOverdueAfter), receiptsPerPoll)
	if err != nil {
		return false, err
	}
	asked := xslices.Map(overdue, func(m messaging.Message) messaging.MessageID {
		return messaging.MessageID{Batch: poll.Batch, Seq: m.Seq}
	})
	found, unanswered := d.ask(ctx, poll.Merchant, channel, asked, pollLease/2)
	if unanswered != nil {
		d.Log.WarnContext(ctx, "asking for receipts failed", "channel", channel.ID, "error", unanswered)
	}
	return true, d.Ledger.WriteBatch(ctx, poll.Merchant, poll.Batch, func(batch *ledger.Batch) error {
		for _, id := range asked {
			if receipt := found[id.String()].Receipt; receipt != nil {
				m, _, err := batch.Message(ctx, id.Seq)
				if err != nil {
					return err
				}
				if _, err := batch.ApplyLookupReceipt(ctx, &m, channel.ID, *receipt); err != nil {
					return err
				}
			}
		}
		next, err := nextPoll(ctx, batch, poll, overdue, unanswered != nil)
		if err == nil {
			_, err = store.UpdatePoll(ctx, batch.Tx.SQL, next, poll.DueAt)
		}
		return err
	})
}

// nextPoll goes on to the next page, or begins again after a wait that grows with the age of what is left.
func nextPoll(ctx context.Context, batch *ledger.Batch, poll store.Poll, asked []messaging.Message, failed bool) (store.Poll, error) {
	now := batch.Tx.Now
	if len(asked) == receiptsPerPoll {
		if poll.NextSeq = asked[len(asked)-1].Seq + 1; !failed { // Otherwise it sits out its lease.
			poll.DueAt = now
		}
		return poll, nil
	}
	newest, err := store.NewestAccepted(ctx, batch.Tx.SQL, poll)
	if poll.NextSeq, poll.DueAt = 0, (time.Time{}); now.Sub(newest) < maxReceiptAge {
		poll.DueAt = now.Add(max(now.Sub(newest), receiptOverdueAfter))
	}
	return poll, err
}

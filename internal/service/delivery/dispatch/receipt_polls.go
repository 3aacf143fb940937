package dispatch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/ledger"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	receiptPollInterval = 10 * time.Second
	// A receipt is asked for from receiptOverdueAfter until maxReceiptAge after its message was sent.
	receiptOverdueAfter = 30 * time.Minute
	maxReceiptAge       = 72 * time.Hour
	receiptsPerPoll     = 50
	pollLeaseTTL        = 2 * time.Minute
)

// PollReceipts asks a provider about one page of accepted messages whose receipts are overdue. It reports whether
// another poll may be due.
func (d *Dispatcher) PollReceipts(ctx context.Context) (more bool, err error) {
	now := d.Ledger.Now()
	poll, err := store.DuePoll(ctx, d.Ledger.DB, now)
	if errors.Is(err, db.ErrNoRows) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("find due poll: %w", err)
	}
	leased, err := d.leasePoll(ctx, &poll, now)
	if err != nil {
		return true, fmt.Errorf("lease poll: %w", err)
	}
	if !leased {
		return true, nil
	}
	channel, err := store.GetChannel(ctx, d.Ledger.DB, poll.Merchant, poll.Channel)
	if err != nil {
		return false, fmt.Errorf("read channel: %w", err)
	}
	overdue, err := store.WithoutReceipts(ctx, d.Ledger.DB, poll, now.Add(-maxReceiptAge), now.Add(-receiptOverdueAfter), receiptsPerPoll)
	if err != nil {
		return false, fmt.Errorf("read overdue messages: %w", err)
	}
	ids := xslices.Map(overdue, func(m messaging.Message) messaging.MessageID {
		return messaging.MessageID{Batch: poll.Batch, Seq: m.Seq}
	})
	findings, findErr := d.findAtProvider(ctx, poll.Merchant, channel, ids, pollLeaseTTL/2)
	if findErr != nil {
		d.Log.WarnContext(ctx, "asking for receipts failed", "channel", channel.ID, "error", findErr)
	}
	return true, d.Ledger.WriteBatch(ctx, poll.Merchant, poll.Batch, func(batch *ledger.Batch) error {
		if err := applyPolledReceipts(ctx, batch, channel.ID, ids, findings); err != nil {
			return fmt.Errorf("apply receipts: %w", err)
		}
		next, err := nextPoll(ctx, batch, poll, overdue, findErr != nil)
		if err != nil {
			return fmt.Errorf("schedule next poll: %w", err)
		}
		_, err = store.UpdatePoll(ctx, batch.Tx.SQL, next, poll.DueAt)
		return err
	})
}

// leasePoll moves a poll's due time on, and reports whether this node was the first to do so.
func (d *Dispatcher) leasePoll(ctx context.Context, poll *store.Poll, now time.Time) (leased bool, err error) {
	wasDueAt := poll.DueAt
	poll.DueAt = now.Add(pollLeaseTTL)
	err = d.Ledger.DB.Write(ctx, func(tx *db.Tx) (err error) {
		leased, err = store.UpdatePoll(ctx, tx, *poll, wasDueAt)
		return err
	})
	return leased, err
}

func applyPolledReceipts(ctx context.Context, batch *ledger.Batch, channel ident.ID, ids []messaging.MessageID, findings map[string]provider.LookupResult) error {
	for _, id := range ids {
		receipt := findings[id.String()].Receipt
		if receipt == nil {
			continue
		}
		m, _, err := batch.Message(ctx, id.Seq)
		if err != nil {
			return err
		}
		if _, err := batch.ApplyLookupReceipt(ctx, &m, channel, *receipt); err != nil {
			return err
		}
	}
	return nil
}

// nextPoll returns a poll as it is after a page. After a full page it goes on to the next. After the last it starts
// again, with a wait that grows with the age of the newest message without a receipt, or ends once that is too old.
func nextPoll(ctx context.Context, batch *ledger.Batch, poll store.Poll, page []messaging.Message, failed bool) (store.Poll, error) {
	now := batch.Tx.Now
	if len(page) == receiptsPerPoll {
		poll.NextSeq = page[len(page)-1].Seq + 1
		if !failed { // After a failure, the next page waits until the lease ends.
			poll.DueAt = now
		}
		return poll, nil
	}
	newest, err := store.NewestAccepted(ctx, batch.Tx.SQL, poll)
	if err != nil {
		return poll, err
	}
	poll.NextSeq = 0
	poll.DueAt = time.Time{}
	if age := now.Sub(newest); age < maxReceiptAge {
		poll.DueAt = now.Add(max(age, receiptOverdueAfter))
	}
	return poll, nil
}

package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
	"github.com/hongyan-sms/hongyan/internal/infra/keyring"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Ledger runs the transactions that change messages.
type Ledger struct {
	DB     *db.DB
	Keys   *keyring.Keyring
	Outbox *outbox.Outbox
	Clock  func() time.Time
	// Work is notified after a commit that has given a batch work, to wake this node's dispatcher.
	Work loop.Signal
	// Index is nil unless the message log is copied to a search index.
	Index *indexer.Indexer
	// OnOutcome, if set, is called after a commit, for each group of messages that reached an outcome in it.
	OnOutcome func(context.Context, OutcomeCount)
}

// Now returns the current time, truncated to the precision with which times are stored.
func (l *Ledger) Now() time.Time { return l.Clock().UTC().Truncate(time.Millisecond) }

// Digest returns the keyed hash that is stored in place of an erased recipient. It differs between merchants.
func (l *Ledger) Digest(merchant ident.Merchant, recipient string) []byte {
	return l.Keys.Digest("recipient", merchant.String()+"/"+recipient)
}

// ReplyDigest returns the keyed hash that is stored in place of an erased reply. It covers only what the provider gave,
// so it is the same for every merchant on the channel, and does not depend on which numbers match a masked sender.
func (l *Ledger) ReplyDigest(reply store.Reply) []byte {
	sender := cmp.Or(reply.MaskedSender, reply.Phone)
	return l.Keys.Digest("reply", fmt.Sprintf("%s %q %q %q", reply.Channel, sender, reply.Reference, reply.Text))
}

// Write runs work in a transaction with one merchant's account locked.
func (l *Ledger) Write(ctx context.Context, merchant ident.Merchant, work func(*Tx) error) error {
	return l.WriteAll(ctx, []ident.Merchant{merchant}, work)
}

// WriteBatch is Write for work on one batch. It returns db.ErrNoRows if the merchant has no such batch.
func (l *Ledger) WriteBatch(ctx context.Context, merchant ident.Merchant, id ident.ID, work func(*Batch) error) error {
	return l.Write(ctx, merchant, func(tx *Tx) error {
		batch, err := tx.Batch(ctx, merchant, id)
		if err != nil {
			return err
		}
		return work(batch)
	})
}

// WriteAll runs work in a transaction with several merchants' accounts locked. It locks them from the highest ID down,
// which puts the platform's last, so that no two writers wait for each other. An error from work is returned as it is.
func (l *Ledger) WriteAll(ctx context.Context, merchants []ident.Merchant, work func(*Tx) error) error {
	merchants = slices.Compact(slices.Sorted(slices.Values(merchants)))
	slices.Reverse(merchants)
	var tx *Tx
	err := l.DB.Write(ctx, func(sql *db.Tx) error {
		tx = &Tx{SQL: sql, ledger: l, accounts: map[ident.Merchant]*lockedAccount{}, events: map[subscriber][]messaging.Notification{}}
		for _, merchant := range merchants {
			if _, err := tx.lock(ctx, merchant); err != nil {
				return err
			}
		}
		tx.Now = l.Now()
		if err := work(tx); err != nil {
			return err
		}
		return tx.save(ctx)
	})
	if err != nil {
		return err
	}
	l.afterCommit(ctx, tx)
	return nil
}

// afterCommit wakes the loops that a transaction has given work, and reports its outcomes.
func (l *Ledger) afterCommit(ctx context.Context, tx *Tx) {
	if tx.hasWork {
		l.Work.Notify()
	}
	if tx.wroteOutbox {
		l.Outbox.Wake()
	}
	for _, outcome := range tx.outcomes {
		l.OnOutcome(ctx, outcome)
	}
}

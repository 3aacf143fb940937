// Package ledger is the only way to change the ledger. Whatever moves a message also moves its totals, its billing, its
// slot under the frequency cap and its batch's report, in one transaction, so no crash can set them apart.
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

// Reported is the event that tells a campaign that its batch has finished, or has work again.
const Reported outbox.Topic[messaging.Report] = "batch.reported.v1"

// Ledger opens the books.
type Ledger struct {
	DB     *db.DB
	Keys   *keyring.Keyring
	Outbox *outbox.Outbox
	Clock  func() time.Time
	// Work rings when a commit has given a batch work.
	Work loop.Signal
	// Index is nil unless the log is in a search index.
	Index *indexer.Indexer
	// OnOutcome, if there is one, is told after each commit.
	OnOutcome func(context.Context, OutcomeCount)
}

// Now is the time, as exactly as it is stored.
func (l *Ledger) Now() time.Time { return l.Clock().UTC().Truncate(time.Millisecond) }

// Digest is what stands for a merchant's erased customer. It differs between merchants.
func (l *Ledger) Digest(merchant ident.Merchant, recipient string) []byte {
	return l.Keys.Digest("recipient", merchant.String()+"/"+recipient)
}

// ReplyDigest is what stands for an erased reply. It is made of what the provider gave, so it is the same for every
// merchant on the channel, and whichever numbers a masked sender fits by then.
func (l *Ledger) ReplyDigest(reply store.Reply) []byte {
	sender := cmp.Or(reply.MaskedSender, reply.Phone)
	return l.Keys.Digest("reply", fmt.Sprintf("%s %q %q %q", reply.Channel, sender, reply.Reference, reply.Text))
}

// Tx is one transaction on some merchants' messages.
type Tx struct {
	SQL *db.Tx
	// Now is read once the locks are held, so that a wait for them shortens no deadline.
	Now time.Time

	ledger               *Ledger
	accounts             map[ident.Merchant]*lockedAccount
	events               map[subscriber][]messaging.Notification
	batches              []*Batch
	outcomes             []OutcomeCount
	blacklistEvents      []ident.ID
	hasWork, wroteOutbox bool
}

type lockedAccount struct {
	store.Account
	original store.Meters
}

// Write runs work with one merchant's account locked.
func (l *Ledger) Write(ctx context.Context, merchant ident.Merchant, work func(*Tx) error) error {
	return l.WriteAll(ctx, []ident.Merchant{merchant}, work)
}

// WriteBatch runs work on one batch, or returns db.ErrNoRows.
func (l *Ledger) WriteBatch(ctx context.Context, merchant ident.Merchant, id ident.ID, work func(*Batch) error) error {
	return l.Write(ctx, merchant, func(tx *Tx) error {
		batch, err := tx.Batch(ctx, merchant, id)
		if err != nil {
			return err
		}
		return work(batch)
	})
}

// WriteAll locks accounts from the highest ID down to the platform's, so that no two writers wait for each other.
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
	if tx.hasWork {
		l.Work.Notify()
	}
	if tx.wroteOutbox {
		l.Outbox.Wake()
	}
	for _, outcome := range tx.outcomes {
		l.OnOutcome(ctx, outcome)
	}
	return nil
}

func (tx *Tx) lock(ctx context.Context, merchant ident.Merchant) (taken bool, err error) {
	if tx.accounts[merchant] != nil {
		return false, nil
	}
	account, err := store.LockAccount(ctx, tx.SQL, merchant)
	tx.accounts[merchant] = &lockedAccount{Account: account, original: account.Meters}
	return true, err
}

// LockPlatform keeps other nodes off the room and the pace of the platform's channels. It reports whether it has only
// now taken the lock, so that what was read of them before may be out of date.
func (tx *Tx) LockPlatform(ctx context.Context) (bool, error) { return tx.lock(ctx, store.Platform) }

// Account returns a locked merchant's account. Changes to its Meters are stored at the commit.
func (tx *Tx) Account(merchant ident.Merchant) *store.Account { return &tx.accounts[merchant].Account }

func (tx *Tx) save(ctx context.Context) error {
	for _, batch := range tx.batches { // A flush may announce an opt-out.
		if err := batch.Flush(ctx); err != nil {
			return err
		}
	}
	if err := tx.saveEvents(ctx); err != nil {
		return err
	}
	for _, batch := range tx.batches {
		if err := batch.save(ctx); err != nil {
			return err
		}
	}
	for _, account := range tx.accounts {
		if account.Meters == account.original {
			continue
		}
		if err := store.SaveMeters(ctx, tx.SQL, &account.Account); err != nil {
			return err
		}
	}
	return nil
}

// Batch returns a locked merchant's batch, or db.ErrNoRows. Changes to its fields are stored at the commit.
func (tx *Tx) Batch(ctx context.Context, merchant ident.Merchant, id ident.ID) (*Batch, error) {
	for _, batch := range tx.batches {
		if batch.ID == id && batch.Merchant == merchant {
			return batch, nil
		}
	}
	stored, err := store.GetBatch(ctx, tx.SQL, merchant, id)
	if err != nil {
		return nil, err
	}
	return tx.track(stored), nil
}

// AddBatch stores a new, empty batch.
func (tx *Tx) AddBatch(ctx context.Context, fresh store.Batch) (*Batch, error) {
	fresh.CreatedAt, fresh.NextSeq = tx.Now, 1
	if err := store.AddBatch(ctx, tx.SQL, &fresh); err != nil {
		return nil, err
	}
	return tx.track(fresh), nil
}

func (tx *Tx) track(stored store.Batch) *Batch {
	batch := &Batch{
		Batch: &stored, Tx: tx, Account: tx.Account(stored.Merchant), original: stored,
		totals: map[store.Bucket]store.Amount{}, statusIndex: store.StatusIndexDelta{}, postings: map[posting]int64{},
	}
	tx.batches = append(tx.batches, batch)
	return batch
}

package ledger

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Tx is one transaction on the messages of the merchants that it has locked.
type Tx struct {
	SQL *db.Tx
	// Now is read once the locks are held, so that waiting for them shortens no deadline. During Steps.Reads it
	// is a little earlier.
	Now time.Time

	ledger *Ledger
	// These spare queries.
	daily     map[dailyKey][]store.Batch
	noRetries map[ident.ID]bool

	// These are stored just before the commit.
	accounts  map[ident.Merchant]*lockedAccount
	batches   []*Batch
	events    map[subscriber][]messaging.Notification
	lastSteps []func() error

	// These are acted on after the commit.
	outcomes        []OutcomeCount
	blacklistEvents []ident.ID
	wroteOutbox     bool
}

type lockedAccount struct {
	store.Account
	// original is the meters as they were read, to tell whether they need saving.
	original store.Meters
}

func (a *lockedAccount) save(ctx context.Context, tx *db.Tx) error {
	if a.Meters == a.original {
		return nil
	}
	if a.original.Quota.Left() == 0 && a.Quota.Left() > 0 {
		if err := store.Wake(ctx, tx, a.Merchant); err != nil {
			return err
		}
	}
	return store.SaveMeters(ctx, tx, &a.Account)
}

func newTx(l *Ledger, sql *db.Tx) *Tx {
	return &Tx{
		SQL: sql, Now: l.Now(), ledger: l, daily: map[dailyKey][]store.Batch{}, noRetries: map[ident.ID]bool{},
		accounts: map[ident.Merchant]*lockedAccount{}, events: map[subscriber][]messaging.Notification{},
	}
}

// lock locks and reads a merchant's account, or returns db.ErrNoRows.
func (tx *Tx) lock(ctx context.Context, merchant ident.Merchant) error {
	account, err := store.LockAccount(ctx, tx.SQL, merchant)
	if err != nil {
		return fmt.Errorf("lock account: %w", err)
	}
	tx.accounts[merchant] = &lockedAccount{Account: account, original: account.Meters}
	return nil
}

// LockPlatform adds the platform's account to those that the transaction has locked.
func (tx *Tx) LockPlatform(ctx context.Context) error {
	if tx.accounts[store.Platform] != nil {
		return nil
	}
	if err := store.AddAccount(ctx, tx.SQL, store.Platform); err != nil {
		return fmt.Errorf("create the platform's account: %w", err)
	}
	return tx.lock(ctx, store.Platform)
}

// BeforeCommit adds a step that follows all of the transaction's other writes. A lock that it takes with a queued
// statement is held for no round trip.
func (tx *Tx) BeforeCommit(step func() error) { tx.lastSteps = append(tx.lastSteps, step) }

// Account returns a locked merchant's account. Changes to its Meters are stored at the commit.
func (tx *Tx) Account(merchant ident.Merchant) *store.Account { return &tx.accounts[merchant].Account }

// Batch returns a locked merchant's batch, or db.ErrNoRows. Changes to its fields are stored at the commit.
func (tx *Tx) Batch(ctx context.Context, merchant ident.Merchant, id ident.ID) (*Batch, error) {
	for _, batch := range tx.batches {
		if batch.ID == id && batch.Merchant == merchant {
			return batch, nil
		}
	}
	stored, err := store.GetBatch(ctx, tx.SQL, merchant, id)
	if err != nil {
		return nil, fmt.Errorf("read batch: %w", err)
	}
	return tx.track(stored), nil
}

// AddBatch stores a new, empty batch.
func (tx *Tx) AddBatch(ctx context.Context, fresh store.Batch) (*Batch, error) {
	fresh.CreatedAt = tx.Now
	fresh.NextSeq = 1
	if err := store.AddBatch(ctx, tx.SQL, &fresh); err != nil {
		return nil, fmt.Errorf("insert batch: %w", err)
	}
	return tx.track(fresh), nil
}

// ReadRetries finds out ahead whether a batch has any retries. If it has none, they are not asked for again.
func (tx *Tx) ReadRetries(ctx context.Context, batch ident.ID) error {
	next, err := store.NextRetry(ctx, tx.SQL, batch)
	if err != nil {
		return fmt.Errorf("read next retry: %w", err)
	}
	tx.noRetries[batch] = next.IsZero()
	return nil
}

// track adds a batch to those that are saved at the commit, unless it is among them already.
func (tx *Tx) track(stored store.Batch) *Batch {
	if at := slices.IndexFunc(tx.batches, func(b *Batch) bool { return b.ID == stored.ID }); at >= 0 {
		return tx.batches[at]
	}
	batch := &Batch{
		Batch: &stored, Tx: tx, Account: tx.Account(stored.Merchant), original: stored,
		totals: map[store.Bucket]store.Amount{}, statusIndex: store.StatusIndexDelta{}, postings: map[posting]int64{},
	}
	tx.batches = append(tx.batches, batch)
	return batch
}

// save writes all that the transaction has buffered. The order matters: a flush can publish an opt-out event, and
// saving the events adds messages to batches, which must then be saved too.
func (tx *Tx) save(ctx context.Context) error {
	for _, batch := range tx.batches {
		if err := batch.Flush(ctx); err != nil {
			return err
		}
	}
	if err := tx.saveEvents(ctx); err != nil {
		return fmt.Errorf("save webhook events: %w", err)
	}
	for _, batch := range tx.batches {
		if err := batch.save(ctx); err != nil {
			return err
		}
	}
	for _, account := range tx.accounts {
		if err := account.save(ctx, tx.SQL); err != nil {
			return fmt.Errorf("save wallet and quota: %w", err)
		}
	}
	for _, step := range tx.lastSteps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

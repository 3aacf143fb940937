package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Steps is the work of one transaction. Both steps must be safe to repeat.
type Steps struct {
	// Reads, unless it is nil, returns functions for db.Tx.Together. They run just behind the locks, in the same round
	// trip, and so must not use Tx.Account before their first query has returned.
	Reads func(*Tx) []func() error
	Write func(*Tx) error
}

// Write runs work in a transaction with one merchant's account locked. An error from work is returned as it is.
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

// WriteAll is Write with several merchants' accounts locked. It waits with the other work of the first.
func (l *Ledger) WriteAll(ctx context.Context, merchants []ident.Merchant, work func(*Tx) error) error {
	return l.WriteSteps(ctx, merchants, false, Steps{Write: work})
}

// WriteSteps is WriteAll for work that has reads to send with the locks, or is urgent.
func (l *Ledger) WriteSteps(ctx context.Context, merchants []ident.Merchant, urgent bool, steps Steps) error {
	own := &request{merchant: merchants[0], urgent: urgent}
	if err := l.writers.enqueue(own); err != nil {
		return err
	}
	if err := l.writers.await(own, ctx.Done()); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	defer l.writers.finish(own)
	_, err := l.transact(ctx, merchants, steps)
	return err
}

// transact runs one transaction, whose turn has come. It returns it even after an error, unless it never began.
func (l *Ledger) transact(ctx context.Context, merchants []ident.Merchant, steps Steps) (*Tx, error) {
	merchants = slices.Compact(slices.Sorted(slices.Values(merchants)))
	slices.Reverse(merchants)
	var tx *Tx
	err := l.DB.Write(ctx, func(sql *db.Tx) (err error) {
		tx, err = l.begin(ctx, sql, merchants, steps.Reads)
		if err != nil {
			return err
		}
		if err := steps.Write(tx); err != nil {
			return err
		}
		return tx.save(ctx)
	})
	if err == nil {
		l.afterCommit(ctx, tx)
	}
	return tx, err
}

// begin locks the accounts of some merchants, and runs the first reads. All transactions lock from the highest ID down,
// which puts the platform's last, so that no two wait for each other.
func (l *Ledger) begin(ctx context.Context, sql *db.Tx, merchants []ident.Merchant, reads func(*Tx) []func() error) (*Tx, error) {
	for {
		tx := newTx(l, sql)
		var (
			all     []func() error
			missing []ident.Merchant
		)
		for _, merchant := range merchants {
			all = append(all, func() error {
				err := tx.lock(ctx, merchant)
				if errors.Is(err, db.ErrNoRows) {
					missing = append(missing, merchant)
				}
				return err
			})
		}
		if reads != nil {
			all = append(all, reads(tx)...)
		}
		err := sql.Together(ctx, all...)
		if len(missing) == 0 {
			tx.Now = l.Now()
			return tx, err
		}
		// This is the merchant's first transaction. The reads were made without its lock, so they are made again.
		if err := store.AddAccount(ctx, sql, missing[0]); err != nil {
			return nil, fmt.Errorf("create account: %w", err)
		}
	}
}

// afterCommit wakes the loops that a transaction has given work, and reports its outcomes.
func (l *Ledger) afterCommit(ctx context.Context, tx *Tx) {
	for _, batch := range tx.batches {
		if l.OnDue != nil && batch.hasNewWork() {
			l.OnDue(batch.Due())
		}
	}
	if tx.wroteOutbox {
		l.Outbox.Wake()
	}
	for _, outcome := range tx.outcomes {
		l.OnOutcome(ctx, outcome)
	}
}

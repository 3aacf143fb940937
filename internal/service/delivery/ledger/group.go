package ledger

import (
	"context"
	"errors"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/failpoint"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

var errGroupPanicked = errors.New("the transaction of its group has panicked")

// Group commits many callers' items of one kind in one transaction, and then answers each caller.
type Group[T any] struct {
	Ledger *Ledger
	// Steps returns the transaction for some items. It may be asked for the same item again, so it must set all of an
	// item's result each time. To refuse an item, it notes that in the item and changes nothing for it.
	Steps func(ctx context.Context, items []T) Steps
}

// Item is one caller's work for a Group.
type Item[T any] struct {
	Value T
	// Merchants are the accounts to lock. The item waits with the other work of the first.
	Merchants []ident.Merchant
	// Urgent is for codes and opt-outs.
	Urgent bool
	// Size is about how many rows the item changes.
	Size int
}

// Submit returns once the item is committed, or has failed. A context that ends cancels nothing. If a transaction fails,
// each half of its items is tried again, so that a bad item fails alone.
func (g *Group[T]) Submit(ctx context.Context, item Item[T]) error {
	own := &request{merchant: item.Merchants[0], urgent: item.Urgent, group: g, item: item, size: max(item.Size, 1)}
	if err := g.Ledger.writers.enqueue(own); err != nil {
		return err
	}
	if err := g.Ledger.writers.await(own, nil); err != nil {
		return err
	}
	if !own.hasTurn {
		return own.err
	}
	members := g.Ledger.writers.takeGroup(own)
	for _, member := range members {
		member.err = errGroupPanicked
	}
	defer func() {
		g.Ledger.writers.finish(own)
		for _, member := range members[1:] {
			close(member.ready)
		}
	}()
	g.commit(context.WithoutCancel(ctx), members)
	return own.err
}

// commit runs the transaction of some requests, and sets their errors.
func (g *Group[T]) commit(ctx context.Context, members []*request) {
	var merchants []ident.Merchant
	values := make([]T, len(members))
	for i, member := range members {
		item := member.item.(Item[T])
		merchants = append(merchants, item.Merchants...)
		values[i] = item.Value
	}
	grouped := len(members) > 1
	steps := g.Steps(ctx, values)
	tx, err := g.Ledger.transact(ctx, merchants, Steps{Reads: steps.Reads, Write: func(tx *Tx) error {
		if grouped {
			tx.BeforeCommit(func() error {
				failpoint.Reach("ledger.group.written")
				return nil
			})
		}
		return steps.Write(tx)
	}})
	if err == nil && grouped {
		failpoint.Reach("ledger.group.committed")
	}
	// Smaller groups would fail too if the database, or the one lock that all items need, cannot be had. A failed commit
	// may be on disk, and must not be repeated.
	blocked := tx == nil || len(tx.accounts) == 0 && len(slices.Compact(merchants)) == 1
	if err != nil && grouped && !blocked && !errors.Is(err, db.ErrCommit) {
		g.commit(ctx, members[:len(members)/2])
		g.commit(ctx, members[len(members)/2:])
		return
	}
	for _, member := range members {
		member.err = err
	}
}

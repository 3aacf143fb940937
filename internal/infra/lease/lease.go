package lease

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/lease/store"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Table says where a service's table keeps the lease of each row.
type Table struct {
	Name string
	// Key is the columns that identify a row.
	Key []string
	// Token and Expiry name the lease's two integer columns. The expiry is in the form of db.Millis.
	Token, Expiry string
	// Pending is an optional SQL condition that is true while a row has work left, such as "state = 'running'". Once it
	// is false, the lease cannot be acquired and its holder is stale.
	Pending string
	// Sequential makes each token the previous one plus 1, for a column that is too narrow for an ID. It is safe only
	// if nothing else resets the column.
	Sequential bool
}

// Lease is one acquisition of one row's lease. It is never modified, so goroutines may share it.
type Lease struct {
	Token ident.ID
	// Previous is the token that this one replaced. A holder that names temporary data after its token can use Previous
	// to remove what the holder before it left behind.
	Previous ident.ID
	row      store.Row
}

// Acquire takes the lease of the row with the given key, from now until now+ttl. It returns ErrUnavailable if the lease
// has not expired, or the row is missing or not pending. The row stays locked until tx ends.
func (t Table) Acquire(ctx context.Context, tx *db.Tx, now time.Time, ttl time.Duration, key ...any) (Lease, error) {
	return t.acquire(ctx, tx, now, now.Add(ttl), key)
}

// TakeOver is Acquire for a worker that must not wait for the expiry. It makes a live holder stale.
func (t Table) TakeOver(ctx context.Context, tx *db.Tx, now time.Time, ttl time.Duration, key ...any) (Lease, error) {
	return t.acquire(ctx, tx, time.UnixMilli(math.MaxInt64), now.Add(ttl), key)
}

func (t Table) acquire(ctx context.Context, tx *db.Tx, expiredBy, until time.Time, key []any) (Lease, error) {
	row := store.Row{Table: t.Name, KeyColumns: t.Key, Key: key, Token: t.Token, Expiry: t.Expiry, Pending: t.Pending}
	previous, err := row.LockExpired(ctx, tx, expiredBy)
	if err != nil {
		return Lease{}, db.OrElse(fmt.Errorf("lock a lease in %s: %w", t.Name, err), ErrUnavailable)
	}
	token := ident.New()
	if t.Sequential {
		token = previous + 1
	}
	if _, err := row.Update(ctx, tx, previous, t.Token+" = ?, "+t.Expiry+" = ?", token, db.Millis(until)); err != nil {
		return Lease{}, fmt.Errorf("acquire a lease in %s: %w", t.Name, err)
	}
	return Lease{Token: token, Previous: previous, row: row}, nil
}

// Update applies SQL assignments, such as "progress = ?", to the leased row. It returns ErrLost to a stale holder.
func (l Lease) Update(ctx context.Context, e db.Execer, assignments string, args ...any) error {
	matched, err := l.row.Update(ctx, e, l.Token, assignments, args...)
	if err != nil {
		return err
	}
	if !matched {
		return ErrLost
	}
	return nil
}

// Check returns ErrLost to a stale holder. Otherwise no other worker can acquire the lease until tx ends.
func (l Lease) Check(ctx context.Context, tx *db.Tx) error {
	return l.Update(ctx, tx, l.row.Token+" = ?", l.Token)
}

// Renew moves the expiry. It returns ErrLost to a stale holder.
func (l Lease) Renew(ctx context.Context, e db.Execer, until time.Time) error {
	return l.Update(ctx, e, l.row.Expiry+" = ?", db.Millis(until))
}

// Release lets any worker acquire the lease from availableAt on. It returns ErrLost to a stale holder. The token stays in
// the row, to become the next holder's Previous, so the caller must not use the lease again.
func (l Lease) Release(ctx context.Context, e db.Execer, availableAt time.Time) error {
	return l.Renew(ctx, e, availableAt)
}

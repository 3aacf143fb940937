// Package store is the SQL of a service's tables <service>_index, <service>_index_months and <service>_index_marks.
package store

import (
	"context"
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Tables is the name of the service whose tables are used.
type Tables string

func (t Tables) marks() string { return string(t) + "_index_marks" }

// Never is when the mark of a retired group is due.
const Never = math.MaxInt64

// Key names one block of a group of rows.
type Key struct {
	Group ident.ID `json:"group"`
	Block int64    `json:"block"`
}

// Range is some rows of a block, both ends included.
type Range struct {
	Key
	// Owner is what every search of the group is confined to.
	Owner       ident.ID
	First, Last int64
}

// Mark is the rows of a block that have changed since they were indexed.
type Mark struct {
	Range
	Version int64
	// ClaimedUntil is when the mark's published event counts as lost.
	ClaimedUntil time.Time
}

const markColumns = "group_id, block, owner_id, first_row, last_row, version, out_until"

func markFields(m *Mark) []any {
	return []any{&m.Group, &m.Block, &m.Owner, &m.First, &m.Last, &m.Version, db.Time(&m.ClaimedUntil)}
}

// Mark widens the marks by some ranges, and gives each a new version.
func (t Tables) Mark(ctx context.Context, tx *db.Tx, dueMillis int64, ranges []Range) error {
	var rows []any
	for _, r := range ranges {
		rows = append(rows, r.Group, r.Block, r.Owner, 0, 1, r.First, r.Last, dueMillis)
	}
	columns := []string{"group_id", "block", "owner_id", "out_until", "version", "first_row", "last_row", "due_at"}
	return tx.Insert(ctx, db.Insert{
		Table: t.marks(), Columns: columns, Add: columns[4:5], Least: columns[5:6], Greatest: columns[6:7], Replace: columns[7:],
	}, rows...)
}

// Due returns the marks that have waited longest.
func (t Tables) Due(ctx context.Context, q db.Querier, by time.Time, limit int) ([]Mark, error) {
	return db.All(ctx, q, markFields, "SELECT "+markColumns+" FROM "+t.marks()+
		" WHERE due_at BETWEEN 1 AND ? ORDER BY due_at, group_id, block LIMIT ?", db.Millis(by), limit)
}

// Get returns a block's mark, or db.ErrNoRows if it is clear.
func (t Tables) Get(ctx context.Context, q db.Querier, key Key) (Mark, error) {
	return db.One(ctx, q, markFields, "SELECT "+markColumns+" FROM "+t.marks()+" WHERE group_id = ? AND block = ? AND due_at > 0", key.Group, key.Block)
}

// Claim reports whether this node has won the right to publish a mark.
func (t Tables) Claim(ctx context.Context, tx *db.Tx, m Mark, until time.Time) (bool, error) {
	taken, err := tx.Exec(ctx, "UPDATE "+t.marks()+" SET out_until = ? WHERE group_id = ? AND block = ? AND out_until = ?",
		db.Millis(until), m.Group, m.Block, db.Millis(m.ClaimedUntil))
	return taken > 0, err
}

// Release lets a mark be published again from a time on.
func (t Tables) Release(ctx context.Context, tx *db.Tx, key Key, from time.Time) error {
	_, err := tx.Exec(ctx, "UPDATE "+t.marks()+" SET out_until = ? WHERE group_id = ? AND block = ?", db.Millis(from), key.Group, key.Block)
	return err
}

// Clear resets a mark that has not changed since it was read. The row stays, so that its version only ever grows.
func (t Tables) Clear(ctx context.Context, tx *db.Tx, m Mark) error {
	_, err := tx.Exec(ctx, "UPDATE "+t.marks()+" SET due_at = 0, first_row = ?, last_row = 0 WHERE group_id = ? AND block = ? AND version = ?",
		int64(math.MaxInt64), m.Group, m.Block, m.Version)
	return err
}

// Behind returns an owner's groups that have a mark.
func (t Tables) Behind(ctx context.Context, q db.Querier, owner ident.ID, limit int) ([]ident.ID, error) {
	return db.All(ctx, q, db.Column[ident.ID], "SELECT DISTINCT group_id FROM "+t.marks()+" WHERE owner_id = ? AND due_at > 0 LIMIT ?", owner, limit)
}

// Retired returns the mark of a retired group, or db.ErrNoRows. It looks for the given group, or for any if that is 0.
func (t Tables) Retired(ctx context.Context, q db.Querier, group ident.ID) (Mark, error) {
	return db.One(ctx, q, markFields, "SELECT "+markColumns+" FROM "+t.marks()+" WHERE due_at = ? AND ? IN (0, group_id) LIMIT 1", int64(Never), group)
}

// DeleteGroup forgets a group's marks and versions.
func (t Tables) DeleteGroup(ctx context.Context, database *db.DB, group ident.ID) error {
	_, err := database.Exec(ctx, "DELETE FROM "+t.marks()+" WHERE group_id = ?", group)
	return err
}

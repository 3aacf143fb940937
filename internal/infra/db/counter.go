package db

import (
	"context"
	"slices"
)

// Counter counts the changes to some rows, so that a cache can tell whether its copies of them are still valid.
type Counter struct {
	// Service has the table <service>_counters.
	Service string
	// Name is unique among all services.
	Name string
}

// Raise must be called by every transaction that changes the rows. Such transactions then commit one by one.
func (c Counter) Raise(ctx context.Context, tx *Tx) error {
	tx.Changed(c.Name)
	return tx.Insert(ctx, Insert{Table: c.Service + "_counters", Columns: []string{"name", "changes"}, Add: []string{"changes"}}, c.Name, 1)
}

// Read returns how often the counter was raised.
func (c Counter) Read(ctx context.Context, q Querier) (int64, error) {
	changes, err := Get[int64](ctx, q, "SELECT changes FROM "+c.Service+"_counters WHERE name = ?", c.Name)
	return changes, OrElse(err, nil)
}

// Changed records that the named counter was raised, so that the database's listener is called after the commit.
func (t *Tx) Changed(name string) {
	if !slices.Contains(t.changed, name) {
		t.changed = append(t.changed, name)
	}
}

// OnChange sets the listener, before the first write. It is called after the commit, and before Write returns.
func (d *DB) OnChange(listener func(ctx context.Context, name string)) { d.listener = listener }

// Package store reads and writes an outbox table, which each service creates in its own migrations.
package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Table is the name of an outbox table.
type Table string

// Event is one row of it.
type Event struct {
	ID      ident.ID
	Topic   string
	Payload []byte
	TraceID string
}

func eventFields(e *Event) []any { return []any{&e.ID, &e.Topic, &e.Payload, &e.TraceID} }

// Add stores an event that is due at once.
func (t Table) Add(ctx context.Context, tx *db.Tx, e Event) error {
	_, err := tx.Exec(ctx, "INSERT INTO "+string(t)+" (id, topic, payload, trace_id, due_at) VALUES (?, ?, ?, ?, 0)",
		e.ID, e.Topic, string(e.Payload), e.TraceID)
	return err
}

// Get returns db.ErrNoRows for an event that was delivered.
func (t Table) Get(ctx context.Context, q db.Querier, id ident.ID) (Event, error) {
	return db.One(ctx, q, eventFields, "SELECT id, topic, payload, trace_id FROM "+string(t)+" WHERE id = ?", id)
}

// Due returns the oldest events that are not waiting for a retry.
func (t Table) Due(ctx context.Context, q db.Querier, now time.Time, limit int) ([]Event, error) {
	return db.All(ctx, q, eventFields,
		"SELECT id, topic, payload, trace_id FROM "+string(t)+" WHERE due_at <= ? ORDER BY id LIMIT ?", db.Millis(now), limit)
}

// Postpone sets the time of an event's next try.
func (t Table) Postpone(ctx context.Context, database *db.DB, id ident.ID, until time.Time) error {
	_, err := database.Exec(ctx, "UPDATE "+string(t)+" SET due_at = ? WHERE id = ?", db.Millis(until), id)
	return err
}

// Remove forgets a delivered event.
func (t Table) Remove(ctx context.Context, database *db.DB, id ident.ID) error {
	_, err := database.Exec(ctx, "DELETE FROM "+string(t)+" WHERE id = ?", id)
	return err
}

package store

import (
	"context"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/lease"
)

// Round is the latest round of watching.
type Round struct {
	// Lease is held by the node that is running a round. Between rounds it expires when the next one is due.
	Lease    lease.State
	PingedAt time.Time
}

const selectRound = "SELECT round_id, due_at, pinged_at FROM alert_rounds WHERE id = 1"

func roundFields(r *Round) []any {
	return []any{&r.Lease.Token, db.Time(&r.Lease.ExpiresAt), db.Time(&r.PingedAt)}
}

// LockRound keeps every other writer off the alerts until the commit.
func LockRound(ctx context.Context, tx *db.Tx) (Round, error) {
	round, err := db.One(ctx, tx, roundFields, selectRound+tx.ForUpdate())
	if !errors.Is(err, db.ErrNoRows) {
		return round, err
	}
	first := db.Insert{Table: "alert_rounds", Columns: []string{"id", "round_id", "due_at", "pinged_at"}, Keep: true}
	if err := tx.Insert(ctx, first, 1, 0, 0, 0); err != nil {
		return round, err
	}
	return db.One(ctx, tx, roundFields, selectRound+tx.ForUpdate())
}

// SaveRound stores a locked round.
func SaveRound(ctx context.Context, tx *db.Tx, r Round) error {
	_, err := tx.Exec(ctx, "UPDATE alert_rounds SET round_id = ?, due_at = ?, pinged_at = ? WHERE id = 1", roundFields(&r)...)
	return err
}

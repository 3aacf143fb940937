package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Silence keeps the alerts of one kind, or of one of its subjects, from being sent.
type Silence struct {
	Kind      alert.Kind `json:"kind"`
	WholeKind bool       `json:"whole_kind" doc:"Whether it covers every alert of its kind."`
	Subject   string     `json:"subject" doc:"Otherwise, the subject of the alert that it covers."`
	ID        ident.ID   `json:"id"`
	Until     time.Time  `json:"until"`
	CreatedBy string     `json:"created_by"`
}

const selectSilence = "SELECT kind, whole_kind, subject, id, ends_at, created_by FROM alert_silences WHERE merchant_id = ? AND ends_at > ? "

func silenceFields(s *Silence) []any {
	return []any{&s.Kind, &s.WholeKind, &s.Subject, &s.ID, db.Time(&s.Until), &s.CreatedBy}
}

// SaveSilence stores a silence in place of any with the same target, and deletes the merchant's ended silences.
func SaveSilence(ctx context.Context, tx *db.Tx, merchant ident.Merchant, s Silence, now time.Time) error {
	if _, err := tx.Exec(ctx, "DELETE FROM alert_silences WHERE merchant_id = ? AND ends_at <= ?", merchant, db.Millis(now)); err != nil {
		return err
	}
	columns := []string{"merchant_id", "kind", "whole_kind", "subject", "id", "ends_at", "created_by"}
	return tx.Insert(ctx, db.Insert{Table: "alert_silences", Columns: columns, Replace: columns[4:]}, append([]any{merchant}, silenceFields(&s)...)...)
}

// SilencesBefore returns a page of the silences in force, newest first.
func SilencesBefore(ctx context.Context, q db.Querier, merchant ident.Merchant, now time.Time, before ident.ID, limit int) ([]Silence, error) {
	return db.All(ctx, q, silenceFields, selectSilence+"AND id < ? ORDER BY id DESC LIMIT ?", merchant, db.Millis(now), before, limit)
}

// DeleteSilence deletes a silence that is in force, and returns it.
func DeleteSilence(ctx context.Context, tx *db.Tx, merchant ident.Merchant, id ident.ID, now time.Time) (Silence, error) {
	s, err := db.One(ctx, tx, silenceFields, selectSilence+"AND id = ?", merchant, db.Millis(now), id)
	if err != nil {
		return s, err
	}
	_, err = tx.Exec(ctx, "DELETE FROM alert_silences WHERE merchant_id = ? AND id = ?", merchant, id)
	return s, err
}

package store

import (
	"context"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/domain/money"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// Recipient is a merchant, or the operator, as a receiver of alerts.
type Recipient struct {
	Merchant ident.Merchant
	Preferences
	NotifiedAt time.Time
}

// Preferences are a recipient's settings. A zero field means the default.
type Preferences struct {
	Channels      []ident.ID        `json:"channels"`
	Addresses     map[string]string `json:"addresses"`
	Language      problem.Language  `json:"language"`
	LeastSeverity alert.Severity    `json:"least_severity"`
	LowBalance    *money.Amount     `json:"low_balance"`
}

const selectRecipient = "SELECT merchant_id, settings, told_at FROM alert_recipients"

func recipientFields(r *Recipient) []any {
	return []any{&r.Merchant, db.JSON(&r.Preferences), db.Time(&r.NotifiedAt)}
}

// GetRecipient returns a recipient, even one that has set nothing.
func GetRecipient(ctx context.Context, q db.Querier, merchant ident.Merchant) (Recipient, error) {
	r, err := db.One(ctx, q, recipientFields, selectRecipient+" WHERE merchant_id = ?", merchant)
	if errors.Is(err, db.ErrNoRows) {
		return Recipient{Merchant: merchant}, nil
	}
	return r, err
}

// Recipients returns every recipient that has settings, or has been notified.
func Recipients(ctx context.Context, q db.Querier) ([]Recipient, error) {
	return db.All(ctx, q, recipientFields, selectRecipient)
}

// SaveRecipient stores a recipient. The caller must hold the lock of LockRound.
func SaveRecipient(ctx context.Context, tx *db.Tx, r Recipient) error {
	columns := []string{"merchant_id", "settings", "told_at"}
	return tx.Insert(ctx, db.Insert{Table: "alert_recipients", Columns: columns, Replace: columns[1:]}, recipientFields(&r)...)
}

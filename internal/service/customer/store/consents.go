package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/optin"
	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
)

// Consent is a yes or a no to marketing, with its source and time if those were supplied.
type Consent struct {
	// Status is empty if nothing has been recorded for the customer.
	Status optin.Status `json:"status,omitempty"`
	Source string       `json:"source"`
	At     time.Time    `json:"at"`
}

// ConsentState is a customer's current consent, which results from their history.
type ConsentState struct {
	Consent
	// OptedOut mirrors the blacklist in the delivery service.
	OptedOut bool
	// Newest is the ID of the history's last entry.
	Newest ident.ID
}

// ConsentEntry is one row of a history.
type ConsentEntry struct {
	Phone phone.Number
	ID    ident.ID
	Kind  optin.Kind
	Consent
	RecordedAt time.Time
	Implied    bool
}

// AddConsents adds to some customers' histories.
func AddConsents(ctx context.Context, tx *db.Tx, merchant ident.Merchant, entries []ConsentEntry) error {
	columns := []string{"merchant_id", "phone", "id", "kind", "status", "source", "stated_at", "recorded_at", "implied"}
	values := make([]any, 0, len(entries)*len(columns))
	for _, e := range entries {
		values = append(values, int64(merchant), string(e.Phone), int64(e.ID), string(e.Kind), string(e.Status), e.Source,
			db.Millis(e.At), db.Millis(e.RecordedAt), e.Implied)
	}
	return tx.Insert(ctx, db.Insert{Table: "consents", Columns: columns}, values...)
}

// Consents returns a number's history, newest first.
func Consents(ctx context.Context, q db.Querier, merchant ident.Merchant, number phone.Number) ([]optin.ConsentEntry, error) {
	found, err := db.All(ctx, q, func(e *ConsentEntry) []any {
		return []any{&e.ID, &e.Kind, &e.Status, &e.Source, db.Time(&e.At), db.Time(&e.RecordedAt), &e.Implied}
	}, "SELECT id, kind, status, source, stated_at, recorded_at, implied FROM consents WHERE merchant_id = ? AND phone = ? ORDER BY id DESC", merchant, number)
	return xslices.Map(found, func(e ConsentEntry) optin.ConsentEntry {
		return optin.ConsentEntry{ID: e.ID, Kind: e.Kind, Status: e.Status, Source: e.Source, At: optin.TimeOrNil(e.At), RecordedAt: e.RecordedAt, Implied: e.Implied}
	}), err
}

// DeleteConsents erases a number's history.
func DeleteConsents(ctx context.Context, tx *db.Tx, merchant ident.Merchant, number phone.Number) error {
	_, err := tx.Exec(ctx, "DELETE FROM consents WHERE merchant_id = ? AND phone = ?", merchant, number)
	return err
}

// ConsentUpgrade is the progress of migrating a merchant's customers who were stored before consent had a status.
type ConsentUpgrade struct {
	Merchant ident.Merchant
	UpTo     phone.Number
}

// NextConsentUpgrade returns an unfinished upgrade, or db.ErrNoRows if there is none.
func NextConsentUpgrade(ctx context.Context, q db.Querier) (ConsentUpgrade, error) {
	return db.One(ctx, q, func(u *ConsentUpgrade) []any { return []any{&u.Merchant, &u.UpTo} },
		"SELECT merchant_id, up_to FROM consent_upgrades ORDER BY merchant_id LIMIT 1")
}

// AdvanceConsentUpgrade stores the progress, unless another node has come further.
func AdvanceConsentUpgrade(ctx context.Context, database *db.DB, u ConsentUpgrade) error {
	_, err := database.Exec(ctx, "UPDATE consent_upgrades SET up_to = ? WHERE merchant_id = ? AND up_to < ?", u.UpTo, u.Merchant, u.UpTo)
	return err
}

// EndConsentUpgrade records that a merchant is done.
func EndConsentUpgrade(ctx context.Context, database *db.DB, merchant ident.Merchant) error {
	_, err := database.Exec(ctx, "DELETE FROM consent_upgrades WHERE merchant_id = ?", merchant)
	return err
}

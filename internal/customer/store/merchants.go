package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
)

// Merchant is a business that uses the platform.
type Merchant struct {
	ID        ident.Merchant `json:"id"`
	Name      string         `json:"name"`
	Timezone  string         `json:"timezone" doc:"The zone of the send window and of times with no offset."`
	Region    string         `json:"region" doc:"Where phone numbers with no country code are."`
	Currency  string         `json:"currency"`
	CreatedAt time.Time      `json:"created_at"`
}

const selectMerchant = "SELECT m.id, m.name, m.timezone, m.region, m.currency, m.created_at FROM merchants m "

func merchantFields(m *Merchant) []any {
	return []any{&m.ID, &m.Name, &m.Timezone, &m.Region, &m.Currency, db.Time(&m.CreatedAt)}
}

// AddMerchant stores a new merchant.
func AddMerchant(ctx context.Context, tx *db.Tx, m Merchant) error {
	_, err := tx.Exec(ctx, "INSERT INTO merchants (id, name, timezone, region, currency, created_at) VALUES (?, ?, ?, ?, ?, ?)",
		m.ID, m.Name, m.Timezone, m.Region, m.Currency, db.Millis(m.CreatedAt))
	return err
}

// GetMerchant returns one merchant.
func GetMerchant(ctx context.Context, q db.Querier, id ident.Merchant) (Merchant, error) {
	return db.One(ctx, q, merchantFields, selectMerchant+"WHERE m.id = ?", id)
}

// AddKey stores the digest of a merchant's new API key.
func AddKey(ctx context.Context, tx *db.Tx, merchant ident.Merchant, digest []byte, now time.Time) error {
	_, err := tx.Exec(ctx, "INSERT INTO api_keys (id, merchant_id, digest, created_at) VALUES (?, ?, ?, ?)",
		ident.New(), merchant, digest, db.Millis(now))
	return err
}

// MerchantByKey returns the merchant whose API key has this digest.
func MerchantByKey(ctx context.Context, q db.Querier, digest []byte) (Merchant, error) {
	return db.One(ctx, q, merchantFields, selectMerchant+"JOIN api_keys k ON k.merchant_id = m.id WHERE k.digest = ?", digest)
}

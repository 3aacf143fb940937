package store

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/sheet"
)

// MerchantState is a merchant's approval state.
type MerchantState string

// The states of a merchant.
const (
	Applied   MerchantState = "applied"
	Refused   MerchantState = "refused"
	Active    MerchantState = "active"
	Suspended MerchantState = "suspended"
)

// Merchant is a business that uses the platform.
type Merchant struct {
	ID          ident.Merchant `json:"id"`
	Name        string         `json:"name"`
	Timezone    string         `json:"timezone" doc:"The zone of the send window and of times with no offset."`
	Region      string         `json:"region" doc:"Where phone numbers with no country code are."`
	Currency    string         `json:"currency"`
	Contact     string         `json:"contact" doc:"How the administrator can reach it."`
	Purpose     string         `json:"purpose" doc:"What it said that it would send, and to whom."`
	State       MerchantState  `json:"state" enum:"applied,refused,active,suspended"`
	StateReason string         `json:"state_reason" doc:"Why it was refused or suspended."`
	CreatedAt   time.Time      `json:"created_at"`

	FileEncoding string `json:"file_encoding,omitempty" doc:"That of its text files that are not Unicode. Absent while it is its region's."`
}

// Encoding returns the encoding of the merchant's text files that are not Unicode.
func (m Merchant) Encoding() string { return cmp.Or(m.FileEncoding, sheet.EncodingOf(m.Region)) }

var (
	merchantColumns = []string{"id", "created_at", "name", "timezone", "region", "currency", "contact", "purpose", "state", "state_reason", "file_encoding"}
	selectMerchant  = "SELECT " + strings.Join(merchantColumns, ", ") + " FROM merchants "
)

func merchantFields(m *Merchant) []any {
	return []any{&m.ID, db.Time(&m.CreatedAt), &m.Name, &m.Timezone, &m.Region, &m.Currency, &m.Contact, &m.Purpose, &m.State, &m.StateReason, &m.FileEncoding}
}

// SaveMerchant stores a new or changed merchant.
func SaveMerchant(ctx context.Context, tx *db.Tx, m Merchant) error {
	if err := tx.Insert(ctx, db.Insert{Table: "merchants", Columns: merchantColumns, Replace: merchantColumns[2:]}, merchantFields(&m)...); err != nil {
		return err
	}
	if err := KeyChanges.Raise(ctx, tx); err != nil {
		return err
	}
	return LoginChanges.Raise(ctx, tx)
}

// GetMerchant returns one merchant.
func GetMerchant(ctx context.Context, q db.Querier, id ident.Merchant) (Merchant, error) {
	return db.One(ctx, q, merchantFields, selectMerchant+"WHERE id = ?", id)
}

// LockMerchant returns a merchant that nobody else can change until the commit.
func LockMerchant(ctx context.Context, tx *db.Tx, id ident.Merchant) (Merchant, error) {
	return db.One(ctx, tx, merchantFields, selectMerchant+"WHERE id = ?"+tx.ForUpdate(), id)
}

// MerchantsBefore returns the newest merchants before an ID. An empty state matches all.
func MerchantsBefore(ctx context.Context, q db.Querier, state MerchantState, before ident.Merchant, limit int) ([]Merchant, error) {
	return db.All(ctx, q, merchantFields, selectMerchant+"WHERE id < ? AND ? IN ('', state) ORDER BY id DESC LIMIT ?", before, state, limit)
}

// MerchantNames returns the names of those of some merchants that exist.
func MerchantNames(ctx context.Context, q db.Querier, ids []ident.Merchant) (map[ident.Merchant]string, error) {
	names := make(map[ident.Merchant]string, len(ids))
	for chunk := range slices.Chunk(ids, maxIDsPerRead) {
		list, args := db.In(chunk)
		found, err := db.All(ctx, q, func(m *Merchant) []any { return []any{&m.ID, &m.Name} }, "SELECT id, name FROM merchants WHERE id IN "+list, args...)
		if err != nil {
			return nil, err
		}
		for _, m := range found {
			names[m.ID] = m.Name
		}
	}
	return names, nil
}

package store

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// APIKey is an API key's record, without its secret.
type APIKey struct {
	ID             ident.ID       `json:"id"`
	Merchant       ident.Merchant `json:"-"`
	Name           string         `json:"name"`
	Hint           string         `json:"hint" doc:"How the key begins."`
	Scopes         access.Scopes  `json:"scopes" nullable:"false" doc:"What it may do. * is all of them, now and in later releases."`
	Granted        access.Scopes  `json:"granted_scopes" nullable:"false" doc:"What it was made with. It has those that its maker's role has."`
	CreatedBy      ident.ID       `json:"maker_id,omitempty" doc:"The user who made it, or who made the key that did. Absent if it stems from the command line."`
	CreatorName    string         `json:"maker_name,omitempty"`
	CreatedWithKey string         `json:"made_with,omitempty" doc:"The name of the key that made it."`
	CreatedAt      time.Time      `json:"created_at"`
	LastUsedAt     time.Time      `json:"last_used_at,omitzero" required:"false"`
	RevokedAt      time.Time      `json:"revoked_at,omitzero" required:"false"`
	Held           bool           `json:"held" doc:"Whether it came back with a backup, and waits for the operator's release."`
}

var keyColumns = []string{"id", "merchant_id", "name", "hint", "scopes", "created_by", "maker_name", "made_with", "created_at", "last_used_at", "revoked_at", "held"}

func keyFields(k *APIKey) []any {
	return []any{
		&k.ID, &k.Merchant, &k.Name, &k.Hint, db.JSON(&k.Granted), &k.CreatedBy, &k.CreatorName, &k.CreatedWithKey,
		db.Time(&k.CreatedAt), db.Time(&k.LastUsedAt), db.Time(&k.RevokedAt), &k.Held,
	}
}

// orphaned is the SQL condition for a key whose creator has been removed.
const orphaned = "(created_by <> 0 AND NOT EXISTS (SELECT 1 FROM users u WHERE u.id = api_keys.created_by))"

// readKeys limits each key's scopes by its creator's current role, so that even a key created during a change of role
// cannot exceed it.
func readKeys(ctx context.Context, q db.Querier, where string, args ...any) (keys []APIKey, _ error) {
	err := db.Each(ctx, q, func(row db.Row) error {
		var (
			k    APIKey
			role access.Role
		)
		if err := row.Scan(append(keyFields(&k), &role)...); err != nil {
			return err
		}
		k.Scopes = k.Granted
		if k.CreatedBy != 0 && k.RevokedAt.IsZero() {
			k.Scopes = role.Limit(k.Granted)
		}
		keys = append(keys, k)
		return nil
	}, "SELECT "+strings.Join(keyColumns, ", ")+", COALESCE((SELECT u.role FROM users u WHERE u.id = api_keys.created_by), '') FROM api_keys WHERE "+where, args...)
	return keys, err
}

func readKey(ctx context.Context, q db.Querier, where string, args ...any) (APIKey, error) {
	keys, err := readKeys(ctx, q, where, args...)
	if err != nil {
		return APIKey{}, err
	}
	if len(keys) == 0 {
		return APIKey{}, db.ErrNoRows
	}
	return keys[0], nil
}

// AddKey stores a new key, by its digest.
func AddKey(ctx context.Context, tx *db.Tx, k APIKey, digest []byte) error {
	return tx.Insert(ctx, db.Insert{Table: "api_keys", Columns: append([]string{"digest"}, keyColumns...)}, append([]any{digest}, keyFields(&k)...)...)
}

// KeyByDigest returns a key that is not revoked or orphaned.
func KeyByDigest(ctx context.Context, q db.Querier, digest []byte) (APIKey, error) {
	return readKey(ctx, q, "digest = ? AND revoked_at = 0 AND NOT "+orphaned, digest)
}

// GetActiveKey returns a key that is not revoked, orphaned or held.
func GetActiveKey(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (APIKey, error) {
	return readKey(ctx, q, "merchant_id = ? AND id = ? AND revoked_at = 0 AND NOT held AND NOT "+orphaned, merchant, id)
}

// KeysBefore returns a merchant's newest keys before an ID.
func KeysBefore(ctx context.Context, q db.Querier, merchant ident.Merchant, before ident.ID, limit int) ([]APIKey, error) {
	return readKeys(ctx, q, "merchant_id = ? AND id < ? ORDER BY id DESC LIMIT ?", merchant, before, limit)
}

// KeysBy returns the unrevoked keys created by a user or by that user's keys, oldest first.
func KeysBy(ctx context.Context, q db.Querier, u User) ([]APIKey, error) {
	return readKeys(ctx, q, "merchant_id = ? AND created_by = ? AND revoked_at = 0 ORDER BY id", u.Merchant, u.ID)
}

// RevokeKey revokes a key, unless it is already revoked, and returns it.
func RevokeKey(ctx context.Context, database *db.DB, merchant ident.Merchant, id ident.ID, now time.Time) (APIKey, error) {
	err := database.Write(ctx, func(tx *db.Tx) error {
		_, err := changeKeys(ctx, tx, "revoked_at = ?, held = FALSE WHERE merchant_id = ? AND id = ? AND revoked_at = 0", db.Millis(now), merchant, id)
		return err
	})
	if err != nil {
		return APIKey{}, err
	}
	return readKey(ctx, database, "merchant_id = ? AND id = ?", merchant, id)
}

// RevokeOrphanedKeys marks as revoked the keys whose creators have been removed.
func RevokeOrphanedKeys(ctx context.Context, tx *db.Tx, now time.Time) error {
	_, err := changeKeys(ctx, tx, "revoked_at = ?, held = FALSE WHERE revoked_at = 0 AND "+orphaned, db.Millis(now))
	return err
}

// HoldKeys marks as held every key that is not revoked or orphaned, and returns how many there are.
func HoldKeys(ctx context.Context, tx *db.Tx) (int64, error) {
	return changeKeys(ctx, tx, "held = TRUE WHERE revoked_at = 0 AND NOT "+orphaned)
}

// HeldKeys returns the held keys of one merchant, or of all if merchant is 0.
func HeldKeys(ctx context.Context, q db.Querier, merchant ident.Merchant) ([]APIKey, error) {
	return readKeys(ctx, q, "held AND ? IN (0, merchant_id) ORDER BY merchant_id, id", merchant)
}

// ReleaseKeys lets the keys that HeldKeys returns work again.
func ReleaseKeys(ctx context.Context, tx *db.Tx, merchant ident.Merchant) error {
	_, err := changeKeys(ctx, tx, "held = FALSE WHERE held AND ? IN (0, merchant_id)", merchant)
	return err
}

func changeKeys(ctx context.Context, tx *db.Tx, change string, args ...any) (int64, error) {
	changed, err := tx.Exec(ctx, "UPDATE api_keys SET "+change, args...)
	if changed == 0 {
		return 0, err
	}
	return changed, KeyChanges.Raise(ctx, tx)
}

// SaveKeyUses moves each key's last use forward.
func SaveKeyUses(ctx context.Context, database *db.DB, uses map[ident.ID]time.Time) error {
	return database.Write(ctx, func(tx *db.Tx) error {
		for _, id := range slices.Sorted(maps.Keys(uses)) {
			at := db.Millis(uses[id])
			if _, err := tx.Exec(ctx, "UPDATE api_keys SET last_used_at = ? WHERE id = ? AND last_used_at < ?", at, id, at); err != nil {
				return err
			}
		}
		return nil
	})
}

package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Asset is a stored file.
type Asset struct {
	ID          ident.ID  `json:"id"`
	Name        string    `json:"name"`
	ContentType string    `json:"content_type" doc:"What its first bytes say that it is."`
	Size        int64     `json:"size" doc:"In bytes."`
	CreatedAt   time.Time `json:"created_at"`
	CreatedBy   string    `json:"created_by" doc:"The name of the user or the key."`
}

// AssetKey names an asset of any merchant.
type AssetKey struct {
	Merchant ident.Merchant
	ID       ident.ID
}

const selectAsset = "SELECT id, name, content_type, size, created_at, created_by FROM assets a WHERE merchant_id = ? AND "

func assetFields(a *Asset) []any {
	return []any{&a.ID, &a.Name, &a.ContentType, &a.Size, db.Time(&a.CreatedAt), &a.CreatedBy}
}

func keyFields(k *AssetKey) []any { return []any{&k.Merchant, &k.ID} }

// LockAssets keeps others from changing a merchant's assets until the commit.
func LockAssets(ctx context.Context, tx *db.Tx, merchant ident.Merchant) error {
	return tx.Insert(ctx, db.Insert{Table: "asset_locks", Columns: []string{"merchant_id", "changes"}, Add: []string{"changes"}}, merchant, 1)
}

// Usage is how much a merchant has stored.
type Usage struct{ Assets, Bytes int64 }

// AssetUsage sums up a merchant's assets.
func AssetUsage(ctx context.Context, q db.Querier, merchant ident.Merchant) (Usage, error) {
	return db.One(ctx, q, func(u *Usage) []any { return []any{&u.Assets, &u.Bytes} },
		"SELECT COUNT(*), COALESCE(SUM(size), 0) FROM assets WHERE merchant_id = ?", merchant)
}

// AddAsset stores a new asset.
func AddAsset(ctx context.Context, tx *db.Tx, merchant ident.Merchant, a Asset, owner ident.ID) error {
	columns := []string{"id", "name", "content_type", "size", "created_at", "created_by", "merchant_id", "owner_id"}
	return tx.Insert(ctx, db.Insert{Table: "assets", Columns: columns}, append(assetFields(&a), merchant, owner)...)
}

// GetAsset returns one asset.
func GetAsset(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID) (Asset, error) {
	return db.One(ctx, q, assetFields, selectAsset+"id = ?", merchant, id)
}

// AssetsBefore returns a page of the assets that are attached to every one of some holders, newest first.
func AssetsBefore(ctx context.Context, q db.Querier, merchant ident.Merchant, holders []ident.ID, before ident.ID, limit int) ([]Asset, error) {
	query, args := selectAsset+"id < ?", []any{merchant, before}
	for _, holder := range holders {
		query += " AND id IN (SELECT asset_id FROM asset_attachments WHERE merchant_id = ? AND holder_id = ?)"
		args = append(args, merchant, holder)
	}
	return db.All(ctx, q, assetFields, query+" ORDER BY id DESC LIMIT ?", append(args, limit)...)
}

// AllAssets returns the keys of every merchant's assets.
func AllAssets(ctx context.Context, q db.Querier) ([]AssetKey, error) {
	return db.All(ctx, q, keyFields, "SELECT merchant_id, id FROM assets")
}

// DeleteAsset removes an asset and its attachments, and records that its file is still to be deleted.
func DeleteAsset(ctx context.Context, tx *db.Tx, merchant ident.Merchant, id ident.ID) error {
	for _, statement := range []string{
		"DELETE FROM assets WHERE merchant_id = ? AND id = ?",
		"DELETE FROM asset_attachments WHERE merchant_id = ? AND asset_id = ?",
		"INSERT INTO asset_leftovers (merchant_id, asset_id) VALUES (?, ?)",
	} {
		if _, err := tx.Exec(ctx, statement, merchant, id); err != nil {
			return err
		}
	}
	return nil
}

// Leftovers returns the deleted assets of every merchant whose files may still be there.
func Leftovers(ctx context.Context, q db.Querier) ([]AssetKey, error) {
	return db.All(ctx, q, keyFields, "SELECT merchant_id, asset_id FROM asset_leftovers")
}

// DeleteLeftover records that a deleted asset's file is gone.
func DeleteLeftover(ctx context.Context, database *db.DB, merchant ident.Merchant, id ident.ID) error {
	_, err := database.Exec(ctx, "DELETE FROM asset_leftovers WHERE merchant_id = ? AND asset_id = ?", merchant, id)
	return err
}

package store

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// A reader that is more versions behind than this must read everything again.
const versionsKept = 10_000

// VersionName returns the name under which the cache knows a merchant's change counter.
func VersionName(merchant ident.Merchant) string { return "customers:" + merchant.String() }

// Version returns the merchant's change counter.
func Version(ctx context.Context, q db.Querier, merchant ident.Merchant) (int64, error) {
	version, err := db.Get[int64](ctx, q, "SELECT version FROM customer_versions WHERE merchant_id = ?", merchant)
	return version, db.OrElse(err, nil)
}

// NextVersion increments the change counter, which locks the merchant's customers, attributes and tags until the
// commit. Versions therefore become visible in order, and what the transaction reads stays current.
func NextVersion(ctx context.Context, tx *db.Tx, merchant ident.Merchant) (int64, error) {
	tx.Changed(VersionName(merchant))
	raise := db.Insert{Table: "customer_versions", Columns: []string{"merchant_id", "version"}, Add: []string{"version"}}
	if err := tx.Insert(ctx, raise, merchant, 1); err != nil {
		return 0, err
	}
	return Version(ctx, tx, merchant)
}

// AddChange records which customers a version changed, as delta-encoded IDs, and deletes the oldest versions.
func AddChange(ctx context.Context, tx *db.Tx, merchant ident.Merchant, version int64, ids []ident.ID) error {
	if len(ids) == 0 {
		return nil
	}
	var (
		packed   []byte
		previous ident.ID
	)
	for _, id := range ids {
		packed = binary.AppendVarint(packed, int64(id-previous))
		previous = id
	}
	_, err := tx.Exec(ctx, "INSERT INTO customer_changes (merchant_id, version, customers, ids) VALUES (?, ?, ?, ?)",
		merchant, version, len(ids), packed)
	if err != nil || version <= versionsKept {
		return err
	}
	_, err = tx.Exec(ctx, "DELETE FROM customer_changes WHERE merchant_id = ? AND version <= ?", merchant, version-versionsKept)
	return err
}

// Changes returns the sorted IDs of the customers created, changed or erased after one version, up to the present one.
// known is false if there are more than limit, or if the log does not reach back that far.
func Changes(ctx context.Context, q db.Querier, merchant ident.Merchant, after, present int64, limit int) (ids []ident.ID, known bool, err error) {
	if after >= present || present-after > versionsKept {
		return nil, after == present, nil
	}
	const since = " FROM customer_changes WHERE merchant_id = ? AND version > ?"
	count, err := db.Get[int](ctx, q, "SELECT COALESCE(SUM(customers), 0)"+since, merchant, after)
	if err != nil || count > limit {
		return nil, false, err
	}
	changes, err := db.All(ctx, q, db.Column[[]byte], "SELECT ids"+since, merchant, after)
	if err != nil {
		return nil, false, err
	}
	for _, packed := range changes {
		for id := ident.ID(0); len(packed) > 0; {
			difference, size := binary.Varint(packed)
			if size <= 0 {
				return nil, false, errors.New("a stored change is damaged")
			}
			id += ident.ID(difference)
			packed = packed[size:]
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), true, nil
}

package store

import (
	"context"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// LockChasing serializes one merchant's scans and policy changes, by locking its policy row until the transaction ends.
func LockChasing(ctx context.Context, tx *db.Tx, merchant ident.Merchant) error {
	columns := []string{"merchant_id", "policy", "scans_on", "scanned_revision"}
	return tx.Insert(ctx, db.Insert{Table: "chase_policies", Columns: columns, Keep: true}, merchant, "{}", false, 0)
}

// ReadPolicy decodes the merchant's stored settings over the defaults in policy.
func ReadPolicy(ctx context.Context, q db.Querier, merchant ident.Merchant, policy any) error {
	return db.Each(ctx, q, func(row db.Row) error { return row.Scan(db.JSON(policy)) },
		"SELECT policy FROM chase_policies WHERE merchant_id = ?", merchant)
}

// SavePolicy stores a policy. The caller must have called LockChasing. Turning scans on does not cause a scan of
// earlier changes.
func SavePolicy(ctx context.Context, tx *db.Tx, merchant ident.Merchant, policy any, scansOn bool) error {
	revision, err := Revision(ctx, tx, merchant)
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `UPDATE chase_policies SET scanned_revision = CASE WHEN scans_on THEN scanned_revision ELSE ? END,
		policy = ?, scans_on = ? WHERE merchant_id = ?`, revision, db.JSON(policy), scansOn, merchant)
	return err
}

// Revision counts the changes to a merchant's books.
func Revision(ctx context.Context, q db.Querier, merchant ident.Merchant) (int64, error) {
	revision, err := db.Get[int64](ctx, q, "SELECT revision FROM receivable_merchants WHERE merchant_id = ?", merchant)
	if errors.Is(err, db.ErrNoRows) {
		return 0, nil
	}
	return revision, err
}

// ScanningMerchants returns the merchants who have turned scans on.
func ScanningMerchants(ctx context.Context, q db.Querier) ([]ident.Merchant, error) {
	return db.All(ctx, q, db.Column[ident.Merchant], "SELECT merchant_id FROM chase_policies WHERE scans_on")
}

// Unscanned is a range of revisions of a merchant's books for which no scan has been added.
type Unscanned struct {
	Merchant       ident.Merchant
	After, Through int64
	ChangedAt      time.Time
}

// UnscannedChanges returns the unscanned changes of every merchant who has turned scans on.
func UnscannedChanges(ctx context.Context, q db.Querier) ([]Unscanned, error) {
	return db.All(ctx, q, func(u *Unscanned) []any {
		return []any{&u.Merchant, &u.After, &u.Through, db.Time(&u.ChangedAt)}
	}, `SELECT p.merchant_id, p.scanned_revision, m.revision, m.changed_at FROM chase_policies p
		JOIN receivable_merchants m ON m.merchant_id = p.merchant_id WHERE p.scans_on AND m.revision > p.scanned_revision`)
}

// ClaimChanges marks changes as scanned. It returns false if another node did so first.
func ClaimChanges(ctx context.Context, tx *db.Tx, u Unscanned) (bool, error) {
	taken, err := tx.Exec(ctx, "UPDATE chase_policies SET scanned_revision = ? WHERE merchant_id = ? AND scanned_revision = ?",
		u.Through, u.Merchant, u.After)
	return taken > 0, err
}

package store

import (
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/domain/date"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// OwnerSpellings returns every text that a debtor or a receivable has for an owner.
func OwnerSpellings(ctx context.Context, q db.Querier, merchant ident.Merchant) ([]string, error) {
	return db.All(ctx, q, db.Column[string],
		"SELECT owner FROM debtors WHERE merchant_id = ? UNION SELECT owner FROM receivables WHERE merchant_id = ?", merchant, merchant)
}

// MarkOwnersChanged marks as changed the receivables not settled by a date that have, or whose debtors have, one of some owners.
func MarkOwnersChanged(ctx context.Context, tx *db.Tx, merchant ident.Merchant, owners []string, today date.Day, revision int64) error {
	list, args := db.In(owners)
	_, err := tx.Exec(ctx, "UPDATE receivables SET revision = ? WHERE merchant_id = ? AND settled_on + 0 > ? AND (owner IN "+list+
		" OR debtor_id + 0 IN (SELECT id FROM debtors WHERE merchant_id = ? AND owner IN "+list+"))",
		slices.Concat([]any{revision, merchant, today}, args, []any{merchant}, args)...)
	return err
}

// ReplaceOwners sets the owner to code in the debtors and receivables whose owner is one of owners.
func ReplaceOwners(ctx context.Context, tx *db.Tx, merchant ident.Merchant, owners []string, code string) error {
	list, args := db.In(owners, code, merchant)
	for _, table := range []string{"debtors", "receivables"} {
		if _, err := tx.Exec(ctx, "UPDATE "+table+" SET owner = ? WHERE merchant_id = ? AND owner IN "+list, args...); err != nil {
			return err
		}
	}
	return nil
}

// Reassignment is one change of a hand-over: of a debtor's owner, or a person's supervisor.
type Reassignment struct {
	ID       ident.ID
	From, To string
}

// RecordReassignments remembers changes of supervisor.
func RecordReassignments(ctx context.Context, tx *db.Tx, merchant ident.Merchant, leaver ident.ID, moves []Reassignment) error {
	var values []any
	for _, move := range moves {
		values = append(values, merchant, leaver, move.ID, move.From, move.To)
	}
	columns := []string{"merchant_id", "leaver_id", "moved_id", "moved_from", "moved_to"}
	return tx.Insert(ctx, db.Insert{Table: "staff_hand_overs", Columns: columns}, values...)
}

// ReassignDebtors gives the leaver's successor the debtors whose owner is one of owners, and records which they were.
func ReassignDebtors(ctx context.Context, tx *db.Tx, merchant ident.Merchant, leaver Person, owners []string) (moved int64, err error) {
	list, args := db.In(owners, leaver.SuccessorCode, merchant)
	_, err = tx.Exec(ctx, `INSERT INTO staff_hand_overs (merchant_id, leaver_id, moved_id, moved_from, moved_to)
		SELECT merchant_id, ?, id, ?, ? FROM debtors WHERE merchant_id = ? AND owner IN `+list, append([]any{leaver.ID, leaver.Code}, args...)...)
	if err != nil {
		return 0, err
	}
	return tx.Exec(ctx, "UPDATE debtors SET owner = ? WHERE merchant_id = ? AND owner IN "+list, args...)
}

// RestoreDebtors gives a leaver back those of their debtors that have not been moved again since.
func RestoreDebtors(ctx context.Context, tx *db.Tx, merchant ident.Merchant, leaver Person) (moved int64, err error) {
	return tx.Exec(ctx, `UPDATE debtors SET owner = ? WHERE merchant_id = ? AND EXISTS (SELECT 1 FROM staff_hand_overs h
		WHERE h.merchant_id = debtors.merchant_id AND h.leaver_id = ? AND h.moved_id = debtors.id AND h.moved_to = debtors.owner)`,
		leaver.Code, merchant, leaver.ID)
}

// ListStaffReassignments returns the changes of supervisor that a hand-over made.
func ListStaffReassignments(ctx context.Context, q db.Querier, merchant ident.Merchant, leaver ident.ID) ([]Reassignment, error) {
	return db.All(ctx, q, func(m *Reassignment) []any { return []any{&m.ID, &m.From, &m.To} },
		`SELECT h.moved_id, h.moved_from, h.moved_to FROM staff_hand_overs h JOIN staff s ON s.merchant_id = h.merchant_id AND s.id = h.moved_id
		WHERE h.merchant_id = ? AND h.leaver_id = ?`, merchant, leaver)
}

// DeleteReassignments drops the record of a hand-over.
func DeleteReassignments(ctx context.Context, tx *db.Tx, merchant ident.Merchant, leaver ident.ID) error {
	_, err := tx.Exec(ctx, "DELETE FROM staff_hand_overs WHERE merchant_id = ? AND leaver_id = ?", merchant, leaver)
	return err
}

// RemovePerson deletes one of the staff.
func RemovePerson(ctx context.Context, tx *db.Tx, merchant ident.Merchant, id ident.ID) error {
	if _, err := tx.Exec(ctx, "DELETE FROM staff WHERE merchant_id = ? AND id = ?", merchant, id); err != nil {
		return err
	}
	return DeleteReassignments(ctx, tx, merchant, id)
}

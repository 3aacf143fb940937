package store

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// ImportRefusals has the reason for each customer whose row was valid but could not be stored. They are kept until the
// import ends, because a worker that takes over cannot work them out from the file.
type ImportRefusals map[phone.Number]*problem.Problem

// AddImportRefusals records the refusals of one batch.
func AddImportRefusals(ctx context.Context, tx *db.Tx, merchant ident.Merchant, id ident.ID, refusals ImportRefusals) error {
	var values []any
	for number, reason := range refusals {
		values = append(values, merchant, id, number, db.JSON(reason))
	}
	columns := []string{"merchant_id", "import_id", "phone", "reason"}
	return tx.Insert(ctx, db.Insert{Table: "import_refusals", Columns: columns, Keep: true}, values...)
}

// RefusedNumbersFrom returns a page of an import's refused numbers, in ascending order and beginning at first.
func RefusedNumbersFrom(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID, first phone.Number, limit int) ([]phone.Number, error) {
	return db.All(ctx, q, db.Column[phone.Number],
		"SELECT phone FROM import_refusals WHERE merchant_id = ? AND import_id = ? AND phone >= ? ORDER BY phone LIMIT ?", merchant, id, first, limit)
}

// ImportRefusalsBetween returns an import's refusals for an inclusive range of numbers.
func ImportRefusalsBetween(ctx context.Context, q db.Querier, merchant ident.Merchant, id ident.ID, first, last phone.Number) (ImportRefusals, error) {
	refusals := ImportRefusals{}
	return refusals, db.Each(ctx, q, func(row db.Row) error {
		var number phone.Number
		reason := new(problem.Problem)
		err := row.Scan(&number, db.JSON(reason))
		refusals[number] = reason
		return err
	}, "SELECT phone, reason FROM import_refusals WHERE merchant_id = ? AND import_id = ? AND phone BETWEEN ? AND ?", merchant, id, first, last)
}

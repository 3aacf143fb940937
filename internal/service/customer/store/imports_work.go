package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/domain/phone"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// FreeImport returns the oldest job of any merchant that has no worker and is no larger than a size. A merchant's jobs
// come one at a time and in order, so that the later file wins.
func FreeImport(ctx context.Context, q db.Querier, largest int64, now time.Time) (ImportJob, error) {
	return db.One(ctx, q, importFields, selectImport+"state = ? AND lease_until <= ? AND size <= ? AND id = "+
		"(SELECT MIN(id) FROM imports WHERE state = i.state AND merchant_id = i.merchant_id) ORDER BY id LIMIT 1",
		importing.Running, db.Millis(now), largest)
}

// RunningUploads returns the uploads of all merchants that a job still needs.
func RunningUploads(ctx context.Context, q db.Querier) ([]ident.ID, error) {
	return db.All(ctx, q, db.Column[ident.ID], "SELECT upload_id FROM imports WHERE state = ?", importing.Running)
}

// ImportClaim is a worker's hold on a job. Every write through it fails with importing.ErrLost once it is not the latest.
type ImportClaim struct {
	Merchant ident.Merchant
	ID       ident.ID
	number   int
}

// ClaimImport takes a job that FreeImport returned, and reads it again, as the worker before may have written since.
func ClaimImport(ctx context.Context, tx *db.Tx, j ImportJob, now, until time.Time) (ImportClaim, ImportJob, error) {
	matched, err := tx.Exec(ctx, "UPDATE imports SET claims = claims + 1, lease_until = ? "+
		"WHERE merchant_id = ? AND id = ? AND state = ? AND lease_until <= ?", db.Millis(until), j.Merchant, j.ID, importing.Running, db.Millis(now))
	if err := importing.UnlessLost(matched, err); err != nil {
		return ImportClaim{}, j, err
	}
	j, err = GetImport(ctx, tx, j.Merchant, j.ID)
	return ImportClaim{Merchant: j.Merchant, ID: j.ID, number: j.Claims}, j, err
}

func (c ImportClaim) set(ctx context.Context, tx *db.Tx, assignments string, args ...any) error {
	return importing.UnlessLost(tx.Exec(ctx, "UPDATE imports SET "+assignments+" WHERE merchant_id = ? AND id = ? AND state = ? AND claims = ?",
		append(args, c.Merchant, c.ID, importing.Running, c.number)...))
}

// Renew extends the lease, and notes how far the file has been read.
func (c ImportClaim) Renew(ctx context.Context, tx *db.Tx, until time.Time, rowsRead int64) error {
	return c.set(ctx, tx, "lease_until = ?, rows_read = ?", db.Millis(until), rowsRead)
}

// BeginAttempt records that the work begins.
func (c ImportClaim) BeginAttempt(ctx context.Context, tx *db.Tx, attempts importing.Attempts) error {
	return c.set(ctx, tx, "unended_attempts = ?, done_at_attempt = ?", attempts.Unended, attempts.Done)
}

// EndAttempt records that the work has returned, whoever has the job by now.
func (c ImportClaim) EndAttempt(ctx context.Context, tx *db.Tx) error {
	_, err := tx.Exec(ctx, "UPDATE imports SET unended_attempts = unended_attempts - 1 "+
		"WHERE merchant_id = ? AND id = ? AND unended_attempts > 0", c.Merchant, c.ID)
	return err
}

// Release leaves the job to whoever comes after a time.
func (c ImportClaim) Release(ctx context.Context, tx *db.Tx, after time.Time, setbacks int) error {
	return c.set(ctx, tx, "lease_until = ?, setbacks = ?", db.Millis(after), setbacks)
}

// Begin records that the file has been read to its end.
func (c ImportClaim) Begin(ctx context.Context, tx *db.Tx, layout *ImportLayout, rowsRead int64) error {
	return c.set(ctx, tx, "layout = ?, rows_read = ?", db.JSON(layout), rowsRead)
}

// Advance records progress.
func (c ImportClaim) Advance(ctx context.Context, tx *db.Tx, progress ImportProgress) error {
	return c.set(ctx, tx, "progress = ?", db.JSON(progress))
}

// End closes the job, as failed if there is a failure.
func (c ImportClaim) End(ctx context.Context, tx *db.Tx, failure *problem.Problem, now time.Time) error {
	if err := c.set(ctx, tx, "state = ?, failure = ?, finished_at = ?", importing.EndState(failure), db.JSON(failure), db.Millis(now)); err != nil {
		return err
	}
	return forgetImportPhones(ctx, tx, c.Merchant, c.ID)
}

// CancelImport closes a job if it is running, which shuts out its worker.
func CancelImport(ctx context.Context, tx *db.Tx, merchant ident.Merchant, id ident.ID, now time.Time) error {
	matched, err := tx.Exec(ctx, "UPDATE imports SET state = ?, finished_at = ? WHERE merchant_id = ? AND id = ? AND state = ?",
		importing.Cancelled, db.Millis(now), merchant, id, importing.Running)
	if err != nil || matched == 0 {
		return err
	}
	return forgetImportPhones(ctx, tx, merchant, id)
}

// forgetImportPhones removes the numbers that only a running job needs.
func forgetImportPhones(ctx context.Context, tx *db.Tx, merchant ident.Merchant, id ident.ID) error {
	j, err := GetImport(ctx, tx, merchant, id)
	if err != nil {
		return err
	}
	j.Progress.StoredUpTo, j.Progress.UntaggedUpTo = "", ""
	_, err = tx.Exec(ctx, "UPDATE imports SET progress = ? WHERE merchant_id = ? AND id = ?", db.JSON(j.Progress), merchant, id)
	if err == nil {
		_, err = tx.Exec(ctx, "DELETE FROM import_refusals WHERE merchant_id = ? AND import_id = ?", merchant, id)
	}
	return err
}

// AddRefusals remembers why some customers could not be stored.
func (c ImportClaim) AddRefusals(ctx context.Context, tx *db.Tx, refusals map[phone.Number]*problem.Problem) error {
	var values []any
	for number, reason := range refusals {
		values = append(values, c.Merchant, c.ID, number, db.JSON(reason))
	}
	columns := []string{"merchant_id", "import_id", "phone", "reason"}
	return tx.Insert(ctx, db.Insert{Table: "import_refusals", Columns: columns, Keep: true}, values...)
}

// RefusedFrom returns a page of the numbers that AddRefusals was given, beginning at one.
func (c ImportClaim) RefusedFrom(ctx context.Context, q db.Querier, first phone.Number, limit int) ([]phone.Number, error) {
	return db.All(ctx, q, db.Column[phone.Number],
		"SELECT phone FROM import_refusals WHERE merchant_id = ? AND import_id = ? AND phone >= ? ORDER BY phone LIMIT ?", c.Merchant, c.ID, first, limit)
}

// Refusals returns what AddRefusals was given for a range of numbers.
func (c ImportClaim) Refusals(ctx context.Context, q db.Querier, first, last phone.Number) (map[phone.Number]*problem.Problem, error) {
	refusals := map[phone.Number]*problem.Problem{}
	return refusals, db.Each(ctx, q, func(row db.Row) error {
		var number phone.Number
		reason := new(problem.Problem)
		err := row.Scan(&number, db.JSON(reason))
		refusals[number] = reason
		return err
	}, "SELECT phone, reason FROM import_refusals WHERE merchant_id = ? AND import_id = ? AND phone BETWEEN ? AND ?", c.Merchant, c.ID, first, last)
}

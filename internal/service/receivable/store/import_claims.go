package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// NextImport returns the oldest job of any merchant that has its turn, has no worker and is no larger than a size.
func NextImport(ctx context.Context, q db.Querier, largest int64, now time.Time) (Import, error) {
	return db.One(ctx, q, importFields, selectImport+`state = ? AND lease_until <= ? AND size <= ?
		AND turn = (SELECT MIN(turn) FROM receivable_imports WHERE state = i.state AND merchant_id = i.merchant_id) ORDER BY id LIMIT 1`,
		importing.Running, db.Millis(now), largest)
}

// RunningUploads returns the uploads of all merchants that a job still needs.
func RunningUploads(ctx context.Context, q db.Querier) ([]ident.ID, error) {
	return db.All(ctx, q, db.Column[ident.ID], "SELECT upload_id FROM receivable_imports WHERE state = ?", importing.Running)
}

// ClaimImport takes a job that NextImport returned, and reads it again, as the worker before may have written since.
// Every write through the result fails with importing.ErrLost once it is not the latest claim.
func ClaimImport(ctx context.Context, tx *db.Tx, j Import, now, until time.Time) (Import, error) {
	err := j.set(ctx, tx, "claims = claims + 1, turn = 0")
	if db.IsDuplicate(err) {
		return j, importing.ErrLost
	} else if err != nil {
		return j, err
	}
	matched, err := tx.Exec(ctx, "UPDATE receivable_imports SET lease_until = ? WHERE merchant_id = ? AND id = ? AND lease_until <= ?",
		db.Millis(until), j.Merchant, j.ID, db.Millis(now))
	if err := importing.UnlessLost(matched, err); err != nil {
		return j, err
	}
	return GetImport(ctx, tx, j.Merchant, j.ID)
}

func (j *Import) set(ctx context.Context, tx *db.Tx, assignments string, args ...any) error {
	return importing.UnlessLost(tx.Exec(ctx, "UPDATE receivable_imports SET "+assignments+" WHERE merchant_id = ? AND id = ? AND state = ? AND claims = ?",
		append(args, j.Merchant, j.ID, importing.Running, j.Claims)...))
}

// Renew extends the lease, and notes how far the file has been read.
func (j *Import) Renew(ctx context.Context, tx *db.Tx, until time.Time, rowsRead int64) error {
	return j.set(ctx, tx, "lease_until = ?, rows_read = ?", db.Millis(until), max(rowsRead, j.RowsRead))
}

// BeginAttempt records that the work begins.
func (j *Import) BeginAttempt(ctx context.Context, tx *db.Tx, attempts importing.Attempts) error {
	return j.set(ctx, tx, "unended_attempts = ?, done_at_attempt = ?", attempts.Unended, attempts.Done)
}

// EndAttempt records that the work has returned, whoever has the job by now.
func (j *Import) EndAttempt(ctx context.Context, tx *db.Tx) error {
	_, err := tx.Exec(ctx, "UPDATE receivable_imports SET unended_attempts = unended_attempts - 1 "+
		"WHERE merchant_id = ? AND id = ? AND unended_attempts > 0", j.Merchant, j.ID)
	return err
}

// Release leaves the job to whoever comes after a time. It keeps its merchant's turn.
func (j *Import) Release(ctx context.Context, tx *db.Tx, after time.Time, setbacks int) error {
	return j.set(ctx, tx, "lease_until = ?, setbacks = ?", db.Millis(after), setbacks)
}

// Describe records how the file is read.
func (j *Import) Describe(ctx context.Context, tx *db.Tx, layout ImportLayout) error {
	return j.set(ctx, tx, "layout = ?", db.JSON(layout))
}

// SaveOptions records a job's options and its book, once earlier imports have completed them.
func (j *Import) SaveOptions(ctx context.Context, tx *db.Tx) error {
	return j.set(ctx, tx, "options = ?, book = ?, dated = ?", db.JSON(j.Options), j.Book, j.Options.dated())
}

// Advance records progress, and whether the books are being changed.
func (j *Import) Advance(ctx context.Context, tx *db.Tx, progress ImportProgress, writing bool) error {
	return j.set(ctx, tx, "progress = ?, writing = ?", db.JSON(progress), writing)
}

// End closes the job, as failed if there is a failure.
func (j *Import) End(ctx context.Context, tx *db.Tx, failure *problem.Problem, rowsRead int64, now time.Time) error {
	return j.set(ctx, tx, "state = ?, turn = id, failure = ?, rows_read = ?, finished_at = ?",
		importing.EndState(failure), db.JSON(failure), max(rowsRead, j.RowsRead), db.Millis(now))
}

// CancelImport closes a job if it is running, which shuts out its worker.
func CancelImport(ctx context.Context, database *db.DB, merchant ident.Merchant, id ident.ID, now time.Time) error {
	_, err := database.Exec(ctx, "UPDATE receivable_imports SET state = ?, turn = id, finished_at = ? WHERE merchant_id = ? AND id = ? AND state = ?",
		importing.Cancelled, db.Millis(now), merchant, id, importing.Running)
	return err
}

package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Login is one browser in which a user is signed in.
type Login struct {
	ID        ident.ID
	User      User
	CSRFToken string
	ExpiresAt time.Time
}

// AddLogin stores a new login.
func AddLogin(ctx context.Context, tx *db.Tx, l Login) error {
	return tx.Insert(ctx, db.Insert{Table: "logins", Columns: []string{"id", "user_id", "csrf_token", "expires_at"}},
		l.ID, l.User.ID, l.CSRFToken, db.Millis(l.ExpiresAt))
}

// GetLogin returns a login that has not ended, with its user as they are now.
func GetLogin(ctx context.Context, q db.Querier, id ident.ID, now time.Time) (Login, error) {
	l, err := db.One(ctx, q, func(l *Login) []any { return []any{&l.ID, &l.User.ID, &l.CSRFToken, db.Time(&l.ExpiresAt)} },
		"SELECT id, user_id, csrf_token, expires_at FROM logins WHERE id = ? AND expires_at > ?", id, db.Millis(now))
	if err != nil {
		return l, err
	}
	l.User, err = db.One(ctx, q, userFields, selectUser+"WHERE id = ?", l.User.ID)
	return l, err
}

// DeleteLogin ends one login.
func DeleteLogin(ctx context.Context, database *db.DB, id ident.ID) error {
	return database.Write(ctx, func(tx *db.Tx) error {
		if _, err := tx.Exec(ctx, "DELETE FROM logins WHERE id = ?", id); err != nil {
			return err
		}
		return LoginChanges.Raise(ctx, tx)
	})
}

// DeleteLoginsOf ends a user's logins, and the links that would start one.
func DeleteLoginsOf(ctx context.Context, tx *db.Tx, u User) error {
	if _, err := tx.Exec(ctx, "DELETE FROM logins WHERE user_id = ?", u.ID); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, "DELETE FROM links WHERE user_id = ?", u.ID); err != nil {
		return err
	}
	return LoginChanges.Raise(ctx, tx)
}

// DeleteLoginsAndLinks deletes all logins and links, of every user.
func DeleteLoginsAndLinks(ctx context.Context, tx *db.Tx) error {
	for _, statement := range []string{"DELETE FROM logins", "DELETE FROM links"} {
		if _, err := tx.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return LoginChanges.Raise(ctx, tx)
}

// RecordAttempt counts an attempt against a throttle. If the throttle has no current period, one starts that lasts
// until endsAt. It returns the number of attempts in the period, and the period's end.
func RecordAttempt(ctx context.Context, tx *db.Tx, digest []byte, now, endsAt time.Time) (attempts int64, until time.Time, err error) {
	insert := db.Insert{Table: "throttles", Columns: []string{"digest", "tries", "ends_at"}, Add: []string{"tries"}}
	if err := tx.Insert(ctx, insert, digest, 1, db.Millis(endsAt)); err != nil {
		return 0, until, err
	}
	_, err = tx.Exec(ctx, "UPDATE throttles SET tries = 1, ends_at = ? WHERE digest = ? AND ends_at <= ?", db.Millis(endsAt), digest, db.Millis(now))
	if err != nil {
		return 0, until, err
	}
	err = db.Each(ctx, tx, func(row db.Row) error { return row.Scan(&attempts, db.Time(&until)) },
		"SELECT tries, ends_at FROM throttles WHERE digest = ?", digest)
	return attempts, until, err
}

// RefundAttempts subtracts attempts from a throttle, down to zero at most.
func RefundAttempts(ctx context.Context, tx *db.Tx, digest []byte, attempts int64) error {
	_, err := tx.Exec(ctx, "UPDATE throttles SET tries = CASE WHEN tries > ? THEN tries - ? ELSE 0 END WHERE digest = ?", attempts, attempts, digest)
	return err
}

// DeleteExpired removes the logins, links and throttles that have run out by a time.
func DeleteExpired(ctx context.Context, database *db.DB, by time.Time) error {
	for _, statement := range []string{
		"DELETE FROM logins WHERE expires_at <= ?", "DELETE FROM links WHERE expires_at <= ?", "DELETE FROM throttles WHERE ends_at <= ?",
	} {
		if _, err := database.Exec(ctx, statement, db.Millis(by)); err != nil {
			return err
		}
	}
	return nil
}

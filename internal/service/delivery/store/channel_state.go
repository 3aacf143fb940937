package store

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Pace is the time that some messages take of a channel's rate limit, in microseconds. It begins at the channel's
// PacedUntil, or at Earliest if that is later. It is zero if the channel has no limit.
type Pace struct{ Earliest, BeforeLast, Total int64 }

// UsePace locks a channel's row, and moves its PacedUntil on. The transaction fails with db.ErrStale if the last of the
// messages would not be due by now, or if the channel has been edited or held since it was read.
func UsePace(ctx context.Context, tx *db.Tx, c Channel, p Pace, now time.Time) error {
	const start = "CASE WHEN paced_until > ? THEN paced_until ELSE ? END"
	return tx.QueueExpecting(ctx, 1, "UPDATE channels SET paced_until = "+start+" + ? "+
		"WHERE id = ? AND revision = ? AND recheck_since = ? AND (? = 0 OR "+start+" + ? <= ?)",
		p.Earliest, p.Earliest, p.Total, c.ID, c.Revision, db.Millis(c.Recheck.Since), p.Total, p.Earliest, p.Earliest, p.BeforeLast, now.UnixMicro())
}

// SaveHealth stores a channel's health, unless the channel has been edited since. A fault keeps the time at which the
// first node saw it, since otherwise its alert would resolve when a second node reports it.
func SaveHealth(ctx context.Context, tx *db.Tx, id ident.ID, revision int64, h Health) error {
	since := db.Millis(h.FailingSince)
	return tx.Queue(ctx, "UPDATE channels SET failing_since = CASE WHEN failing_since BETWEEN 1 AND ? THEN failing_since ELSE ? END, "+
		"failure_code = ? WHERE id = ? AND revision = ?", since, since, h.FailureCode, id, revision)
}

// CountMalformed counts a callback or a packet that was refused.
func CountMalformed(ctx context.Context, database *db.DB, c Channel) error {
	_, err := database.Exec(ctx, "UPDATE channels SET malformed = malformed + 1 WHERE id = ?", c.ID)
	return err
}

// MarkCallbackSeen records that a callback has come from a channel's provider, and whether it had a reply.
func MarkCallbackSeen(ctx context.Context, database *db.DB, c Channel, reply bool) error {
	_, err := database.Exec(ctx, "UPDATE channels SET heard = TRUE, callback_refused = FALSE, heard_reply = (heard_reply OR ?) WHERE id = ?", reply, c.ID)
	return err
}

// MarkCallbackRefused records that a channel's provider refuses its callback URL, and forgets the earlier callbacks.
func MarkCallbackRefused(ctx context.Context, tx *db.Tx, id ident.ID) error {
	return tx.Queue(ctx, "UPDATE channels SET callback_refused = TRUE, heard = FALSE, heard_reply = FALSE WHERE id = ?", id)
}

package batch

import (
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/disk"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// Check says how to look for signs of an old copy.
type Check struct {
	// Folder holds the ledger, on SQLite. It gets a new marker, so that a copy which is later written over these very
	// files is known too.
	Folder string
	// Traces, unless it is nil, is asked about data that has had no heartbeat yet.
	Traces func(context.Context) (messaging.Traces, error)
	// Passing is set by a command. It does not serve the ledger, so it records nothing unless it finds such a sign.
	Passing bool
}

// detectOldCopy returns the hold that the data calls for, which has no cause if it calls for none.
func (c Check) detectOldCopy(ctx context.Context, last store.Heartbeat, now time.Time) (hold messaging.OldCopyHold, err error) {
	traces, original := messaging.Traces{UsedAt: last.SeenAt}, true
	if last.Upgraded && c.Traces != nil {
		traces, err = c.Traces(ctx)
	} else if c.Folder != "" {
		original, err = last.Marker.In(c.Folder)
	}
	hold = messaging.OldCopyHold{Before: ident.New(), Since: now, LastUsedAt: traces.UsedAt}
	switch {
	case traces.UsedAt.IsZero():
	case !original || traces.BornAt.After(traces.UsedAt):
		hold.Cause = messaging.Copied
	case now.Sub(traces.UsedAt) >= messaging.MaxSilence:
		hold.Cause = messaging.Silent
	case !traces.DueAt.IsZero() && now.Sub(traces.DueAt) >= messaging.MaxUpgradeDelay:
		hold.Cause = messaging.Overdue
	}
	return hold, err
}

// addOldCopyHold keeps a copy known as one, since a hold for any other cause may lift itself.
func addOldCopyHold(ctx context.Context, tx *db.Tx, hold messaging.OldCopyHold) error {
	earlier, err := store.GetOldCopyHold(ctx, tx)
	if err != nil {
		return err
	}
	if earlier.Cause == messaging.Copied {
		hold.Cause, hold.LastUsedAt = earlier.Cause, earlier.LastUsedAt
	}
	return store.AddOldCopyHold(ctx, tx, hold)
}

// Beat records that the ledger is being served. If it has been silent for long, it first holds the unfinished work.
func (s *Service) Beat(ctx context.Context) error { return s.CheckData(ctx, Check{}) }

// CheckData is Beat for a start, a stop or a command, and holds that work on any sign of an old copy.
func (s *Service) CheckData(ctx context.Context, check Check) error {
	var hold messaging.OldCopyHold
	err := s.ledger.DB.Write(ctx, func(tx *db.Tx) error {
		last, err := store.LockHeartbeat(ctx, tx)
		if err != nil {
			return err
		}
		next := store.Heartbeat{Marker: last.Marker}
		if next.SeenAt, err = tx.Now(ctx); err != nil {
			return err
		}
		if hold, err = check.detectOldCopy(ctx, last, next.SeenAt); err != nil || check.Passing && hold.Cause == "" {
			return err
		}
		if check.Folder != "" {
			if next.Marker, err = disk.NewMarker(check.Folder); err != nil {
				return err
			}
		}
		if hold.Cause != "" {
			if err := addOldCopyHold(ctx, tx, hold); err != nil {
				return err
			}
		}
		return store.SaveHeartbeat(ctx, tx, next)
	})
	if err == nil && hold.Cause != "" {
		s.log.WarnContext(ctx, "the data may be an old copy, so unfinished and scheduled work waits; see `hongyan hold list`",
			"cause", hold.Cause, "last_used_at", hold.LastUsedAt)
	}
	if err != nil || check.Folder == "" || check.Passing {
		return err
	}
	return s.ledger.DB.Write(ctx, func(tx *db.Tx) error { // The old marker must outlast a crash before the commit above.
		current, err := store.LockHeartbeat(ctx, tx)
		if err != nil {
			return err
		}
		return current.Marker.RemoveOthers(check.Folder)
	})
}

// ForgetHeartbeat is for a ledger that was restored or moved, and so is known to be a copy. Its next start suspects nothing.
func ForgetHeartbeat(ctx context.Context, ledgerDB *db.DB) error {
	return ledgerDB.Write(ctx, func(tx *db.Tx) error { return store.SaveHeartbeat(ctx, tx, store.Heartbeat{}) })
}

// OldCopyHold returns the zero value if there is none.
func (s *Service) OldCopyHold(ctx context.Context) (messaging.OldCopyHold, error) {
	return store.GetOldCopyHold(ctx, s.ledger.DB)
}

// MayBeOldCopy reports whether the work that other services have for the ledger must wait.
func (s *Service) MayBeOldCopy(ctx context.Context) (bool, error) {
	return store.MayBeOldCopy(ctx, s.ledger.DB)
}

// HeldWork counts the single messages and notes that wait.
func (s *Service) HeldWork(ctx context.Context) ([]messaging.HeldWork, error) {
	return store.HeldMessages(ctx, s.ledger.DB)
}

// DoubtHeld makes the unfinished messages of the held batches unknown, as a restore does.
func (s *Service) DoubtHeld(ctx context.Context) error {
	held, err := store.HeldBatches(ctx, s.ledger.DB)
	if err == nil {
		_, err = s.markUnknown(ctx, held)
	}
	return err
}

// ReleaseOldCopy lifts that hold.
func (s *Service) ReleaseOldCopy(ctx context.Context) error {
	return s.ledger.DB.Write(ctx, func(tx *db.Tx) error {
		if _, err := store.LockHeartbeat(ctx, tx); err != nil {
			return err
		}
		return store.RemoveOldCopyHold(ctx, tx)
	})
}

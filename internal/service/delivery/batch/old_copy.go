package batch

import (
	"context"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/disk"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// DataCheck says how CheckData looks for signs that the data is an old copy.
type DataCheck struct {
	// Folder is the ledger's folder, on SQLite. It gets a new marker, so that a copy which is later written over these
	// same files is detected too.
	Folder string
	// LastUse, if set, returns the signs of last use in data that has had no heartbeat yet.
	LastUse func(context.Context) (messaging.LastUse, error)
	// Transient is set by a command-line tool. That does not serve the ledger, so it records nothing unless it finds a
	// sign of an old copy.
	Transient bool
}

// detectOldCopy returns the hold that the data needs. Its Cause is empty if no hold is needed.
func (c DataCheck) detectOldCopy(ctx context.Context, last store.Heartbeat, now time.Time) (hold messaging.OldCopyHold, err error) {
	lastUse := messaging.LastUse{UsedAt: last.SeenAt}
	original := true
	if last.Upgraded && c.LastUse != nil {
		lastUse, err = c.LastUse(ctx)
	} else if c.Folder != "" {
		original, err = last.Marker.In(c.Folder)
	}
	hold = messaging.OldCopyHold{Before: ident.New(), Since: now, LastUsedAt: lastUse.UsedAt}
	switch {
	case lastUse.UsedAt.IsZero(): // The data is new, restored or moved.
	case !original || lastUse.FileCreatedAt.After(lastUse.UsedAt):
		hold.Cause = messaging.Copied
	case now.Sub(lastUse.UsedAt) >= messaging.MaxSilence:
		hold.Cause = messaging.Silent
	case !lastUse.DueAt.IsZero() && now.Sub(lastUse.DueAt) >= messaging.MaxUpgradeDelay:
		hold.Cause = messaging.Overdue
	}
	return hold, err
}

// addOldCopyHold stores a hold. If an earlier hold has the cause Copied, the new one keeps that cause, since a hold for
// any other cause may lift itself.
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

// Heartbeat records that the ledger is being served. If it has not been for messaging.MaxSilence, Beat first holds the
// unfinished work.
func (s *Service) Heartbeat(ctx context.Context) error { return s.CheckData(ctx, DataCheck{}) }

// CheckData records a heartbeat at a start, a stop or a command, and holds the unfinished work on any sign of an old
// copy.
func (s *Service) CheckData(ctx context.Context, check DataCheck) error {
	var hold messaging.OldCopyHold
	err := s.ledger.DB.Write(ctx, func(tx *db.Tx) (err error) {
		hold, err = check.recordHeartbeat(ctx, tx)
		return err
	})
	if err != nil {
		return err
	}
	if hold.Cause != "" {
		s.log.WarnContext(ctx, "the data may be an old copy, so unfinished and scheduled work waits; see `hongyan hold list`",
			"cause", hold.Cause, "last_used_at", hold.LastUsedAt)
	}
	if check.Folder == "" || check.Transient {
		return nil
	}
	// The old markers are removed only now, since one of them is still needed after a crash before the commit above.
	return s.ledger.DB.Write(ctx, func(tx *db.Tx) error {
		current, err := store.LockHeartbeat(ctx, tx)
		if err != nil {
			return err
		}
		return current.Marker.RemoveOthers(check.Folder)
	})
}

// recordHeartbeat stores the next heartbeat and the hold that the last one calls for, and returns that hold.
func (c DataCheck) recordHeartbeat(ctx context.Context, tx *db.Tx) (hold messaging.OldCopyHold, err error) {
	last, err := store.LockHeartbeat(ctx, tx)
	if err != nil {
		return hold, fmt.Errorf("lock heartbeat: %w", err)
	}
	now, err := tx.Now(ctx)
	if err != nil {
		return hold, fmt.Errorf("read the database's clock: %w", err)
	}
	hold, err = c.detectOldCopy(ctx, last, now)
	if err != nil {
		return hold, fmt.Errorf("look for signs of an old copy: %w", err)
	}
	if c.Transient && hold.Cause == "" {
		return hold, nil
	}
	next := store.Heartbeat{SeenAt: now, Marker: last.Marker}
	if c.Folder != "" {
		next.Marker, err = disk.NewMarker(c.Folder)
		if err != nil {
			return hold, fmt.Errorf("create marker: %w", err)
		}
	}
	if hold.Cause != "" {
		if err := addOldCopyHold(ctx, tx, hold); err != nil {
			return hold, fmt.Errorf("hold unfinished work: %w", err)
		}
	}
	return hold, store.SaveHeartbeat(ctx, tx, next)
}

// ForgetHeartbeat clears the heartbeat of a ledger that was restored or moved on purpose, so that its next start does
// not suspect an old copy.
func ForgetHeartbeat(ctx context.Context, ledgerDB *db.DB) error {
	return ledgerDB.Write(ctx, func(tx *db.Tx) error { return store.SaveHeartbeat(ctx, tx, store.Heartbeat{}) })
}

// OldCopyHold returns the hold on an old copy, or the zero value if there is none.
func (s *Service) OldCopyHold(ctx context.Context) (messaging.OldCopyHold, error) {
	return store.GetOldCopyHold(ctx, s.ledger.DB)
}

// MayBeOldCopy reports whether the work that other services have for the ledger must wait.
func (s *Service) MayBeOldCopy(ctx context.Context) (bool, error) {
	return store.MayBeOldCopy(ctx, s.ledger.DB)
}

// HeldWork counts the single messages and notifications that the hold on an old copy stops.
func (s *Service) HeldWork(ctx context.Context) ([]messaging.HeldWork, error) {
	return store.HeldMessages(ctx, s.ledger.DB)
}

// MarkHeldUnknown makes the unfinished messages of the held batches unknown, as a restore does.
func (s *Service) MarkHeldUnknown(ctx context.Context) error {
	held, err := store.HeldBatches(ctx, s.ledger.DB)
	if err != nil {
		return fmt.Errorf("list held batches: %w", err)
	}
	_, err = s.markUnknown(ctx, held)
	return err
}

// ReleaseOldCopy lifts the hold on an old copy.
func (s *Service) ReleaseOldCopy(ctx context.Context) error {
	return s.ledger.DB.Write(ctx, func(tx *db.Tx) error {
		if _, err := store.LockHeartbeat(ctx, tx); err != nil {
			return err
		}
		return store.RemoveOldCopyHold(ctx, tx)
	})
}

package batch

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/disk"
	"github.com/hongyan-sms/hongyan/internal/ledger"
)

// Beat records that the ledger is being served. If it has been silent for long, it first holds the unfinished work.
func (s *Service) Beat(ctx context.Context) error { return s.CheckFolder(ctx, "") }

// CheckFolder is Beat for a start or a stop, and also holds that work if the ledger's folder, unless that is "", is a copy.
// It gives the folder a new marker, so that a copy which is later written over these very files is known too.
func (s *Service) CheckFolder(ctx context.Context, folder string) error {
	var hold ledger.OldCopyHold
	err := s.keeper.DB.Write(ctx, func(tx *db.Tx) error {
		last, err := store.LockHeartbeat(ctx, tx)
		if err != nil {
			return err
		}
		next := last
		if next.SeenAt, err = tx.Now(ctx); err != nil {
			return err
		}
		hold = ledger.OldCopyHold{Before: ident.New(), Since: next.SeenAt, LastUsedAt: last.SeenAt}
		if !last.SeenAt.IsZero() && next.SeenAt.Sub(last.SeenAt) >= ledger.LongestSilence {
			hold.Cause = ledger.Silent
		}
		if folder != "" {
			if original, err := last.Marker.In(folder); err != nil {
				return err
			} else if !original {
				hold.Cause = ledger.Copied
			}
			if next.Marker, err = disk.NewMarker(folder); err != nil {
				return err
			}
		}
		if hold.Cause != "" {
			if err := store.AddOldCopyHold(ctx, tx, hold); err != nil {
				return err
			}
		}
		return store.SaveHeartbeat(ctx, tx, next)
	})
	if err == nil && hold.Cause != "" {
		s.log.WarnContext(ctx, "the data may be an old copy, so unfinished and scheduled work waits; see `hongyan hold list`",
			"cause", hold.Cause, "last_used_at", hold.LastUsedAt)
	}
	if err != nil || folder == "" {
		return err
	}
	return s.keeper.DB.Write(ctx, func(tx *db.Tx) error { // The old marker must outlast a crash before the commit above.
		current, err := store.LockHeartbeat(ctx, tx)
		if err != nil {
			return err
		}
		return current.Marker.RemoveOthers(folder)
	})
}

// ForgetHeartbeat is for a ledger that was restored or moved, and so is known to be a copy. Its next start suspects nothing.
func ForgetHeartbeat(ctx context.Context, ledgerDB *db.DB) error {
	return ledgerDB.Write(ctx, func(tx *db.Tx) error { return store.SaveHeartbeat(ctx, tx, store.Heartbeat{}) })
}

// OldCopyHold returns the zero value if there is none.
func (s *Service) OldCopyHold(ctx context.Context) (ledger.OldCopyHold, error) {
	return store.GetOldCopyHold(ctx, s.keeper.DB)
}

// MayBeOldCopy reports whether the work that other services have for the ledger must wait.
func (s *Service) MayBeOldCopy(ctx context.Context) (bool, error) {
	return store.MayBeOldCopy(ctx, s.keeper.DB)
}

// HeldWork counts the single messages and notes that wait.
func (s *Service) HeldWork(ctx context.Context) ([]ledger.HeldWork, error) {
	return store.HeldMessages(ctx, s.keeper.DB)
}

// DoubtHeld makes the unfinished messages of the held batches unknown, as a restore does.
func (s *Service) DoubtHeld(ctx context.Context) error {
	held, err := store.HeldBatches(ctx, s.keeper.DB)
	if err == nil {
		_, err = s.doubt(ctx, held)
	}
	return err
}

// ReleaseOldCopy lifts that hold.
func (s *Service) ReleaseOldCopy(ctx context.Context) error {
	return s.keeper.DB.Write(ctx, func(tx *db.Tx) error {
		if _, err := store.LockHeartbeat(ctx, tx); err != nil {
			return err
		}
		return store.RemoveOldCopyHold(ctx, tx)
	})
}

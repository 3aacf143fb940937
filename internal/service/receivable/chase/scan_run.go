package chase

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/lease"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// scanLeaseTTL is how long a node may be silent before another node repeats its scan.
const scanLeaseTTL = time.Minute

// scanNow stores a scan, and returns once it is done. A job's retry names a scan that is stored already, and takes that
// over without waiting for its lease.
func (s *Service) scanNow(ctx context.Context, scan store.Scan) error {
	for {
		var held lease.Lease
		err := s.deps.DB.Write(ctx, func(tx *db.Tx) (err error) {
			if err := store.AddScan(ctx, tx, scan); err != nil {
				return err
			}
			held, err = store.ScanLeases.TakeOver(ctx, tx, s.deps.Clock(), scanLeaseTTL, scan.Merchant, scan.ID)
			return err
		})
		if errors.Is(err, lease.ErrUnavailable) { // The scan is done.
			return nil
		}
		if err != nil {
			return err
		}
		if err := s.runScan(ctx, held, scan); !errors.Is(err, lease.ErrLost) {
			return err
		}
	}
}

// runNextScan runs the scan that has been due the longest, and reports whether there was one.
func (s *Service) runNextScan(ctx context.Context) (bool, error) {
	scan, err := store.NextScan(ctx, s.deps.DB, s.deps.Clock())
	if err != nil {
		return false, db.OrElse(err, nil)
	}
	var held lease.Lease
	err = s.deps.DB.Write(ctx, func(tx *db.Tx) (err error) {
		held, err = store.ScanLeases.Acquire(ctx, tx, s.deps.Clock(), scanLeaseTTL, scan.Merchant, scan.ID)
		return err
	})
	if err == nil {
		err = s.runScan(ctx, held, scan)
	}
	if errors.Is(err, lease.ErrUnavailable) || errors.Is(err, lease.ErrLost) { // Another node has the scan.
		return true, nil
	}
	return true, err
}

// runScan carries out a scan while renewing its lease. A scan is safe to repeat, so one that was cut short runs again.
func (s *Service) runScan(ctx context.Context, held lease.Lease, scan store.Scan) error {
	renew := func(ctx context.Context) error { return held.Renew(ctx, s.deps.DB, s.deps.Clock().Add(scanLeaseTTL)) }
	return trace.Follow(ctx, scan.TraceID, "scan", func(ctx context.Context) error {
		return lease.Keep(ctx, scanLeaseTTL/3, renew, func(ctx context.Context) error { return s.executeScan(ctx, held, scan) })
	})
}

func (s *Service) executeScan(ctx context.Context, held lease.Lease, scan store.Scan) error {
	state, err := s.loadState(ctx, scan.Merchant)
	if err != nil {
		return err
	}
	p, err := state.plan(ctx, scan.Date, scan.AfterRevision)
	if err != nil {
		return fmt.Errorf("plan scan: %w", err)
	}
	if err := p.save(ctx, held, s.deps.Clock()); err != nil {
		return fmt.Errorf("save scan: %w", err)
	}
	s.pushes.Notify()
	if scan.Cause != "change" || len(p.drafts) > 0 { // Every edit causes a scan, so empty ones are not logged.
		s.deps.Log.InfoContext(ctx, "scan ended", "merchant", scan.Merchant, "scan", scan.ID, "cause", scan.Cause)
	}
	return store.FinishScan(ctx, s.deps.DB, held, scan)
}

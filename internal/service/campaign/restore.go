package campaign

import (
	"cmp"
	"context"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

var errRestored = problem.Define(problem.Conflict, "restored",
	"the data was restored from a backup or a copy made before this launch, so it may have been sent", "数据恢复自本次启动之前的备份或副本，活动可能已经发出")

// Restored fails every launch that a backup caught undecided, and every one whose time has come since, because it may
// have been sent. It returns how many there were. It must run before the ledger's own part of a restore, which has to
// see every directive that was on its way: a resend may have been carried out since the backup. It leaves alone
// the campaigns that were made after an ID was.
func (s *Service) Restored(ctx context.Context, before ident.ID) (failed int, err error) {
	for more := true; more; {
		if more, err = s.outbox.Step(ctx); err != nil {
			return 0, err
		}
	}
	running, err := s.unfinished(ctx, before)
	if err != nil {
		return 0, err
	}
	for _, c := range running {
		restored, err := s.steer(ctx, c.Merchant, c.ID, (*edit).restore)
		if err != nil {
			return failed, err
		}
		if restored.State == store.Failed {
			failed++
		}
	}
	return failed, nil
}

// HeldWork returns every merchant's scheduled and unfinished campaigns that were made before an ID was.
func (s *Service) HeldWork(ctx context.Context, before ident.ID) ([]messaging.HeldWork, error) {
	running, err := s.unfinished(ctx, before)
	return xslices.Map(running, func(c store.Campaign) messaging.HeldWork {
		return messaging.HeldWork{Merchant: c.Merchant, Kind: messaging.HeldCampaign, Name: c.Name}
	}), err
}

// unfinished takes a recurring job's copy to be as old as its draft.
func (s *Service) unfinished(ctx context.Context, before ident.ID) ([]store.Campaign, error) {
	running, err := store.InStates(ctx, s.deps.DB, store.Scheduled, store.Preparing, store.Sending, store.Paused)
	return slices.DeleteFunc(running, func(c store.Campaign) bool { return cmp.Or(c.CopyOf, c.ID) > before }), err
}

// restore directs a decided batch afresh, since the backup may have missed its last report.
func (e *edit) restore() error {
	switch {
	case e.Decided() && e.State == store.Paused:
		e.direct(messaging.BatchPaused)
	case e.Decided():
		e.direct(messaging.BatchOpen)
	case e.State != store.Scheduled || !e.SendAt.After(e.now):
		e.fail(errRestored.New())
	default: // The backup may have caught its job a moment later, and changed.
		e.rescheduled = true
	}
	return nil
}

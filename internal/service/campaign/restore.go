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

// Restored brings campaigns into a safe state after a restore. It fails every launch that was undecided in the backup, and
// every scheduled campaign whose time has come since, because they may have been sent. It returns how many it failed, and
// ignores campaigns created after the given ID was made.
//
// It must run before the ledger's part of the restore, which has to see every pending command: a resend may have been
// carried out since the backup.
func (s *Service) Restored(ctx context.Context, before ident.ID) (failed int, err error) {
	for more := true; more; {
		more, err = s.outbox.Step(ctx)
		if err != nil {
			return 0, err
		}
	}
	running, err := s.unfinished(ctx, before)
	if err != nil {
		return 0, err
	}
	for _, c := range running {
		restored, err := s.updateAndApply(ctx, c.Merchant, c.ID, (*edit).restore)
		if err != nil {
			return failed, err
		}
		if restored.State == store.Failed {
			failed++
		}
	}
	return failed, nil
}

// HeldWork returns every merchant's scheduled and unfinished campaigns that were created before the given ID was made.
func (s *Service) HeldWork(ctx context.Context, before ident.ID) ([]messaging.HeldWork, error) {
	running, err := s.unfinished(ctx, before)
	return xslices.Map(running, func(c store.Campaign) messaging.HeldWork {
		return messaging.HeldWork{Merchant: c.Merchant, Kind: messaging.HeldCampaign, Name: c.Name}
	}), err
}

// unfinished returns the campaigns that HeldWork lists. A recurring job's copy counts as being as old as its draft.
func (s *Service) unfinished(ctx context.Context, before ident.ID) ([]store.Campaign, error) {
	running, err := store.InStates(ctx, s.deps.DB, store.Scheduled, store.Preparing, store.Sending, store.Paused)
	return slices.DeleteFunc(running, func(c store.Campaign) bool { return cmp.Or(c.CopyOf, c.ID) > before }), err
}

// restore is Restored for one campaign. A decided batch gets its command again, since the backup may lack its last report.
func (e *edit) restore() error {
	switch {
	case e.Decided() && e.State == store.Paused:
		e.addCommand(messaging.BatchPaused)
	case e.Decided():
		e.addCommand(messaging.BatchOpen)
	case e.State != store.Scheduled || !e.SendAt.After(e.now):
		e.fail(errRestored.New())
	default: // The scheduler's database is backed up separately, so the job there may differ.
		e.rescheduled = true
	}
	return nil
}

package campaign

import (
	"context"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

var (
	errState      = problem.Define(problem.Conflict, "wrong_state", "this cannot be done to a campaign that is %s", "活动当前状态为 %s，无法执行此操作")
	errExpired    = problem.Define(problem.Conflict, "campaign_expired", "the campaign has expired", "活动已过期")
	errNotApplied = problem.Define(problem.Unavailable, "not_confirmed",
		"the request is stored and will take effect, but the ledger has not confirmed it yet", "请求已保存且一定会生效，但发送服务尚未确认")
)

// Pause stops a campaign. Only the messages already marked as sending still go out. If the campaign is still being
// prepared, its batch opens paused.
func (s *Service) Pause(ctx context.Context, merchant ident.Merchant, id ident.ID) (Campaign, error) {
	return s.updateAndApply(ctx, merchant, id, func(e *edit) error {
		if err := e.requireState(store.Preparing, store.Sending, store.Paused); err != nil {
			return err
		}
		e.State = store.Paused
		if e.Decided() {
			e.addCommand(messaging.BatchPaused)
		}
		return nil
	})
}

// Resume undoes Pause.
func (s *Service) Resume(ctx context.Context, merchant ident.Merchant, id ident.ID) (Campaign, error) {
	return s.updateAndApply(ctx, merchant, id, func(e *edit) error {
		if err := e.requireState(store.Preparing, store.Sending, store.Paused); err != nil {
			return err
		}
		e.State = store.Preparing
		if e.Decided() {
			e.State = store.Sending
			e.addCommand(messaging.BatchOpen)
		}
		return nil
	})
}

// Cancel ends a campaign for good. A launch that is not decided yet is discarded.
func (s *Service) Cancel(ctx context.Context, merchant ident.Merchant, id ident.ID) (Campaign, error) {
	c, err := s.find(ctx, merchant, id)
	if err != nil {
		return Campaign{}, err
	}
	if err := s.checkNotRepeated(ctx, &c); err != nil {
		return Campaign{}, err
	}
	return s.updateAndApply(ctx, merchant, id, func(e *edit) error {
		if e.State == store.Finished || e.State == store.Failed && !missed(&e.Campaign) {
			return errState.New(problem.State(e.State))
		}
		e.rescheduled = e.State == store.Scheduled || missed(&e.Campaign)
		e.Failure = nil
		if e.State != store.Cancelled {
			e.State, e.EndedAt = store.Cancelled, e.now
		}
		if e.Decided() {
			e.addCommand(messaging.BatchCancelled)
		} else {
			e.abortLaunch()
		}
		return nil
	})
}

// Resend sends a finished campaign again to some groups of the recipients that it did not reach: by default the failed and the capped.
func (s *Service) Resend(ctx context.Context, merchant ident.Merchant, id ident.ID, to []messaging.ResendGroup) (Campaign, error) {
	if len(to) == 0 {
		to = []messaging.ResendGroup{messaging.FailedGroup, messaging.CappedGroup}
	}
	return s.updateAndApply(ctx, merchant, id, func(e *edit) error {
		if err := e.requireState(store.Finished); err != nil {
			return err
		}
		if !e.ArchivedAt.IsZero() {
			return errArchived.New()
		}
		if e.expired() {
			return errExpired.New()
		}
		e.State, e.EndedAt = store.Sending, time.Time{}
		e.Resend = messaging.Resend{Revision: max(e.Resend.Revision+1, int64(ident.New())), To: to}
		e.addCommand(messaging.BatchOpen)
		return nil
	})
}

// Report records the ledger's report on a batch, unless a later command or report has superseded it.
func (s *Service) Report(ctx context.Context, report messaging.Report) error {
	c, _, err := s.update(ctx, report.Merchant, report.Campaign, func(e *edit) error {
		if !e.Decided() || !e.ArchivedAt.IsZero() || report.Revision != e.Revision || report.Serial <= e.ReportSerial {
			return nil
		}
		e.ReportSerial = report.Serial
		switch {
		case report.Finished:
			e.State, e.EndedAt = store.Finished, e.now
		case report.Paused:
			e.State, e.EndedAt = store.Paused, time.Time{}
		default:
			e.State, e.EndedAt = store.Sending, time.Time{}
		}
		return nil
	})
	if errors.Is(err, errNotFound) { // A restore can leave a batch whose campaign is newer than the backup.
		return nil
	}
	if err == nil && report.Finished && c.State == store.Finished {
		s.deps.Log.InfoContext(ctx, "campaign finished", "merchant", c.Merchant, "campaign", c.ID)
	}
	return err
}

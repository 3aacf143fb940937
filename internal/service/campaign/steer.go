package campaign

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

var (
	errState   = problem.Define(problem.Conflict, "wrong_state", "this cannot be done to a campaign that is %s", "活动当前状态为 %s，无法执行此操作")
	errExpired = problem.Define(problem.Conflict, "campaign_expired", "the campaign has expired", "活动已过期")
	errUnheard = problem.Define(problem.Unavailable, "not_confirmed",
		"the request is stored and will take effect, but the ledger has not confirmed it yet", "请求已保存且一定会生效，但发送服务尚未确认")
)

func (e *edit) require(states ...State) error {
	if !slices.Contains(states, e.State) {
		return errState.New(problem.State(e.State))
	}
	return nil
}

// deadlineOf is when a campaign's unsent messages expire, or zero. Its template's validity counts from its start.
func deadlineOf(c *store.Campaign) time.Time {
	if c.Batch == 0 || c.Confirmed == nil || c.Confirmed.Text.Validity == 0 {
		return c.ExpiresAt
	}
	if stale := c.StartedAt.Add(c.Confirmed.Text.Validity); c.ExpiresAt.IsZero() || stale.Before(c.ExpiresAt) {
		return stale
	}
	return c.ExpiresAt
}

func (e *edit) expired() bool {
	deadline := deadlineOf(&e.Campaign)
	return !deadline.IsZero() && !e.now.Before(deadline)
}

// steer answers only once the ledger follows the change.
func (s *Service) steer(ctx context.Context, merchant ident.Merchant, id ident.ID, apply func(*edit) error) (Campaign, error) {
	c, heard, err := s.change(ctx, merchant, id, apply)
	if err != nil {
		return Campaign{}, err
	}
	if !heard {
		return Campaign{}, errUnheard.New()
	}
	return committed(s.present(ctx, c))
}

// committed is for the answer to a change that has been committed, which no outage may make look undone.
func committed(c Campaign, err error) (Campaign, error) {
	if problem.OutageIn(err) != nil {
		err = errUnheard.New()
	}
	return c, err
}

// Pause stops a campaign: only calls already marked go out. One that is still being prepared opens paused.
func (s *Service) Pause(ctx context.Context, merchant ident.Merchant, id ident.ID) (Campaign, error) {
	return s.steer(ctx, merchant, id, func(e *edit) error {
		if err := e.require(store.Preparing, store.Sending, store.Paused); err != nil {
			return err
		}
		if e.State = store.Paused; e.Decided() {
			e.direct(messaging.BatchPaused)
		}
		return nil
	})
}

// Resume undoes Pause.
func (s *Service) Resume(ctx context.Context, merchant ident.Merchant, id ident.ID) (Campaign, error) {
	return s.steer(ctx, merchant, id, func(e *edit) error {
		if err := e.require(store.Preparing, store.Sending, store.Paused); err != nil {
			return err
		}
		if e.State = store.Preparing; e.Decided() {
			e.State = store.Sending
			e.direct(messaging.BatchOpen)
		}
		return nil
	})
}

// Cancel ends a campaign for good. It wins over a launch that is not decided yet.
func (s *Service) Cancel(ctx context.Context, merchant ident.Merchant, id ident.ID) (Campaign, error) {
	c, err := s.find(ctx, merchant, id)
	if err == nil {
		err = s.refuseRepeated(ctx, &c)
	}
	if err != nil {
		return Campaign{}, err
	}
	return s.steer(ctx, merchant, id, func(e *edit) error {
		if e.State == store.Finished || e.State == store.Failed && !missed(&e.Campaign) {
			return errState.New(problem.State(e.State))
		}
		e.rescheduled, e.Failure = e.State == store.Scheduled || missed(&e.Campaign), nil
		if e.State != store.Cancelled {
			e.State, e.EndedAt = store.Cancelled, e.now
		}
		if e.Decided() {
			e.direct(messaging.BatchCancelled)
		} else {
			e.abort()
		}
		return nil
	})
}

// Resend sends a finished campaign again to some of those it missed: by default the failed and the capped.
func (s *Service) Resend(ctx context.Context, merchant ident.Merchant, id ident.ID, to []messaging.Group) (Campaign, error) {
	if len(to) == 0 {
		to = []messaging.Group{messaging.FailedGroup, messaging.CappedGroup}
	}
	return s.steer(ctx, merchant, id, func(e *edit) error {
		if err := e.require(store.Finished); err != nil {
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
		e.direct(messaging.BatchOpen)
		return nil
	})
}

// Report takes in the ledger's word on a batch, unless a later directive or report has overtaken it.
func (s *Service) Report(ctx context.Context, report messaging.Report) error {
	c, _, err := s.change(ctx, report.Merchant, report.Campaign, func(e *edit) error {
		if !e.Decided() || !e.ArchivedAt.IsZero() || report.Revision != e.Revision || report.Serial <= e.ReportSerial {
			return nil
		}
		e.State, e.EndedAt, e.ReportSerial = store.Sending, time.Time{}, report.Serial
		if report.Finished {
			e.State, e.EndedAt = store.Finished, e.now
		} else if report.Paused {
			e.State = store.Paused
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

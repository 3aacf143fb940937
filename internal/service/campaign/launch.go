package campaign

import (
	"cmp"
	"context"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/failpoint"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

// A launch is answered once its audience is frozen, so that what the merchant changes next is not part of it.
// freezeWaitTimeout limits that wait.
const freezeWaitTimeout = time.Second

var errSendAtTooOld = problem.Define(problem.Conflict, missedCode,
	"it is over an hour in the past; change it, or remove it to send now", "该时间已过去一小时以上；请修改，或清除后立即发送")

// Launch sends a draft, at once or at its send_at, with its current text, rules and prices. A launch that has been
// answered survives any crash, and a second launch changes nothing. Launch also sends a campaign that is overdue.
func (s *Service) Launch(ctx context.Context, merchant ident.Merchant, id ident.ID, seen Seen) (Campaign, error) {
	if err := s.upgrade(ctx); err != nil {
		return Campaign{}, err
	}
	c, content, err := s.findWithContent(ctx, merchant, id)
	if err != nil {
		return Campaign{}, err
	}
	revision := revisionOf(&c, content)
	if seen.Revision != "" && seen.Revision != cmp.Or(c.Content, revision) {
		return Campaign{}, errRevisionChanged.New()
	}
	var confirmed *store.Confirmed
	if c.State == store.Draft || overdue(&c, s.now()) {
		confirmed, err = s.confirmSeen(ctx, &c, content, seen)
		if err != nil {
			return Campaign{}, err
		}
	}
	frozen := loop.NewSignal()
	s.freezing.LoadOrStore(id, frozen)
	defer s.freezing.CompareAndDelete(id, frozen)
	started := false
	_, _, err = s.update(ctx, merchant, id, func(e *edit) error {
		if needed, err := e.needsLaunch(); err != nil || !needed {
			return err
		}
		e.Confirmed = cmp.Or(confirmed, e.Confirmed)
		if e.Confirmed == nil || revisionOf(&e.Campaign, content) != revision { // The campaign was edited meanwhile.
			return errRevisionChanged.New()
		}
		e.TraceID = trace.ID(ctx)
		started = !e.SendAt.After(e.now)
		if started {
			e.rescheduled = missed(&e.Campaign) // Removing the failed job also clears its alert.
			e.start()
		} else {
			e.rescheduled = true
			e.State = store.Scheduled
		}
		return nil
	})
	if err != nil {
		return Campaign{}, err
	}
	if started {
		failpoint.Reach("launch.recorded")
		s.launchDue.Notify()
		select {
		case <-frozen:
		case <-time.After(freezeWaitTimeout):
		}
	}
	return afterCommit(s.Get(ctx, merchant, id))
}

// needsLaunch returns false if the campaign has been launched already, and an error if it cannot be launched.
func (e *edit) needsLaunch() (bool, error) {
	switch {
	case overdue(&e.Campaign, e.now) && e.expired():
		return false, errExpired.New()
	case overdue(&e.Campaign, e.now):
		return true, nil
	case e.State == store.Cancelled || e.State == store.Failed:
		return false, errState.New(problem.State(e.State))
	case e.State != store.Draft:
		return false, nil
	case e.expired():
		return false, errExpired.New()
	case !e.SendAt.IsZero() && e.now.Sub(e.SendAt) > maxStartDelay:
		return false, errSendAtTooOld.New().At("send_at")
	}
	return true, nil
}

// start makes the campaign due, so that a node prepares it.
func (e *edit) start() {
	e.State = store.Preparing
	e.DueAt, e.StartedAt = e.now, e.now
	e.Failure, e.EndedAt = nil, time.Time{}
}

// commitLaunch decides the launch. From this commit on the batch is the campaign's, and the outbox makes sure that it opens.
func (e *edit) commitLaunch() {
	e.DueAt = time.Time{}
	e.LaunchedAt = e.now
	if e.State == store.Paused {
		e.addCommand(messaging.BatchPaused)
		return
	}
	e.State = store.Sending
	e.addCommand(messaging.BatchOpen)
}

// abortLaunch discards the launch in progress, if there is one. The holder of its lease becomes stale.
func (e *edit) abortLaunch() {
	if e.Batch != 0 {
		e.addCommand(messaging.BatchDiscarded)
	}
	e.Batch, e.DueAt = 0, time.Time{}
}

func (e *edit) fail(cause *problem.Problem) {
	e.abortLaunch()
	e.State = store.Failed
	e.Failure, e.EndedAt = cause, e.now
}

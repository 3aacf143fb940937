package campaign

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/failpoint"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

const (
	lookEvery      = 250 * time.Millisecond
	launchesAtOnce = 8
	// A launch is answered once its audience is frozen, so that what the merchant changes next is not in it, but
	// after this long at the latest.
	freezeWait = time.Second
)

var (
	errNotDue   = errors.New("the campaign is not due")
	errLongPast = problem.Define(problem.Conflict, missedCode,
		"it is over an hour in the past; change it, or remove it to send now", "该时间已过去一小时以上；请修改，或清除后立即发送")
)

// Launch sends a draft, now or at its send_at, with the text, the rules and the prices that it has now. Once answered it
// survives any crash, and a second launch changes nothing. It is also how a person sends one that is past its time.
func (s *Service) Launch(ctx context.Context, merchant ident.Merchant, id ident.ID, seen Seen) (Campaign, error) {
	if err := s.upgrade(ctx); err != nil {
		return Campaign{}, err
	}
	c, k, err := s.findWithContent(ctx, merchant, id)
	var confirmed *store.Confirmed
	switch {
	case err != nil:
	case seen.Revision != "" && seen.Revision != cmp.Or(c.Content, revisionOf(&c, k)):
		err = errNotAsSeen.New()
	case c.State == store.Draft || overdue(&c, s.now()):
		confirmed, err = s.confirmSeen(ctx, &c, k, seen)
	}
	if err != nil {
		return Campaign{}, err
	}
	frozen := loop.NewSignal()
	s.freezing.LoadOrStore(id, frozen)
	defer s.freezing.CompareAndDelete(id, frozen)
	started := false
	_, _, err = s.change(ctx, merchant, id, func(e *edit) error {
		switch {
		case overdue(&e.Campaign, e.now) && e.expired():
			return errExpired.New()
		case overdue(&e.Campaign, e.now):
		case e.State == store.Cancelled || e.State == store.Failed:
			return errState.New(problem.State(e.State))
		case e.State != store.Draft:
			return nil
		case e.expired():
			return errExpired.New()
		case !e.SendAt.IsZero() && e.now.Sub(e.SendAt) > latestStart:
			return errLongPast.New().At("send_at")
		}
		if confirmed == nil && e.Confirmed == nil || revisionOf(&e.Campaign, k) != revisionOf(&c, k) { // It was edited meanwhile.
			return errNotAsSeen.New()
		}
		e.TraceID, e.Confirmed = trace.ID(ctx), cmp.Or(confirmed, e.Confirmed)
		e.rescheduled = missed(&e.Campaign) // Its job has failed, which is no longer news.
		if started = !e.SendAt.After(e.now); started {
			e.start()
		} else {
			e.State, e.rescheduled = store.Scheduled, true
		}
		return nil
	})
	if err != nil {
		return Campaign{}, err
	}
	if started {
		failpoint.Reach("launch.recorded")
		s.due.Notify()
		select {
		case <-frozen:
		case <-time.After(freezeWait):
		}
	}
	return committed(s.Get(ctx, merchant, id))
}

// runLaunches prepares every campaign that has been started. That is also the recovery: a launch whose lease has run out is due.
func (s *Service) runLaunches(ctx context.Context) {
	var launches sync.WaitGroup
	defer launches.Wait()
	running := make(chan struct{}, launchesAtOnce)
	loop.Run(ctx, s.deps.Log, "launches", lookEvery, s.due, func(step context.Context) (bool, error) {
		if err := s.upgrade(step); err != nil {
			return false, err
		}
		due, err := store.Due(step, s.deps.DB, s.now())
		for _, candidate := range due {
			if len(running) == cap(running) {
				break
			}
			c, takeErr := s.take(trace.With(step, candidate.TraceID), candidate)
			if takeErr != nil && !errors.Is(takeErr, errNotDue) {
				err = errors.Join(err, takeErr)
			}
			if takeErr != nil {
				continue
			}
			running <- struct{}{}
			launches.Go(func() {
				s.launch(trace.With(ctx, c.TraceID), c)
				<-running
				s.due.Notify()
			})
		}
		return false, err
	})
}

// take begins a launch under a lease and a new batch, and discards the one before.
func (s *Service) take(ctx context.Context, due store.Campaign) (store.Campaign, error) {
	c, _, err := s.change(ctx, due.Merchant, due.ID, func(e *edit) error {
		if e.DueAt.IsZero() || e.DueAt.After(e.now) {
			return errNotDue
		}
		e.abort()
		e.Batch, e.DueAt = ident.New(), e.now.Add(s.deps.LaunchLease())
		return nil
	})
	return c, err
}

// start has a node prepare the campaign.
func (e *edit) start() {
	e.State, e.DueAt, e.StartedAt, e.Failure, e.EndedAt = store.Preparing, e.now, e.now, nil, time.Time{}
}

func (e *edit) fail(cause *problem.Problem) {
	e.abort()
	e.State, e.Failure, e.EndedAt = store.Failed, cause, e.now
}

package campaign

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/outbox"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

// SendKind is the kind of job that starts a campaign at its send_at.
const SendKind = "campaign.send"

const (
	rescheduledTopic outbox.Topic[campaignRef] = "campaign.rescheduled.v1"
	// A campaign that missed its time by more than this is left to a person.
	maxStartDelay = time.Hour
	missedCode    = "send_time_missed"
)

var errMissed = problem.Define(problem.Conflict, missedCode,
	"it could not start within an hour of its time, so nothing was sent; send it now, or cancel it",
	"未能在预定时间之后一小时内开始，因此未发送；请立即发送或取消")

// sendArgument is the argument of a SendKind job.
type sendArgument struct {
	Campaign ident.ID  `json:"campaign_id"`
	SendAt   time.Time `json:"send_at"`
}

// missed reports whether a campaign could not start within maxStartDelay, and waits for a person to send or cancel it.
func missed(c *store.Campaign) bool {
	return c.State == store.Failed && c.Failure != nil && c.Failure.Code == missedCode
}

// overdue reports whether a campaign was launched for a time that has passed, and has not started.
func overdue(c *store.Campaign, now time.Time) bool {
	return missed(c) || c.State == store.Scheduled && !c.SendAt.After(now)
}

// syncJob makes sure that a campaign has a send job exactly if it is scheduled. Events arrive in any order and on any node,
// so it works from the stored campaign, and repeats until the campaign has not changed meanwhile.
func (s *Service) syncJob(ctx context.Context, r campaignRef) error {
	ref := job.Ref{Merchant: r.Merchant, Kind: SendKind, Key: r.Campaign.String()}
	var synced *job.Spec
	for {
		c, err := store.Get(ctx, s.deps.DB, r.Merchant, r.Campaign)
		if err != nil && !errors.Is(err, db.ErrNoRows) {
			return err
		}
		wanted := job.Spec{Ref: ref}
		if c.State == store.Scheduled {
			wanted.Name = c.Name
			wanted.At, wanted.Zone = c.SendAt, c.Timezone
			wanted.Argument, err = json.Marshal(sendArgument{c.ID, c.SendAt})
			if err != nil {
				return err
			}
		}
		switch {
		case synced != nil && synced.Name == wanted.Name && synced.At.Equal(wanted.At):
			return nil
		case wanted.At.IsZero():
			err = s.deps.Scheduler.Remove(ctx, ref)
		default:
			err = s.deps.Scheduler.Put(ctx, wanted)
		}
		if err != nil {
			return err
		}
		synced = &wanted
	}
}

// Send runs a SendKind job. Only the first firing for a campaign's current send time starts it.
func (s *Service) Send(ctx context.Context, firing job.Firing) (job.Step, error) {
	var due sendArgument
	if err := json.Unmarshal(firing.Argument, &due); err != nil {
		return job.Step{}, err
	}
	c, err := s.find(ctx, firing.Merchant, due.Campaign)
	if err == nil && c.State == store.Scheduled {
		c, _, err = s.update(ctx, firing.Merchant, due.Campaign, func(e *edit) error {
			if e.State == store.Scheduled && e.SendAt.Equal(due.SendAt) {
				e.startUnlessLate()
			}
			return nil
		})
		s.launchDue.Notify()
	}
	switch {
	case errors.Is(err, errNotFound):
		return job.Step{}, nil
	case err != nil:
		return job.Step{}, err
	case !c.SendAt.Equal(due.SendAt): // The campaign has been given another time.
		return job.Step{}, nil
	}
	return stepOf(&c)
}

var awaitLaunch = job.Step{Cursor: "launching", Wait: time.Second}

// stepOf keeps a run going until the launch that it started is decided, so that the run fails if the launch does.
func stepOf(c *store.Campaign) (job.Step, error) {
	switch {
	case c.State == store.Failed:
		return job.Step{}, c.Failure
	case !c.DueAt.IsZero():
		return awaitLaunch, nil
	}
	return job.Step{}, nil
}

func (e *edit) startUnlessLate() {
	if e.now.Sub(e.SendAt) > maxStartDelay {
		e.fail(errMissed.New())
	} else {
		e.start()
	}
}

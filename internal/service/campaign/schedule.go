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
	rescheduled outbox.Topic[reference] = "campaign.rescheduled.v1"
	// A campaign that missed its time by more than this is left to a person.
	latestStart = time.Hour
	missedCode  = "send_time_missed"
)

var errMissed = problem.Define(problem.Conflict, missedCode,
	"it could not start within an hour of its time, so nothing was sent; send it now, or cancel it",
	"未能在预定时间之后一小时内开始，因此未发送；请立即发送或取消")

// appointment is the argument of a SendKind job.
type appointment struct {
	Campaign ident.ID  `json:"campaign_id"`
	SendAt   time.Time `json:"send_at"`
}

// missed reports whether a campaign waits for a person to send or cancel it.
func missed(c *store.Campaign) bool {
	return c.State == store.Failed && c.Failure != nil && c.Failure.Code == missedCode
}

// overdue reports whether a campaign was launched for a time that has passed, and has not started.
func overdue(c *store.Campaign, now time.Time) bool {
	return missed(c) || c.State == store.Scheduled && !c.SendAt.After(now)
}

// alignJob gives a campaign a job if it is scheduled, and otherwise none. Events come in any order and on any node, so
// it goes by the campaign as it stands, and again if that changed meanwhile.
func (s *Service) alignJob(ctx context.Context, r reference) error {
	ref := job.Ref{Merchant: r.Merchant, Kind: SendKind, Key: r.Campaign.String()}
	var aligned *job.Spec
	for {
		c, err := store.Get(ctx, s.deps.DB, r.Merchant, r.Campaign)
		if err := db.OrElse(err, nil); err != nil {
			return err
		}
		wanted := job.Spec{Ref: ref}
		if c.State == store.Scheduled {
			wanted.Name, wanted.At = c.Name, c.SendAt
		}
		switch {
		case aligned != nil && aligned.Name == wanted.Name && aligned.At.Equal(wanted.At):
			return nil
		case wanted.At.IsZero():
			err = s.deps.Scheduler.Remove(ctx, ref)
		default:
			wanted.Zone = c.Timezone
			if wanted.Argument, err = json.Marshal(appointment{c.ID, c.SendAt}); err == nil {
				err = s.deps.Scheduler.Put(ctx, wanted)
			}
		}
		if err != nil {
			return err
		}
		aligned = &wanted
	}
}

// Send runs a SendKind job. Only the first firing for a campaign's present time starts it.
func (s *Service) Send(ctx context.Context, firing job.Firing) (job.Step, error) {
	var due appointment
	if err := json.Unmarshal(firing.Argument, &due); err != nil {
		return job.Step{}, err
	}
	c, err := s.find(ctx, firing.Merchant, due.Campaign)
	if err == nil && c.State == store.Scheduled {
		c, _, err = s.change(ctx, firing.Merchant, due.Campaign, func(e *edit) error {
			if e.State == store.Scheduled && e.SendAt.Equal(due.SendAt) {
				e.startUnlessLate()
			}
			return nil
		})
		s.due.Notify()
	}
	if errors.Is(err, errNotFound) || err == nil && !c.SendAt.Equal(due.SendAt) {
		return job.Step{}, nil
	}
	if err != nil {
		return job.Step{}, err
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
	if e.now.Sub(e.SendAt) > latestStart {
		e.fail(errMissed.New())
	} else {
		e.start()
	}
}

package campaign

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/failpoint"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

// edit is a locked campaign that a transaction is changing, with the effects to commit beside it.
type edit struct {
	store.Campaign
	tx       *db.Tx
	now      time.Time
	commands []messaging.Command
	// edited is set when a person has changed the draft, which makes its preflight obsolete.
	edited bool
	// rescheduled is set when the job that sends the campaign must be created or removed.
	rescheduled bool
}

// update is the only way to change a campaign. It calls change under the row's lock, and commits the resulting commands
// to the outbox in the same transaction. It reports whether the delivery service has already applied them.
func (s *Service) update(ctx context.Context, merchant ident.Merchant, id ident.ID, change func(*edit) error) (c store.Campaign, applied bool, err error) {
	var commandEvents []ident.ID
	var jobEvent ident.ID
	err = s.deps.DB.Write(ctx, func(tx *db.Tx) error {
		locked, err := store.Lock(ctx, tx, merchant, id)
		if err != nil {
			return db.OrElse(err, errNotFound.New())
		}
		e := &edit{Campaign: locked, tx: tx, now: s.now()}
		if err := change(e); err != nil {
			return err
		}
		c = e.Campaign
		commandEvents = make([]ident.ID, len(e.commands))
		for i, command := range e.commands {
			commandEvents[i], err = commandTopic.Put(ctx, s.outbox, tx, command)
			if err != nil {
				return fmt.Errorf("store a command: %w", err)
			}
		}
		if e.rescheduled {
			jobEvent, err = rescheduledTopic.Put(ctx, s.outbox, tx, campaignRef{merchant, id})
			if err != nil {
				return fmt.Errorf("store a schedule change: %w", err)
			}
		}
		if e.edited {
			if err := store.DeletePreflight(ctx, tx, &c); err != nil {
				return fmt.Errorf("delete the preflight: %w", err)
			}
		}
		return store.Save(ctx, tx, &c)
	})
	if err != nil {
		return c, false, err
	}
	if jobEvent != 0 {
		s.outbox.Deliver(ctx, jobEvent)
	}
	applied = true
	for _, event := range commandEvents {
		failpoint.Reach("launch.decided")
		if !s.outbox.Deliver(ctx, event) {
			applied = false
		}
	}
	return c, applied, nil
}

// updateAndApply is update for a request. It succeeds only once the delivery service has applied the commands.
func (s *Service) updateAndApply(ctx context.Context, merchant ident.Merchant, id ident.ID, change func(*edit) error) (Campaign, error) {
	c, applied, err := s.update(ctx, merchant, id, change)
	if err != nil {
		return Campaign{}, err
	}
	if !applied {
		return Campaign{}, errNotApplied.New()
	}
	return afterCommit(s.present(ctx, c))
}

// afterCommit wraps the read that answers a committed change. It replaces an outage with errNotApplied, so that the
// caller does not take the change to have failed.
func afterCommit(c Campaign, err error) (Campaign, error) {
	if problem.OutageIn(err) != nil {
		return c, errNotApplied.New()
	}
	return c, err
}

// addCommand records a command that puts the campaign's batch in a state.
func (e *edit) addCommand(state messaging.BatchState) {
	// The revision follows the clock, so that a campaign restored from a backup still has a higher one than its batch.
	e.Revision = max(e.Revision+1, int64(ident.New()))
	e.commands = append(e.commands,
		messaging.Command{Merchant: e.Merchant, Batch: e.Batch, Revision: e.Revision, State: state, Resend: e.Resend})
}

func (e *edit) requireState(states ...State) error {
	if !slices.Contains(states, e.State) {
		return errState.New(problem.State(e.State))
	}
	return nil
}

func (e *edit) expired() bool {
	deadline := deadlineOf(&e.Campaign)
	return !deadline.IsZero() && !e.now.Before(deadline)
}

// deadlineOf returns when a campaign's unsent messages expire, or zero if they never do. The template's validity period
// counts from the campaign's start.
func deadlineOf(c *store.Campaign) time.Time {
	if c.Batch == 0 || c.Confirmed == nil || c.Confirmed.Text.Validity == 0 {
		return c.ExpiresAt
	}
	validUntil := c.StartedAt.Add(c.Confirmed.Text.Validity)
	if c.ExpiresAt.IsZero() || validUntil.Before(c.ExpiresAt) {
		return validUntil
	}
	return c.ExpiresAt
}

package campaign

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/trace"

	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/domain/sms"
	"github.com/hongyan-sms/hongyan/internal/infra/failpoint"
	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/service/campaign/store"
)

// launch prepares the batch that take named, and decides it.
func (s *Service) launch(ctx context.Context, c store.Campaign) {
	ctx, end := trace.Start(ctx, "launch")
	held := c
	prepared := s.underLease(ctx, func(ctx context.Context) error { return s.prepare(ctx, &c) }, func(ctx context.Context, until time.Time) bool {
		return !errors.Is(s.whileOurs(ctx, held, func(e *edit) { e.DueAt = until }), errOvertaken)
	})

	defer end(prepared)

	final, state := context.WithoutCancel(ctx), c.State
	err := s.whileOurs(final, c, func(e *edit) {
		switch cause := problem.From(prepared); {
		case prepared == nil:
			e.Content, e.Confirmed = c.Content, c.Confirmed
			e.commit()
		case cause != nil && cause.Kind != problem.Unavailable:
			e.fail(cause)
		case ctx.Err() != nil: // This node is stopping, so the next need not wait for the lease.
			e.DueAt = e.now
		default:
			s.deps.Log.ErrorContext(ctx, "a launch failed, and will be made again", "campaign", c.ID, "error", prepared)
		}
		state = e.State
	})
	if err == nil {
		s.deps.Log.InfoContext(ctx, "launch ended", "merchant", c.Merchant, "campaign", c.ID, "batch", c.Batch, "state", state)
	} else if errors.Is(err, errOvertaken) {
		err = nil
	}
	if err := errors.Join(err, s.deps.Audiences.Release(final, c.Merchant, c.Batch)); err != nil {
		s.deps.Log.ErrorContext(ctx, "ending a launch failed", "campaign", c.ID, "error", err)
	}
}

// commit is the decision: from here on the batch is the campaign's, and the outbox sees to it that it opens.
func (e *edit) commit() {
	e.DueAt, e.LaunchedAt = time.Time{}, e.now
	if e.State == store.Paused {
		e.direct(messaging.BatchPaused)
		return
	}
	e.State = store.Sending
	e.direct(messaging.BatchOpen)
}

// whileOurs is the compare-and-set: it changes the campaign only if this launch is still its undecided one.
func (s *Service) whileOurs(ctx context.Context, launch store.Campaign, apply func(*edit)) error {
	_, _, err := s.change(ctx, launch.Merchant, launch.ID, func(e *edit) error {
		if e.Batch != launch.Batch || e.Decided() {
			return errOvertaken
		}
		apply(e)
		return nil
	})
	if errors.Is(err, errNotFound) { // It was cancelled, and then deleted.
		return errOvertaken
	}
	return err
}

// prepare stages one snapshot of the audience in a closed batch, and sets the campaign's Content to what it staged.
func (s *Service) prepare(ctx context.Context, c *store.Campaign) error {
	failpoint.Reach("launch.taken")
	if c.Confirmed == nil { // See upgradeOne.
		l, err := s.catalogOf(ctx, c.Merchant, *c)
		if err != nil {
			return err
		}
		if c.Confirmed, err = s.confirm(ctx, c, l.current(c)); err != nil {
			return err
		}
	}
	k := c.Confirmed.Content
	c.Content = revisionOf(c, k)
	if err := s.checkApproval(ctx, c, c.Content); err != nil { // It may have been withdrawn, or required, since the launch.
		return err
	}
	template, err := parse(k)
	if err != nil {
		return err
	}
	if !c.SendAt.IsZero() && c.CopyOf == 0 { // Any other has only just been confirmed.
		if err := s.deps.Batches.Sync(ctx, c.Merchant, termsOf(c, k)); err != nil {
			return err
		}
	}
	err = s.deps.Batches.Begin(ctx, c.Merchant, messaging.Launch{Terms: termsOf(c, k), Batch: c.Batch, Campaign: c.ID, CopyOf: c.CopyOf, ExpiresAt: deadlineOf(c)})
	if err != nil {
		return err
	}
	failpoint.Reach("launch.begun")
	size, err := s.deps.Audiences.Freeze(ctx, c.Merchant, c.Batch, k.Audience, template.Fields())
	if waiting, ok := s.freezing.Load(c.ID); ok {
		waiting.(loop.Signal).Notify()
	}
	if err != nil {
		return err
	}
	failpoint.Reach("launch.frozen")
	err = s.eachPage(ctx, c.Merchant, c.Batch, size, func(offset int, recipients []sms.Recipient) error {
		if err := s.deps.Batches.Stage(ctx, c.Merchant, c.Batch, int64(offset), recipients); err != nil {
			return err
		}
		failpoint.Reach("launch.staging")
		return nil
	})
	if err == nil {
		failpoint.Reach("launch.staged")
	}
	return err
}

// eachPage goes through a frozen audience of a size.
func (s *Service) eachPage(ctx context.Context, merchant ident.Merchant, audience ident.ID, size int, use func(offset int, recipients []sms.Recipient) error) error {
	for number, offset := 0, 0; offset < size; number++ {
		recipients, err := s.deps.Audiences.Page(ctx, merchant, audience, number)
		if err != nil || len(recipients) == 0 { // Not wrapped: a snapshot that is lost is taken again, and fails no launch.
			return fmt.Errorf("the audience ends after %d of %d: %v", offset, size, err) //nolint:errorlint // See above.
		}
		if err := use(offset, recipients); err != nil {
			return err
		}
		offset += len(recipients)
	}
	return nil
}

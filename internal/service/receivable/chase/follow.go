package chase

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

const (
	// The wait in the compensation queue doubles with each try, between these.
	firstRetry, longestRetry = 2 * time.Minute, 4 * time.Hour
	keptFor                  = 180 * 24 * time.Hour
)

// follow finds out what became of a merchant's digests in the ledger.
func (s *Service) follow(ctx context.Context, merchant ident.Merchant) error {
	return s.eachPage(ctx, merchant, store.Sending, func(c *courier, ctx context.Context, digests []store.Digest) error {
		statuses, err := c.deps.Notifications.Statuses(ctx, c.ID, xslices.Map(digests, func(d store.Digest) messaging.MessageID { return d.Message }))
		for i := 0; i < len(statuses) && err == nil; i++ {
			err = c.record(ctx, digests[i], statuses[i])
		}
		return err
	})
}

func (c *courier) record(ctx context.Context, digest store.Digest, status messaging.Status) error {
	next := digest
	switch status.State {
	case messaging.Sending:
		return nil
	case messaging.Pending:
		return c.tend(ctx, digest)
	case messaging.Accepted, messaging.Delivered:
		next.State, next.Reason, next.Channel = store.Sent, "", status.Channel
	case messaging.Cancelled: // It was withdrawn, to go again with what is left.
		next.State, next.Tries = store.Queued, digest.Tries+1
	default:
		return c.giveUp(ctx, digest, next, cmp.Or(status.Reason, messaging.NoAnswer))
	}
	c.move(digest, next)
	return nil
}

// tend withdraws a digest that a change to the books has overtaken, and announces one whose channels are all down.
func (c *courier) tend(ctx context.Context, digest store.Digest) (err error) {
	next := digest
	if next.SeenRevision = c.revision; digest.SeenRevision < c.revision {
		says, err := c.contentOf(ctx, digest)
		if err != nil {
			return err
		}
		if !says.sameAs(digest) {
			return c.deps.Notifications.Withdraw(ctx, c.ID, digest.Message)
		}
	}
	if !c.waysTo(digest).working {
		next.Announced, err = c.announce(ctx, digest)
	}
	if next.SeenRevision != digest.SeenRevision || next.Announced != digest.Announced {
		c.move(digest, next)
	}
	return err
}

// giveUp puts a digest into the compensation queue.
func (c *courier) giveUp(ctx context.Context, digest, next store.Digest, reason messaging.Reason) (err error) {
	if next.Announced, err = c.announce(ctx, digest); err != nil {
		return err
	}
	next.State, next.Reason = store.Waiting, string(reason)
	next.RetryAt = c.deps.Clock().Add(min(firstRetry<<min(digest.Tries, 10), longestRetry))
	c.move(digest, next)
	return nil
}

// requeue tries again a merchant's waiting digests whose time has come, or all of them.
func (s *Service) requeue(ctx context.Context, merchant ident.Merchant, all bool) error {
	defer s.pushes.Notify()
	return s.eachPage(ctx, merchant, store.Waiting, func(c *courier, ctx context.Context, digests []store.Digest) (err error) {
		for i := 0; i < len(digests) && err == nil; i++ {
			if all || !digests[i].RetryAt.After(c.deps.Clock()) {
				err = c.retry(ctx, digests[i])
			}
		}
		return err
	})
}

// retry drops what a later day's digest repeats, so a channel that comes back after a week is not flooded.
func (c *courier) retry(ctx context.Context, digest store.Digest) error {
	repeated, err := c.isRepeated(ctx, digest)
	if err != nil {
		return err
	}
	next := digest
	if next.State, next.Tries = store.Queued, digest.Tries+1; repeated {
		next.State = store.Superseded
	}
	c.move(digest, next)
	return nil
}

// isRepeated looks at the items, since a digest that follows a change lists only what changed.
func (c *courier) isRepeated(ctx context.Context, digest store.Digest) (bool, error) {
	if overtaken, err := store.Overtaken(ctx, c.db, digest, c.today); err != nil || !overtaken || digest.Type == escalation {
		return false, err
	}
	items, err := store.UnrepeatedItems(ctx, c.db, digest, c.today)
	if err != nil {
		return false, err
	}
	rest, err := c.describe(ctx, digest, items)
	return !slices.ContainsFunc(rest.items, func(it DigestItem) bool { return it.PromisedDate < c.today.String() }), err
}

// RetryWaiting tries again all of a merchant's compensation queue.
func (s *Service) RetryWaiting(ctx context.Context, merchant ident.Merchant) error {
	return s.requeue(ctx, merchant, true)
}

// Compensate is the work of the job that retries every merchant's compensation queue.
func (s *Service) Compensate(ctx context.Context, _ job.Firing) (job.Step, error) {
	_, err := s.forBacklogs(store.Waiting, func(ctx context.Context, merchant ident.Merchant) error { return s.requeue(ctx, merchant, false) })(ctx)
	return job.Step{}, err
}

// ForgetOld is the work of the job that removes old digests and scans.
func (s *Service) ForgetOld(ctx context.Context, _ job.Firing) (job.Step, error) {
	more, err := store.ForgetDigests(ctx, s.deps.DB, s.deps.Clock().Add(-keptFor))
	if more {
		return job.Step{Cursor: "more"}, err
	}
	return job.Step{}, err
}

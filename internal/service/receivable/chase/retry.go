package chase

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/contract/messaging"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

const (
	// The delay in the compensation queue doubles with each try, from minRetryDelay to maxRetryDelay.
	minRetryDelay, maxRetryDelay = 2 * time.Minute, 4 * time.Hour
	digestRetention              = 180 * 24 * time.Hour
)

// syncStatuses updates a merchant's sending digests from their statuses in the ledger.
func (s *Service) syncStatuses(ctx context.Context, merchant ident.Merchant) error {
	return s.eachPage(ctx, merchant, store.Sending, func(c *digestSender, ctx context.Context, digests []store.Digest) error {
		statuses, err := c.deps.Notifications.Statuses(ctx, c.ID, xslices.Map(digests, func(d store.Digest) messaging.MessageID { return d.Message }))
		if err != nil {
			return fmt.Errorf("read message statuses: %w", err)
		}
		for i, status := range statuses {
			if err := c.applyStatus(ctx, digests[i], status); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *digestSender) applyStatus(ctx context.Context, digest store.Digest, status messaging.Status) error {
	next := digest
	switch status.State {
	case messaging.Sending:
		return nil
	case messaging.Pending:
		return c.checkPending(ctx, digest)
	case messaging.Accepted, messaging.Delivered:
		next.State, next.Reason, next.Channel = store.Sent, "", status.Channel
	case messaging.Cancelled: // checkPending withdrew it, so that it is sent again with its current items.
		next.State, next.Tries = store.Queued, digest.Tries+1
	default:
		return c.queueForRetry(ctx, digest, next, cmp.Or(status.Reason, messaging.NoAnswer))
	}
	c.transition(digest, next)
	return nil
}

// checkPending handles a digest that is still pending in the ledger. It withdraws the message if the books have changed its
// content, and announces it by SMS if all its channels are down.
func (c *digestSender) checkPending(ctx context.Context, digest store.Digest) (err error) {
	next := digest
	next.SeenRevision = c.revision
	if digest.SeenRevision < c.revision {
		body, err := c.contentOf(ctx, digest)
		if err != nil {
			return err
		}
		if !body.sameAs(digest) {
			return c.deps.Notifications.Withdraw(ctx, c.ID, digest.Message)
		}
	}
	if !c.routeFor(digest).available {
		next.Announced, err = c.announce(ctx, digest)
	}
	if next.SeenRevision != digest.SeenRevision || next.Announced != digest.Announced {
		c.transition(digest, next)
	}
	return err
}

// queueForRetry puts a digest into the compensation queue.
func (c *digestSender) queueForRetry(ctx context.Context, digest, next store.Digest, reason messaging.Reason) (err error) {
	if next.Announced, err = c.announce(ctx, digest); err != nil {
		return err
	}
	next.State, next.Reason = store.Waiting, string(reason)
	next.RetryAt = c.deps.Clock().Add(min(minRetryDelay<<min(digest.Tries, 10), maxRetryDelay))
	c.transition(digest, next)
	return nil
}

// requeue tries again a merchant's waiting digests whose time has come, or all of them.
func (s *Service) requeue(ctx context.Context, merchant ident.Merchant, all bool) error {
	defer s.pushes.Notify()
	return s.eachPage(ctx, merchant, store.Waiting, func(c *digestSender, ctx context.Context, digests []store.Digest) error {
		for _, digest := range digests {
			if !all && digest.RetryAt.After(c.deps.Clock()) {
				continue
			}
			if err := c.retry(ctx, digest); err != nil {
				return err
			}
		}
		return nil
	})
}

// retry queues a waiting digest again, unless a later day's digest repeats it. That keeps a channel that recovers after
// a week from being flooded.
func (c *digestSender) retry(ctx context.Context, digest store.Digest) error {
	repeated, err := c.isSuperseded(ctx, digest)
	if err != nil {
		return err
	}
	next := digest
	next.State, next.Tries = store.Queued, digest.Tries+1
	if repeated {
		next.State = store.Superseded
	}
	c.transition(digest, next)
	return nil
}

// isSuperseded reports whether later digests list all of a digest's items that are still to be chased. It compares the
// items, since a digest from a change scan lists only what changed. An escalation is never superseded.
func (c *digestSender) isSuperseded(ctx context.Context, digest store.Digest) (bool, error) {
	if overtaken, err := store.HasLaterDigest(ctx, c.db, digest, c.today); err != nil || !overtaken || digest.Type == escalation {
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

// RetryDue is the job that retries the waiting digests whose delay has passed, for every merchant.
func (s *Service) RetryDue(ctx context.Context, _ job.Firing) (job.Step, error) {
	_, err := s.forBacklogs(store.Waiting, func(ctx context.Context, merchant ident.Merchant) error { return s.requeue(ctx, merchant, false) })(ctx)
	return job.Step{}, err
}

// Prune is the job that deletes old digests and scans.
func (s *Service) Prune(ctx context.Context, _ job.Firing) (job.Step, error) {
	more, err := store.PruneDigests(ctx, s.deps.DB, s.deps.Clock().Add(-digestRetention))
	if more {
		return job.Step{Cursor: "more"}, err
	}
	return job.Step{}, err
}

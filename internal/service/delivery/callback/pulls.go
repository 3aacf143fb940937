package callback

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/failpoint"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	// notStored is the code of a pull that failed at our own database.
	notStored = "not_stored"
	// Items that the provider hands out only once stay in memory while their commit is retried.
	maxStoreTries      = 30
	storeRetryInterval = 2 * time.Second
	// minPullTimeout overrides a shorter time-out of the channel, since a pull that is cut off needs a costly recheck.
	minPullTimeout = time.Second
	// emptiedAtInterval is the least time between two updates of when a source was last seen empty.
	emptiedAtInterval = time.Minute
)

// Pull fetches from a source and stores the result. It first checks that the channel still owns the source, because a
// receiver keeps running for a moment after its channel is edited.
func (i inbox) Pull(ctx context.Context, from provider.Source, fetch func(context.Context) provider.PullResult) (result provider.PullResult) {
	began := i.ledger.Now()
	claim, err := store.PullFrom(ctx, i.ledger.DB, channel.SourceKey(i.from, from))
	switch {
	case errors.Is(err, db.ErrNoRows) || err == nil && claim.Channel != i.from.ID:
		return provider.PullResult{Code: store.PulledElsewhere}
	case err != nil:
		return provider.PullResult{Code: notStored}
	case from.DeletesOnRead:
		result = i.pullOnce(ctx, claim, fetch)
	default:
		result = i.pullAndDelete(ctx, fetch)
	}
	for range result.Unreadable {
		i.CountMalformed(ctx)
	}
	emptiedAt := claim.EmptiedAt
	if from.DeletesOnRead && from.Topic == provider.Replies && result.Code == "" && !result.Full && began.Sub(emptiedAt) >= emptiedAtInterval {
		emptiedAt = began
	}
	if ctx.Err() == nil {
		i.saveStatus(ctx, claim, result.Code, emptiedAt)
	}
	return result
}

// pullAndDelete pulls from a source that keeps its items until they are deleted, and deletes them once they are stored.
func (i inbox) pullAndDelete(ctx context.Context, fetch func(context.Context) provider.PullResult) provider.PullResult {
	result := fetch(ctx)
	if !i.storeResult(ctx, result) {
		result.Code = notStored
	} else if result.Delete != nil {
		result.Code = result.Delete(ctx)
	}
	return result
}

// pullOnce pulls from a source that hands out each item only once. It commits an open pull before it asks for replies,
// and deletes that record once they are stored. After any failure in between, Recheck asks for the replies again.
// Receipts need no such record, since overdue receipts are polled for anyway.
func (i inbox) pullOnce(ctx context.Context, claim store.Pull, fetch func(context.Context) provider.PullResult) provider.PullResult {
	uncancelled := context.WithoutCancel(ctx) // A clean shutdown must lose nothing.
	timeout := max(i.from.Timeout(), minPullTimeout)
	openPull := ident.New()
	call, cancel := context.WithTimeout(uncancelled, timeout)
	defer cancel()
	if claim.Topic == provider.Replies {
		due := i.ledger.Now().Add(2 * timeout) // The provider may act on a call some time after its deadline.
		if err := store.AddOpenPull(uncancelled, i.ledger.DB, openPull, claim, due); err != nil {
			return provider.PullResult{Code: notStored}
		}
	}
	result := fetch(call)
	for tries := 1; !i.storeResult(uncancelled, result); tries++ {
		if tries == maxStoreTries || ctx.Err() != nil {
			return provider.PullResult{Code: notStored}
		}
		select {
		case <-ctx.Done():
		case <-time.After(storeRetryInterval):
		}
	}
	switch {
	case claim.Topic != provider.Replies:
	case result.Uncertain:
		// If this fails, the pull still counts as lost once it is overdue.
		if err := store.MarkPullSuspect(uncancelled, i.ledger.DB, openPull); err != nil {
			i.log.ErrorContext(ctx, "noting a lost pull failed", "channel", i.from.ID, "error", err)
		}
	case store.DeleteOpenPull(uncancelled, i.ledger.DB, openPull) != nil:
		result.Code = notStored
	}
	return result
}

func (i inbox) storeResult(ctx context.Context, result provider.PullResult) (stored bool) {
	if len(result.Replies) > 0 {
		failpoint.Reach("pull.fetched")
		defer failpoint.Reach("pull.stored")
	}
	return i.Store(ctx, result.Inbound) == nil
}

// saveStatus stores how a pull went. It writes only if that has changed, so most pulls need no commit for it.
func (i inbox) saveStatus(ctx context.Context, claim store.Pull, code string, emptiedAt time.Time) {
	if code == claim.FailureCode && (claim.Worked || code != "") && emptiedAt.Equal(claim.EmptiedAt) {
		return
	}
	claim.EmptiedAt = emptiedAt
	claim.Health = nextHealth(claim.Health, code, i.ledger.Now())
	claim.Worked = code == ""
	if code != "" {
		i.log.WarnContext(ctx, "pulling failed", "channel", i.from.ID, "topic", claim.Topic, "code", code)
	}
	if err := store.SavePull(ctx, i.ledger.DB, claim); err != nil && ctx.Err() == nil {
		i.log.ErrorContext(ctx, "storing how a pull went failed", "channel", i.from.ID, "error", err)
	}
}

// nextHealth returns the health after a call that ended with a code, which is empty for success. A fault dates from the
// first failure in a row.
func nextHealth(before store.Health, code string, now time.Time) store.Health {
	if code == "" {
		return store.Health{}
	}
	return store.Health{FailingSince: cmp.Or(before.FailingSince, now), FailureCode: code}
}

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
	// What is handed out once is kept in memory through so many failed commits.
	storeTries, storeEvery = 30, 2 * time.Second
	// A pull that is cut off is costly to make up for, so it gets this long whatever the channel's time-out.
	leastPatience = time.Second
	// That a source is empty is stored no more often than this.
	noteEmptyEvery = time.Minute
)

// Pull fetches only while the channel has the source, since a link outlives an edit for a moment.
func (i inbox) Pull(ctx context.Context, from provider.Source, fetch func(context.Context) provider.PullResult) (haul provider.PullResult) {
	began := i.ledger.Now()
	claim, err := store.PullFrom(ctx, i.ledger.DB, channel.SourceKey(i.from, from))
	switch {
	case errors.Is(err, db.ErrNoRows) || err == nil && claim.Channel != i.from.ID:
		return provider.PullResult{Code: store.PulledElsewhere}
	case err != nil:
		return provider.PullResult{Code: notStored}
	case from.DeletesOnRead:
		haul = i.pullOnce(ctx, claim, fetch)
	default:
		haul = i.pullAndDelete(ctx, fetch)
	}
	for range haul.Unreadable {
		i.CountMalformed(ctx)
	}
	emptiedAt := claim.EmptiedAt
	if from.DeletesOnRead && from.Topic == provider.Replies && haul.Code == "" && !haul.Full && began.Sub(emptiedAt) >= noteEmptyEvery {
		emptiedAt = began
	}
	if ctx.Err() == nil {
		i.note(ctx, claim, haul.Code, emptiedAt)
	}
	return haul
}

func (i inbox) pullAndDelete(ctx context.Context, fetch func(context.Context) provider.PullResult) provider.PullResult {
	haul := fetch(ctx)
	if !i.keep(ctx, haul) {
		haul.Code = notStored
	} else if haul.Delete != nil {
		haul.Code = haul.Delete(ctx)
	}
	return haul
}

// pullOnce commits a doubt before it asks for replies, and takes that back once they are stored. Whatever happens between,
// Recheck then asks again. Lost receipts need none, since they are asked for once they are overdue.
func (i inbox) pullOnce(ctx context.Context, claim store.Pull, fetch func(context.Context) provider.PullResult) provider.PullResult {
	steady := context.WithoutCancel(ctx) // A clean stop loses nothing.
	patience, doubt := max(i.from.Timeout(), leastPatience), ident.New()
	call, cancel := context.WithTimeout(steady, patience)
	defer cancel()
	// The provider may act on a call some time after its deadline.
	if claim.Topic == provider.Replies && store.AddOpenPull(steady, i.ledger.DB, doubt, claim, i.ledger.Now().Add(2*patience)) != nil {
		return provider.PullResult{Code: notStored}
	}
	haul := fetch(call)
	for tries := 1; !i.keep(steady, haul); tries++ {
		if tries == storeTries || ctx.Err() != nil {
			return provider.PullResult{Code: notStored}
		}
		select {
		case <-ctx.Done():
		case <-time.After(storeEvery):
		}
	}
	switch {
	case claim.Topic != provider.Replies:
	case haul.Uncertain:
		if err := store.MarkPullSuspect(steady, i.ledger.DB, doubt); err != nil { // It is still noticed once it is due.
			i.log.ErrorContext(ctx, "noting a lost pull failed", "channel", i.from.ID, "error", err)
		}
	case store.DeleteOpenPull(steady, i.ledger.DB, doubt) != nil:
		haul.Code = notStored
	}
	return haul
}

func (i inbox) keep(ctx context.Context, haul provider.PullResult) (stored bool) {
	if len(haul.Replies) > 0 {
		failpoint.Reach("pull.fetched")
		defer failpoint.Reach("pull.stored")
	}
	return i.Store(ctx, haul.Inbound) == nil
}

// note writes only a change, so that most pulls cost no commit for it.
func (i inbox) note(ctx context.Context, claim store.Pull, code string, emptiedAt time.Time) {
	if code == claim.FailureCode && (claim.Worked || code != "") && emptiedAt.Equal(claim.EmptiedAt) {
		return
	}
	claim.EmptiedAt = emptiedAt
	if claim.Health, claim.Worked = after(claim.Health, code, i.ledger.Now()), code == ""; code != "" {
		i.log.WarnContext(ctx, "pulling failed", "channel", i.from.ID, "topic", claim.Topic, "code", code)
	}
	if err := store.SavePull(ctx, i.ledger.DB, claim); err != nil && ctx.Err() == nil {
		i.log.ErrorContext(ctx, "storing how a pull went failed", "channel", i.from.ID, "error", err)
	}
}

// after returns the health that follows a call with a code. A fault dates from the first failure in a row.
func after(before store.Health, code string, now time.Time) store.Health {
	if code == "" {
		return store.Health{}
	}
	return store.Health{FailingSince: cmp.Or(before.FailingSince, now), FailureCode: code}
}

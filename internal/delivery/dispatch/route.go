package dispatch

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/delivery/channel"
	"github.com/hongyan-sms/hongyan/internal/delivery/store"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/provider"
)

const (
	// A paced channel may make up for this much lateness, and is looked at no more often than paceStep.
	paceSlack = 50 * time.Millisecond
	paceStep  = 10 * time.Millisecond
)

// route is a channel, and the room that it has left in this round. Both limits are kept in the database, so they hold
// across nodes.
type route struct {
	store.Channel
	sender    provider.Sender
	breaker   *breaker
	batchSize int
	freeCalls int
	// allowance is how many messages the rate, or a probe, lets through.
	allowance int
}

// routesFor returns the channels that a batch may use, best first.
func (r *round) routesFor(ctx context.Context, batch *store.Batch) ([]*route, error) {
	all, known := r.routes[batch.Merchant]
	if !known {
		channels, err := store.Channels(ctx, r.books.Tx, batch.Merchant)
		if err != nil {
			return nil, err
		}
		slices.SortStableFunc(channels, func(a, b store.Channel) int { return cmp.Compare(a.Priority, b.Priority) })
		for _, stored := range channels {
			sender, err := r.Sender(stored)
			if err != nil || !stored.Enabled { // The channel's own page shows why it cannot be opened.
				continue
			}
			route := &route{Channel: stored, sender: sender, breaker: r.breakerOf(stored), batchSize: sender.Describe().BatchSize}
			if err := route.measure(ctx, r.books.Tx, r.books.Now); err != nil {
				return nil, err
			}
			all = append(all, route)
		}
		r.routes[batch.Merchant] = all
	}
	return slices.DeleteFunc(slices.Clone(all), func(route *route) bool { return !channel.Carries(route.Channel, batch) }), nil
}

func (r *route) measure(ctx context.Context, tx *db.Tx, now time.Time) error {
	inFlight, err := store.CallsInFlight(ctx, tx, r.Channel, now)
	r.freeCalls, r.allowance = int(max(r.MaxInFlight-inFlight, 0)), math.MaxInt32
	if r.RatePerSecond > 0 {
		r.PacedUntil, r.allowance = max(r.PacedUntil, now.Add(-paceSlack).UnixMicro()), 0
		if late := now.UnixMicro() - r.PacedUntil; late >= 0 {
			r.allowance = int(late/r.spacing()) + 1
		}
	}
	if r.breaker.open {
		r.allowance = min(r.allowance, r.breaker.probes(now))
	}
	return err
}

// spacing is the microseconds between two messages.
func (r *route) spacing() int64 { return int64(math.Ceil(1e6 / r.RatePerSecond)) }

func (r *route) hasRoomFor(batch ident.ID, now time.Time) bool {
	return r.freeCalls > 0 && r.allowance > 0 && !r.breaker.defers(batch, now)
}

func (r *route) spend() {
	if r.allowance--; r.RatePerSecond > 0 {
		r.PacedUntil += r.spacing()
	}
}

func (r *route) pace(ctx context.Context, tx *db.Tx) error {
	if r.RatePerSecond == 0 {
		return nil
	}
	return store.PaceChannel(ctx, tx, r.Channel)
}

// nextChance is when a full route may have room, unless one of this node's own calls ends sooner.
func (r *route) nextChance(now time.Time) time.Time {
	switch {
	case r.breaker.open && r.breaker.until.After(now):
		return r.breaker.until
	case r.freeCalls == 0 || r.breaker.open:
		return now.Add(pollEvery)
	default:
		return time.UnixMicro(max(r.PacedUntil, now.Add(paceStep).UnixMicro()))
	}
}

package dispatch

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	// A paced channel may make up for this much lateness, and is looked at no more often than paceStep.
	paceSlack = 50 * time.Millisecond
	paceStep  = 10 * time.Millisecond
)

// outlet is a channel, and the room that it has left in this round. Both limits are kept in the database, so they hold
// across nodes.
type outlet struct {
	store.Channel
	provider.Description
	sender    provider.Sender
	breaker   *breaker
	freeCalls int
	// allowance is how many messages, or parts if they count, the rate or a probe lets through.
	allowance int
}

// channelsOf reads the platform's channels under its lock, since other merchants' rounds move their pace.
func (r *round) channelsOf(ctx context.Context, merchant ident.Merchant) ([]store.Channel, error) {
	if known, ok := r.channels[merchant]; ok {
		return known, nil
	}
	channels, err := store.Channels(ctx, r.tx.SQL, merchant)
	if err == nil && slices.ContainsFunc(channels, store.Channel.Shared) {
		var stale bool
		if stale, err = r.tx.LockPlatform(ctx); stale && err == nil {
			channels, err = store.Channels(ctx, r.tx.SQL, merchant)
		}
	}
	r.channels[merchant] = channels
	return channels, err
}

func (r *round) outletOf(ctx context.Context, c *store.Channel) (*outlet, error) {
	if known := r.outlets[c.ID]; known != nil {
		return known, nil
	}
	sender, err := r.Sender(*c)
	if err != nil {
		return nil, err
	}
	o := &outlet{Channel: *c, Description: sender.Describe(), sender: sender, breaker: r.breakerOf(*c)}
	if o.MostPerSecond > 0 && (o.RatePerSecond == 0 || o.RatePerSecond > o.MostPerSecond) {
		o.RatePerSecond = o.MostPerSecond
	}
	if o.MostInFlight > 0 {
		o.MaxInFlight = min(o.MaxInFlight, int64(o.MostInFlight))
	}
	r.outlets[c.ID] = o
	return o, o.measure(ctx, r.tx.SQL, r.tx.Now)
}

func (o *outlet) measure(ctx context.Context, tx *db.Tx, now time.Time) error {
	inFlight, err := store.CallsInFlight(ctx, tx, o.Channel, now)
	o.freeCalls, o.allowance = int(max(o.MaxInFlight-inFlight, 0)), math.MaxInt32
	if o.RatePerSecond > 0 {
		o.PacedUntil, o.allowance = max(o.PacedUntil, now.Add(-paceSlack).UnixMicro()), 0
		if late := now.UnixMicro() - o.PacedUntil; late >= 0 {
			o.allowance = int(late/o.spacing()) + 1
		}
	}
	if o.breaker.open {
		o.allowance = min(o.allowance, o.breaker.probes(now))
	}
	return err
}

// spacing is the microseconds between two messages or parts.
func (o *outlet) spacing() int64 { return int64(math.Ceil(1e6 / o.RatePerSecond)) }

// spend lets a long message overdraw the allowance, and those after it wait the longer.
func (o *outlet) spend(parts int64) {
	cost := int64(1)
	if o.CountsParts {
		cost = max(parts, 1)
	}
	if o.allowance = max(o.allowance-int(cost), 0); o.RatePerSecond > 0 {
		o.PacedUntil += cost * o.spacing()
	}
}

func (o *outlet) pace(ctx context.Context, tx *db.Tx) error {
	if o.RatePerSecond == 0 {
		return nil
	}
	return store.SavePacedUntil(ctx, tx, o.Channel)
}

// nextChance is when a full outlet may have room, unless one of this node's own calls ends sooner.
func (o *outlet) nextChance(now time.Time) time.Time {
	switch {
	case o.breaker.open && o.breaker.until.After(now):
		return o.breaker.until
	case o.freeCalls == 0 || o.breaker.open:
		return now.Add(pollInterval)
	default:
		return time.UnixMicro(max(o.PacedUntil, now.Add(paceStep).UnixMicro()))
	}
}

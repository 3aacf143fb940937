package dispatch

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	// maxRateCatchUp is how much unused time a rate-limited channel may make up for in a burst.
	maxRateCatchUp = 50 * time.Millisecond
	// minRateWait is the shortest wait for a channel's rate limit.
	minRateWait = 10 * time.Millisecond
)

// channelCapacity is a channel and the room that it has left in this round. The calls in flight and the rate limit are
// both kept in the database, so they hold across nodes.
type channelCapacity struct {
	store.Channel
	provider.Description
	sender  provider.Sender
	breaker *breaker
	// freeCalls is how many more calls may be in flight.
	freeCalls int
	// allowance is how many more messages the rate limit and the breaker allow, or parts if the provider counts those.
	allowance int
}

// channelsOf returns the channels that a merchant may use. If any is shared, it reads them under the platform's lock,
// since other merchants' rounds use the same rate limit.
func (r *round) channelsOf(ctx context.Context, merchant ident.Merchant) ([]store.Channel, error) {
	if known, ok := r.channels[merchant]; ok {
		return known, nil
	}
	channels, err := store.Channels(ctx, r.tx.SQL, merchant)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(channels, store.Channel.Shared) {
		if err := r.tx.LockPlatform(ctx); err != nil {
			return nil, err
		}
		channels, err = store.Channels(ctx, r.tx.SQL, merchant)
		if err != nil {
			return nil, err
		}
	}
	r.channels[merchant] = channels
	return channels, nil
}

// capacityOf returns a channel's capacity, which all batches of the round draw from.
func (r *round) capacityOf(ctx context.Context, channel *store.Channel) (*channelCapacity, error) {
	if known := r.capacities[channel.ID]; known != nil {
		return known, nil
	}
	sender, err := r.Sender(*channel)
	if err != nil {
		return nil, fmt.Errorf("open channel %s: %w", channel.ID, err)
	}
	inFlight, err := store.CallsInFlight(ctx, r.tx.SQL, *channel, r.tx.Now)
	if err != nil {
		return nil, fmt.Errorf("count calls in flight: %w", err)
	}
	c := &channelCapacity{Channel: *channel, Description: sender.Describe(), sender: sender, breaker: r.breakerOf(*channel)}
	c.applyProviderLimits()
	c.freeCalls = int(max(c.MaxInFlight-inFlight, 0))
	c.computeAllowance(r.tx.Now)
	r.capacities[channel.ID] = c
	return c, nil
}

// applyProviderLimits lowers the channel's own limits to those of its provider.
func (c *channelCapacity) applyProviderLimits() {
	if c.RateLimit > 0 && (c.RatePerSecond == 0 || c.RatePerSecond > c.RateLimit) {
		c.RatePerSecond = c.RateLimit
	}
	if c.InFlightLimit > 0 {
		c.MaxInFlight = min(c.MaxInFlight, int64(c.InFlightLimit))
	}
}

// computeAllowance allows one message at PacedUntil, and one for each spacing that has passed since.
func (c *channelCapacity) computeAllowance(now time.Time) {
	c.allowance = math.MaxInt32
	if c.RatePerSecond > 0 {
		c.PacedUntil = max(c.PacedUntil, now.Add(-maxRateCatchUp).UnixMicro())
		c.allowance = 0
		if elapsed := now.UnixMicro() - c.PacedUntil; elapsed >= 0 {
			c.allowance = int(elapsed/c.spacing()) + 1
		}
	}
	if c.breaker.open {
		c.allowance = min(c.allowance, c.breaker.probesAllowed(now))
	}
}

// spacing returns the microseconds between two messages, or parts, at the channel's rate.
func (c *channelCapacity) spacing() int64 { return int64(math.Ceil(1e6 / c.RatePerSecond)) }

// consume takes one message from the allowance. A message of many parts may exceed what is left, and the following
// messages then wait longer.
func (c *channelCapacity) consume(parts int64) {
	cost := int64(1)
	if c.CountsParts {
		cost = max(parts, 1)
	}
	c.allowance = max(c.allowance-int(cost), 0)
	if c.RatePerSecond > 0 {
		c.PacedUntil += cost * c.spacing()
	}
}

// saveRate stores when the rate limit, if there is one, allows the next message.
func (c *channelCapacity) saveRate(ctx context.Context, tx *db.Tx) error {
	if c.RatePerSecond == 0 {
		return nil
	}
	return store.SavePacedUntil(ctx, tx, c.Channel)
}

// nextRoomAt returns when a full channel may have room again, unless one of this node's own calls ends sooner.
func (c *channelCapacity) nextRoomAt(now time.Time) time.Time {
	switch {
	case c.breaker.open && c.breaker.nextProbeAt.After(now):
		return c.breaker.nextProbeAt
	case c.freeCalls == 0 || c.breaker.open:
		return now.Add(pollInterval)
	default:
		return time.UnixMicro(max(c.PacedUntil, now.Add(minRateWait).UnixMicro()))
	}
}

package dispatch

import (
	"fmt"
	"math"
	"time"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

const (
	// maxRateCatchUp is how much unused time a rate-limited channel may make up for in a burst.
	maxRateCatchUp = 50 * time.Millisecond
	// minRateWait is the shortest wait for a channel's rate limit.
	minRateWait = 10 * time.Millisecond
	// maxMerchantCalls bounds the calls that one node has in flight on all of a merchant's own channels, since each may
	// hold a connection. The bulk lane leaves the last urgentCalls of them to the others.
	maxMerchantCalls = 1280
	urgentCalls      = 256
)

// channelCapacity is a channel and the room that it has left in this round. The calls in flight and the rate limit are
// both kept in the database, so they hold across nodes.
type channelCapacity struct {
	store.Channel
	provider.Description
	sender provider.Sender
	// breaker is a copy of liveBreaker, which only the holder of the dispatcher's mutex may use.
	breaker     breaker
	liveBreaker *breaker
	// freeCalls is how many more calls may be in flight, and usedByOthers is set if other nodes have some.
	freeCalls    int
	usedByOthers bool
	// allowance is how many more messages the rate limit and the breaker allow, or parts if the provider counts those.
	allowance int
	// used is set once the round has marked a message, and pace is what its messages take of the rate limit.
	used bool
	pace store.Pace
}

// capacityOf returns a channel's capacity, which all batches of the round draw from.
func (r *round) capacityOf(channel *store.Channel) (*channelCapacity, error) {
	if known := r.capacities[channel.ID]; known != nil {
		return known, nil
	}
	sender, err := r.Sender(*channel)
	if err != nil {
		return nil, fmt.Errorf("open channel %s: %w", channel.ID, err)
	}
	c := &channelCapacity{Channel: *channel, Description: sender.Describe(), sender: sender}
	r.mutex.Lock()
	c.liveBreaker = r.breakerOf(*channel)
	c.breaker = c.liveBreaker.copyFor(r.assignment, r.tx.Now)
	own := r.scheduler.room(channel.ID).openCalls
	r.mutex.Unlock()
	inFlight := r.inFlight[channel.ID]
	for _, call := range r.ended {
		if call.claim.Channel != channel.ID {
			continue
		}
		own--
		if !call.claim.Deadline.Before(r.tx.Now) { // A later one was not counted.
			inFlight--
		}
	}
	c.usedByOthers = inFlight > own
	c.applyProviderLimits()
	c.freeCalls = int(max(c.MaxInFlight-max(inFlight, 0), 0))
	c.computeAllowance(r.tx.Now)
	r.capacities[channel.ID] = c
	return c, nil
}

// callsLeftOf returns how many more calls a merchant's own channels may have, which all its batches draw from.
func (r *round) callsLeftOf(merchant ident.Merchant) *int {
	if known := r.callsLeft[merchant]; known != nil {
		return known
	}
	r.mutex.Lock()
	left := maxMerchantCalls - r.merchantCalls[merchant]
	r.mutex.Unlock()
	for _, call := range r.ended {
		if call.claim.route.Merchant == merchant {
			left++
		}
	}
	r.callsLeft[merchant] = &left
	return &left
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
		c.pace.Earliest = now.Add(-maxRateCatchUp).UnixMicro()
		c.PacedUntil = max(c.PacedUntil, c.pace.Earliest)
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
	c.used = true
	c.allowance = max(c.allowance-int(cost), 0)
	if c.RatePerSecond > 0 {
		c.PacedUntil += cost * c.spacing()
		c.pace.BeforeLast = c.pace.Total
		c.pace.Total += cost * c.spacing()
	}
}

func (c *channelCapacity) isFull() bool { return c.freeCalls == 0 || c.allowance == 0 }

// report says whether the channel is full, and when it may have room again.
func (c *channelCapacity) report(now time.Time) roomReport {
	switch {
	case !c.isFull():
		return roomReport{}
	case c.breaker.open && c.breaker.nextProbeAt.After(now):
		return roomReport{full: true, until: c.breaker.nextProbeAt}
	case c.freeCalls == 0 && c.usedByOthers:
		return roomReport{full: true}
	case c.freeCalls == 0 || c.breaker.open && (c.breaker.probing || c.used): // This node's calls must end first.
		return roomReport{full: true, until: now.Add(c.Timeout())}
	default:
		return roomReport{full: true, until: time.UnixMicro(max(c.PacedUntil, now.Add(minRateWait).UnixMicro()))}
	}
}

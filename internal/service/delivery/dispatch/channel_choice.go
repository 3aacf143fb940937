package dispatch

import (
	"github.com/hongyan-sms/hongyan/internal/service/delivery/route"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// choose returns the channel for a message, or nil if it must wait, and whether any of its routes is usable.
//
// A channel with an open breaker gets the message if a probe is due. Otherwise only the best tier with a usable channel
// counts, so a channel that is merely full does not spill over to the next tier. Within that tier the weighted channels
// divide the messages, and the first unweighted channel with room takes those that they have no room for.
func (r *router) choose(c *store.Candidate, routes route.Set, allowSlow bool) (chosen *claimBuilder, anyUsable bool) {
	var (
		tier, totalWeight int64
		weighted          []*claimBuilder
	)
	for _, b := range r.builders {
		if !routes.Has(b.routeIndex) || anyUsable && b.tier != tier {
			continue
		}
		if b.capacity.breaker.open {
			if b.fits(c) {
				return b, true
			}
			continue
		}
		if !allowSlow && b.capacity.breaker.slow(r.now) {
			continue
		}
		anyUsable = true
		tier = b.tier
		if b.capacity.Weight > 0 {
			weighted = append(weighted, b)
			totalWeight += b.capacity.Weight
		} else if chosen == nil && b.fits(c) {
			chosen = b
		}
	}
	if totalWeight > 0 {
		if b := pickByWeight(weighted, totalWeight, c.Recipient); b.fits(c) {
			return b, true
		}
	}
	return chosen, anyUsable
}

// pickByWeight picks in proportion to the weights, and always the same channel for one recipient.
func pickByWeight(builders []*claimBuilder, totalWeight int64, recipient string) *claimBuilder {
	bucket := route.HashBucket(recipient, totalWeight)
	for bucket >= builders[0].capacity.Weight {
		bucket -= builders[0].capacity.Weight
		builders = builders[1:]
	}
	return builders[0]
}

package dispatch

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/service/delivery/store"
)

// saveChannels is a round's last step, which stores what it has changed of its channels.
//
// No lock kept other merchants' rounds from a shared channel's room while this one was choosing its messages. So the
// limits are checked again here, under the lock on the channel's row, which lasts only for the commit itself. If they no
// longer hold, the round fails with db.ErrStale.
func (r *round) saveChannels(ctx context.Context) error {
	now := r.Ledger.Now()
	if now.Before(r.tx.Now) {
		now = r.tx.Now
	}
	for _, id := range slices.Sorted(maps.Keys(r.capacities)) { // All rounds lock in one order.
		c := r.capacities[id]
		if !c.used || !c.Shared() && c.RatePerSecond == 0 {
			continue
		}
		if err := store.UsePace(ctx, r.tx.SQL, c.Channel, c.pace, now); err != nil {
			return fmt.Errorf("save rate limit: %w", err)
		}
		if !c.Shared() {
			continue
		}
		if err := store.CheckCallsInFlight(ctx, r.tx.SQL, c.Channel, now); err != nil {
			return fmt.Errorf("check calls in flight: %w", err)
		}
	}
	return r.saveHealth(ctx)
}

// saveHealth stores the health that the ended calls have changed, for the channels' pages and alerts.
func (r *round) saveHealth(ctx context.Context) error {
	channels := map[*breaker]ident.ID{}
	r.mutex.Lock()
	for _, c := range r.ended {
		if b := c.claim.breaker; b.healthUnsaved {
			r.savedHealth[b] = b.health
			channels[b] = c.claim.Channel
		}
	}
	r.mutex.Unlock()
	for b, health := range r.savedHealth {
		if err := store.SaveHealth(ctx, r.tx.SQL, channels[b], b.revision, health); err != nil {
			return fmt.Errorf("save channel health: %w", err)
		}
	}
	return nil
}

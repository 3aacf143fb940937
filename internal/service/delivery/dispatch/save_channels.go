package dispatch

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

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
	unsaved := r.unsavedHealth()
	ids := slices.AppendSeq(slices.Collect(maps.Keys(r.capacities)), maps.Keys(unsaved))
	slices.Sort(ids) // Rounds that lock the rows in one order do not deadlock.
	for _, id := range slices.Compact(ids) {
		if c := r.capacities[id]; c != nil && c.used {
			if err := r.saveUse(ctx, c, now); err != nil {
				return err
			}
		}
		if b := unsaved[id]; b != nil {
			if err := store.SaveHealth(ctx, r.tx.SQL, id, b.revision, r.savedHealth[b]); err != nil {
				return fmt.Errorf("save channel health: %w", err)
			}
		}
	}
	return nil
}

func (r *round) saveUse(ctx context.Context, c *channelCapacity, now time.Time) error {
	if !c.Shared() && c.RatePerSecond == 0 {
		return nil
	}
	if err := store.UsePace(ctx, r.tx.SQL, c.Channel, c.pace, now); err != nil {
		return fmt.Errorf("save rate limit: %w", err)
	}
	if !c.Shared() {
		return nil
	}
	if err := store.CheckCallsInFlight(ctx, r.tx.SQL, c.Channel, now); err != nil {
		return fmt.Errorf("check calls in flight: %w", err)
	}
	return nil
}

// unsavedHealth returns the breakers whose health the ended calls have changed, and notes that health in the round.
func (r *round) unsavedHealth() map[ident.ID]*breaker {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	unsaved := map[ident.ID]*breaker{}
	for _, c := range r.ended {
		if b := c.claim.breaker; b.healthUnsaved {
			r.savedHealth[b] = b.health
			unsaved[c.claim.Channel] = b
		}
	}
	return unsaved
}

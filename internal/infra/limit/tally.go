package limit

import "time"

// counter counts the events that are still in one window. Its times count from the limiter's start.
type tally struct {
	key   string
	takes int
	slots []slot
}

// slot counts events that leave the window together.
type slot struct {
	leaves time.Duration
	takes  int
}

func (t *tally) expire(now time.Duration) {
	for len(t.slots) > 0 && t.slots[0].leaves <= now {
		t.takes -= t.slots[0].takes
		t.slots = t.slots[1:]
	}
}

// wait returns how long until the window has room. Several slots may have to expire, since the limit may have been
// lowered.
func (t *tally) wait(now time.Duration, limit int) (wait time.Duration) {
	t.expire(now)
	for i, left := 0, t.takes; i < len(t.slots) && left >= limit; i++ {
		wait = t.slots[i].leaves - now
		left -= t.slots[i].takes
	}
	return wait
}

func (t *tally) add(now, span time.Duration) {
	leaves, width := now+span, max(1, span/Slots)
	if len(t.slots) == 0 || t.slots[len(t.slots)-1].leaves/width < leaves/width {
		t.slots = append(t.slots, slot{leaves: leaves})
	}
	newest := &t.slots[len(t.slots)-1]
	newest.leaves = max(newest.leaves, leaves)
	newest.takes++
	t.takes++
}

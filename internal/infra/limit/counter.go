package limit

import "time"

// counter counts the events that are still in one window. Its times count from the limiter's start.
type counter struct {
	key    string
	events int
	slots  []slot
}

// slot counts events that leave the window together.
type slot struct {
	expires time.Duration
	events  int
}

func (t *counter) expire(now time.Duration) {
	for len(t.slots) > 0 && t.slots[0].expires <= now {
		t.events -= t.slots[0].events
		t.slots = t.slots[1:]
	}
}

// wait returns how long until the window has room. Several slots may have to expire, since the limit may have been
// lowered.
func (t *counter) wait(now time.Duration, limit int) (wait time.Duration) {
	t.expire(now)
	for i, left := 0, t.events; i < len(t.slots) && left >= limit; i++ {
		wait = t.slots[i].expires - now
		left -= t.slots[i].events
	}
	return wait
}

func (t *counter) add(now, span time.Duration) {
	expires, width := now+span, max(1, span/Slots)
	if len(t.slots) == 0 || t.slots[len(t.slots)-1].expires/width < expires/width {
		t.slots = append(t.slots, slot{expires: expires})
	}
	newest := &t.slots[len(t.slots)-1]
	newest.expires = max(newest.expires, expires)
	newest.events++
	t.events++
}

// remove takes back an event that was added at some time, unless its slot has gone.
func (t *counter) remove(added, span time.Duration) {
	expires, width := added+span, max(1, span/Slots)
	for i := range t.slots {
		if s := &t.slots[i]; s.expires >= expires && s.expires/width == expires/width && s.events > 0 {
			s.events--
			t.events--
			return
		}
	}
}

package apptest

import (
	"sync/atomic"
	"time"
)

// Shanghai is the time zone of the merchants that Node.Shop adds.
var Shanghai = time.FixedZone("", 8*60*60)

// Clock runs at the usual speed, and a test moves it instead of waiting. It starts at the real time.
type Clock struct{ offset atomic.Int64 }

// Now returns the clock's time. Use it as app.Config.Clock.
func (c *Clock) Now() time.Time { return time.Now().Add(time.Duration(c.offset.Load())) }

// Advance moves the clock forward.
func (c *Clock) Advance(by time.Duration) { c.offset.Add(int64(by)) }

// Set moves the clock to a time. A node whose clock is behind reaches no gateway, since its calls' deadlines have passed.
func (c *Clock) Set(to time.Time) { c.offset.Store(int64(time.Until(to))) }

package apptest

import (
	"sync/atomic"
	"time"
)

// Clock runs at the usual speed, and a test moves it instead of waiting. It starts at the real time.
type Clock struct{ ahead atomic.Int64 }

// Now is for app.Config.Clock.
func (c *Clock) Now() time.Time { return time.Now().Add(time.Duration(c.ahead.Load())) }

// Advance moves it.
func (c *Clock) Advance(by time.Duration) { c.ahead.Add(int64(by)) }

// Set moves it to a time. A node whose clock is behind reaches no gateway, since its calls' deadlines have passed.
func (c *Clock) Set(to time.Time) { c.ahead.Store(int64(time.Until(to))) }
